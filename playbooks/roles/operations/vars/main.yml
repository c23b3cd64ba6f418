---
_operations_master: "{{ groups['master'][0] }}"
_operations_is_master: "{{ 'master' in group_names }}"
_operations_is_worker: "{{ 'workers' in group_names }}"
# `-e operations_nodes=a,b` gives text.
_operations_nodes: "{{ operations_nodes | hadoop_as_list }}"
_operations_only: "{{ operations_only | hadoop_as_list }}"
_operations_backup: "{{ [lookup('ansible.builtin.env', 'PWD'), operations_backup_file | expanduser] | path_join }}"
_operations_manifest: "{{ hostvars['localhost'].operations_verified.manifest }}"
_operations_absent: "{{ groups['operations_down'] | default([]) }}"
