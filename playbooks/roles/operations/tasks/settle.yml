---
# Files whose only copy is on a dead worker must not keep all others from being written.
- name: Wait until HDFS takes writes
  hdfs_writable:
    datanodes: "{{ _operations_running | intersect(groups['workers']) | map('extract', hostvars, ['operations_node', 'name']) }}"
    expect_missing: "{{ _operations_absent | length > 0 or groups['operations_up'] | difference(_operations_running) | length > 0 }}"
  register: operations_hdfs

- name: Warn of files that cannot be read
  ansible.builtin.debug:
    msg: >-
      {{ operations_hdfs.broken }} file(s) cannot be read until every worker is back, such as
      {{ operations_hdfs.examples | join(', ') }}
  when: operations_hdfs.broken > 0

- name: Wait for the master's other services to start
  hadoop_units:
    start: [historyserver, secondarynamenode]
    wait: [resourcemanager, historyserver, secondarynamenode]
