---
# For `mrctl cluster up`, which locks a cluster on its gateway before it changes it. No host is contacted.
- name: Check the inventory
  hosts: "{{ (groups['gateway'] | default([]) + groups['master'] | default([]))[:1] or 'all:!all' }}"
  gather_facts: false
  tasks:
    - name: Report how to reach the gateway
      ansible.builtin.set_stats:
        aggregate: false
        data:
          local: "{{ ansible_connection | default('ssh') in ['local', 'ansible.builtin.local'] }}"
          ssh: "{{ dict(_options | zip(query('ansible.builtin.config', *_options, plugin_type='connection', plugin_name='ssh'))) }}"
      vars:
        _options: [host, port, remote_user, private_key_file, ssh_args, ssh_common_args, ssh_extra_args]
