---
- name: Wait for the NameNode to start
  hadoop_units:
    start: [namenode, resourcemanager]
    wait: [namenode]
  any_errors_fatal: true  # the workers would wait for it in vain
  when: _operations_is_master

- name: Wait for the workers to start and join
  hadoop_units:
    start: [datanode, nodemanager]
    wait: [datanode, nodemanager]
  when: _operations_is_worker

- name: Finish on the master
  ansible.builtin.import_tasks: settle.yml
  vars:
    _operations_running: "{{ ansible_play_hosts }}"
  when: _operations_is_master
