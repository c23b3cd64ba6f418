---
- name: Wait for the worker to restart and join
  hadoop_units:
    stop: [nodemanager, datanode]
    start: [datanode, nodemanager]
    wait: [datanode, nodemanager]
