---
# YARN goes first: a NodeManager signs off with the ResourceManager, and saves its logs in HDFS.
- name: Stop the NodeManagers
  hadoop_units:
    stop: [nodemanager]
  when: _operations_is_worker

# The NameNode must not see its DataNodes go, or it would set out to copy their blocks.
- name: Stop the master's services
  hadoop_units:
    stop: [historyserver, resourcemanager, secondarynamenode, namenode]
  when: _operations_is_master

- name: Stop the DataNodes
  hadoop_units:
    stop: [datanode]
  when: _operations_is_worker
