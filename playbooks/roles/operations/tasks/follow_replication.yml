---
# The default number of copies follows the number of workers, and a DataNode applies it to what it receives.
- name: Wait for the DataNode to restart, if the default has changed
  hadoop_units:
    if_changed: dfs.replication
    stop: [datanode]
    start: [datanode]
    wait: [datanode]
