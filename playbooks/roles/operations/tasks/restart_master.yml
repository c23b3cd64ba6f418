---
- name: Stop the master's services
  hadoop_units:
    stop: [historyserver, resourcemanager, secondarynamenode, namenode]
  when: _operations_is_master

# The NameNode has to hear from every worker, also from one whose services were down.
- name: Start all that is not running
  ansible.builtin.import_tasks: start.yml
