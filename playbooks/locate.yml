---
# Tells mrctl how Ansible would log in to each host. No host is contacted.
- name: Check the inventory
  hosts: master:workers:gateway
  gather_facts: false
  tasks:
    - name: Report the login
      ansible.builtin.set_stats:
        data:
          logins:
            - host: "{{ inventory_hostname }}"
              groups: "{{ ['master', 'workers', 'gateway'] | select('in', group_names) }}"
              local: "{{ ansible_connection | default('ssh') in ['local', 'ansible.builtin.local'] }}"
              ssh: "{{ dict(_options | zip(query('ansible.builtin.config', *_options, plugin_type='connection', plugin_name='ssh'))) }}"
      vars:
        _options: [host, port, remote_user, private_key_file, ssh_args, ssh_common_args, ssh_extra_args]
