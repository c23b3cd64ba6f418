---
# In each message, the first line says what is wrong and the second what to do.
- name: Gather facts
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, hardware, network, platform, service_mgr, user]
  vars:
    ansible_become: false  # so that the user in the facts is the login; the keyword would lose to an inventory

- name: Inspect the node
  ansible.builtin.import_tasks: inspect.yml

- name: Describe the node to the others
  ansible.builtin.set_fact:
    hadoop_node:
      name: "{{ hadoop_hostname }}"
      address: "{{ hadoop_address }}"
      java_version: "{{ hadoop_java_version }}"
      container_mb: "{{ hadoop_container_memory_mb | int if _hadoop_is_worker else 0 }}"
      cluster_id: "{{ ansible_facts['hadoop']['marker']['cluster_id'] | default('') }}"
      has_state: "{{ ansible_facts['hadoop']['has_other_state'] }}"

# Once for all hosts, so that the work does not grow with the square of their number.
- name: Describe the cluster  # noqa: run-once[task]
  ansible.builtin.set_fact:
    hadoop_cluster:
      id: "{{ _ids | first | default(lookup('ansible.builtin.password', '/dev/null', chars=['digits', 'abcdef'], length=16)) }}"
      ids_found: "{{ _ids }}"
      master: "{{ hostvars[groups['master'][0]].hadoop_node.name }}"
      user: "{{ hostvars[_hadoop_gateway].ansible_facts['user_id'] }}"
      names: "{{ _nodes | map(attribute='name') }}"
      addresses: "{{ _nodes | map(attribute='address') }}"
      workers: "{{ groups['workers'] | length }}"
      largest_mb: "{{ _nodes | map(attribute='container_mb') | max }}"
      with_state: "{{ _nodes | selectattr('has_state') | map(attribute='name') }}"
  vars:
    _nodes: "{{ ansible_play_hosts_all | sort | map('extract', hostvars, 'hadoop_node') }}"
    _ids: "{{ _nodes | map(attribute='cluster_id') | select | unique }}"
  run_once: true

- name: Check the node
  ansible.builtin.fail:
    msg: "{{ _problems }}"
  when: _problems | trim | length > 0
  vars:
    _problems: "{{ lookup('ansible.builtin.template', 'problems.txt.j2') | default('', true) }}"

- name: Report how to reach the cluster
  ansible.builtin.set_stats:
    aggregate: false
    data:
      cluster:
        cluster_id: "{{ hadoop_cluster.id }}"
        user: "{{ hadoop_cluster.user }}"
        workers: "{{ groups['workers'] | map('extract', hostvars, ['hadoop_node', 'name']) }}"
        namenode_http: "{{ _hadoop_namenode_http }}"
        resourcemanager_http: "{{ _hadoop_resourcemanager_http }}"
        history_http: "{{ _hadoop_history_http }}"
        hadoop_command: /usr/local/bin/hadoop
        hadoop_conf_dir: "{{ _hadoop_conf_dir }}"
      hadoop_home: "{{ _hadoop_home }}"
      quick_jvm_options: "{{ _hadoop_quick_jvm }} -XX:SharedArchiveFile={{ _hadoop_class_archive }} -cp {{ _hadoop_classpath }}:$CLASSPATH"
      ssh: "{{ dict(_options | zip(query('ansible.builtin.config', *_options, plugin_type='connection', plugin_name='ssh'))) }}"
  vars:
    _options: [host, port, remote_user, private_key_file, ssh_args, ssh_common_args, ssh_extra_args]
  when: inventory_hostname == _hadoop_gateway
