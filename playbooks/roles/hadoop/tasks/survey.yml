---
# No task here ends the run: what goes wrong becomes part of the host's survey, and is reported with all the rest.
- name: Look at the host
  ignore_unreachable: true
  ignore_errors: true  # noqa: ignore-errors
  when: inventory_hostname not in hadoop_retire or inventory_hostname in [groups['master'][0], _hadoop_gateway]
  block:
    - name: Gather facts
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution, hardware, network, platform, service_mgr, user]
      register: hadoop_gathered
      vars:
        ansible_become: false  # so that the user in the facts is the login; the keyword would lose to an inventory

    - name: Look further at a host that answers
      when: hadoop_gathered.ansible_facts.ansible_user_id is defined
      block:
        - name: Look at the clock, the disks and the ports
          host_survey:
            now: "{{ now().timestamp() }}"
            folders: "{{ _hadoop_room_mb | list }}"
            accounts: "{{ _hadoop_accounts }}"
          register: hadoop_probed
          vars:
            ansible_become: false

        - name: Inspect the node
          ansible.builtin.import_tasks: inspect.yml

        - name: Compare the variables with their specification
          ansible.builtin.validate_argument_spec:
            argument_spec: "{{ query('ansible.builtin.file', *_files) | map('from_yaml') | map(attribute='argument_specs.main.options') | combine }}"
          register: hadoop_checked
          vars:
            _files: ["{{ role_path }}/meta/argument_specs.yml", "{{ role_path }}/../languages/meta/argument_specs.yml"]

- name: Describe the host to the others
  ansible.builtin.set_fact:
    hadoop_survey: "{{ _asked | combine(_seen if hadoop_gathered.ansible_facts.ansible_user_id is defined else {}) }}"
  vars:
    _asked:
      host: "{{ inventory_hostname }}"
      ssh_host: "{{ ansible_host | default(inventory_hostname) }}"
      name: "{{ hadoop_hostname | string }}"
      address: "{{ hadoop_address | string }}"
      failure: "{{ hadoop_gathered | hadoop_first_failure(hadoop_inspected) }}"
    _found: "{{ ansible_facts['hadoop'] | default({}) }}"
    _seen:
      local: "{{ ansible_connection | default('') in ['local', 'ansible.builtin.local'] }}"
      login: "{{ ansible_facts['user_id'] }}"
      nodename: "{{ ansible_facts['nodename'] | lower | regex_replace('^localhost[.].*', 'localhost') }}"
      networks: "{{ hadoop_gathered.ansible_facts | hadoop_networks }}"
      clock_offset_s: "{{ hadoop_probed.clock_offset_s | default(0) }}"
      java_version: "{{ hadoop_java_version }}"
      rack: "{{ hadoop_rack | string }}"
      container_mb: "{{ hadoop_container_memory_mb | int }}"
      replication: "{{ hadoop_hdfs_site['dfs.replication'] | default(hadoop_replication) | int }}"
      restart_batch: "{{ hadoop_restart_batch | int }}"
      users: "{{ hadoop_users if _hadoop_is_master or inventory_hostname == _hadoop_gateway else [] }}"
      cluster_id: "{{ _found.marker.cluster_id | default('') }}"
      has_namenode_state: "{{ _found.has_namenode_state | default(false) }}"
      has_other_state: "{{ _found.has_other_state | default(false) }}"
      roster: "{{ _found.members | default([]) }}"
      retired: "{{ _found.retired | default([]) }}"
      rack_moves: "{{ _found.rack_moves | default(0) }}"
