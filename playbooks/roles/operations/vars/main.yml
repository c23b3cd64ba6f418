---
_operations_master: "{{ groups['master'][0] }}"
_operations_is_master: "{{ 'master' in group_names }}"
_operations_is_worker: "{{ 'workers' in group_names }}"
# `-e operations_nodes=a,b` gives text.
_operations_nodes: "{{ operations_nodes.split(',') | map('trim') if operations_nodes is string else operations_nodes }}"
_operations_only: "{{ operations_only.split(',') | map('trim') if operations_only is string else operations_only }}"
_operations_backup: "{{ [lookup('ansible.builtin.env', 'PWD'), operations_backup_file | expanduser] | path_join }}"
_operations_manifest: "{{ hostvars['localhost'].operations_verified.manifest }}"
_operations_absent: "{{ groups['operations_down'] | default([]) }}"
