---
# The preflight checks each host's variables against this. A test holds docs/inventory.md to it.
argument_specs:
  main:
    short_description: Install and configure Hadoop on a node that has passed the `preflight` entry point
    options:
      hadoop_archive:
        description: >-
          The distribution, a file on the controller: mrctl's own, or Apache's release of 3.5. Without it, a cluster
          keeps the one that it has.
        type: path
      hadoop_archive_sha256:
        description: The archive's checksum, if it is known already.
        type: str
      hadoop_cluster_id:
        description: If set, the hosts must already belong to the cluster with this ID.
        type: str
      hadoop_joining:
        description: Workers that are being added. They must answer, and may have been removed before.
        type: list
        elements: str
      hadoop_retire:
        description: Workers to strike from the cluster. Their blocks must have been copied elsewhere.
        type: list
        elements: str
      hadoop_restoring:
        description: Accept a master without metadata, and format nothing.
        type: bool
      hadoop_address:
        description: The IPv4 address at which the other nodes reach this one.
        type: str
      hadoop_hostname:
        description: The node's name within the cluster.
        type: str
      hadoop_rack:
        description: The node's rack. HDFS spreads a block's copies over two racks.
        type: str
      hadoop_java_version:
        description: The major version of OpenJDK.
        type: int
        choices: [17, 21]
      hadoop_data_dir:
        description: Holds the NameNode's metadata and the services' state. It cannot change once the node is set up.
        type: path
      hadoop_data_disks:
        description: One folder on each disk, for a worker's blocks and the jobs' working files.
        type: list
        elements: path
      hadoop_replication:
        description: The number of copies of each new HDFS block.
        type: int
      hadoop_log_days:
        description: How long the logs and the history of jobs are kept.
        type: int
      hadoop_trash_days:
        description: How long deleted files stay in the trash. 0 turns it off.
        type: int
      hadoop_node_memory_mb:
        description: The memory from which all other sizes follow.
        type: int
      hadoop_namenode_heap_mb:
        description: The heap of the NameNode, and that of the SecondaryNameNode.
        type: int
      hadoop_daemon_heap_mb:
        description: The heap of each other service.
        type: int
      hadoop_heaps_mb:
        description: The heaps of single services, by their names.
        type: dict
        options:
          namenode: {description: In MB., type: int}
          secondarynamenode: {description: In MB., type: int}
          resourcemanager: {description: In MB., type: int}
          historyserver: {description: In MB., type: int}
          datanode: {description: In MB., type: int}
          nodemanager: {description: In MB., type: int}
      hadoop_container_memory_mb:
        description: The memory that a worker offers to jobs.
        type: int
      hadoop_container_vcores:
        description: The cores that a worker offers to jobs.
        type: int
      hadoop_users:
        description: The people who get a login on the gateway and a home in HDFS.
        type: list
        elements: dict
        options:
          name:
            description: The login, which is also the name in HDFS and YARN.
            type: str
            required: true
          keys:
            description: Public SSH keys, each a line or a whole file's text.
            type: list
            elements: str
          quota:
            description: The most that the home may take up, all copies counted.
            type: str
          share:
            description: The user's weight while several want the cluster, from 1 to 100.
            type: int
      hadoop_restart_batch:
        description: How many workers restart at once.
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
