---
argument_specs:
  main:
    short_description: Install and configure Hadoop on a node that has passed the `preflight` entry point
    options:
      hadoop_archive:
        description: The Hadoop distribution, a tar file on the controller.
        type: path
        required: true
      hadoop_archive_sha256:
        description: The archive's checksum, if it is known already.
        type: str
      hadoop_cluster_id:
        description: If set, the hosts must already belong to the cluster with this ID.
        type: str
      hadoop_java_version:
        description: The major version of OpenJDK.
        type: int
      hadoop_data_dir:
        description: Holds HDFS and YARN's working files. It cannot change once the node is set up.
        type: path
      hadoop_address:
        description: The IPv4 address at which the other nodes reach this one.
        type: str
      hadoop_hostname:
        description: The node's name within the cluster.
        type: str
      hadoop_node_memory_mb:
        description: The memory from which all other sizes follow.
        type: int
      hadoop_namenode_heap_mb:
        description: The heap of the NameNode, and that of the SecondaryNameNode.
        type: int
      hadoop_daemon_heap_mb:
        description: The heap of each other service.
        type: int
      hadoop_container_memory_mb:
        description: The memory that a worker offers to jobs.
        type: int
      hadoop_container_vcores:
        description: The cores that a worker offers to jobs.
        type: int
      hadoop_replication:
        description: The number of copies of each new HDFS block.
        type: int
      hadoop_core_site:
        description: Properties to add to, or replace in, core-site.xml.
        type: dict
      hadoop_hdfs_site:
        description: The same for hdfs-site.xml.
        type: dict
      hadoop_yarn_site:
        description: The same for yarn-site.xml.
        type: dict
      hadoop_mapred_site:
        description: The same for mapred-site.xml.
        type: dict
      hadoop_capacity_scheduler:
        description: The same for capacity-scheduler.xml.
        type: dict
