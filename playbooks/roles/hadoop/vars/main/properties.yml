---
# Job settings stay Hadoop's own wherever they work: mrctl passes its tuning with each job.
_hadoop_properties:
  core-site.xml: "{{ _hadoop_core | combine(hadoop_core_site) }}"
  hdfs-site.xml: "{{ _hadoop_hdfs | combine(hadoop_hdfs_site) }}"
  yarn-site.xml: "{{ _hadoop_yarn | combine(hadoop_yarn_site) }}"
  mapred-site.xml: "{{ _hadoop_mapred | combine(_hadoop_small_jobs if hadoop_cluster.largest_mb < 3072 else {}, hadoop_mapred_site) }}"
  capacity-scheduler.xml: "{{ _hadoop_scheduler | combine(hadoop_capacity_scheduler) }}"

_hadoop_core:
  fs.defaultFS: hdfs://{{ hadoop_cluster.master }}:8020
  fs.trash.interval: 1440

_hadoop_hdfs:
  dfs.replication: "{{ hadoop_replication }}"
  dfs.namenode.name.dir: file://{{ _hadoop_name_dir | urlencode }}
  dfs.namenode.checkpoint.dir: file://{{ _hadoop_checkpoint_dir | urlencode }}
  dfs.datanode.data.dir: file://{{ _hadoop_block_dir | urlencode }}
  dfs.namenode.http-address: "{{ _hadoop_namenode_http }}"
  dfs.namenode.secondary.http-address: "{{ hadoop_cluster.master }}:9868"
  dfs.datanode.hostname: "{{ hadoop_node.name }}"
  dfs.datanode.synconclose: true  # a closed file survives a power cut
  # A DataNode that closes an upload sleeps this long if the block's report has not arrived yet.
  dfs.client.block.write.locateFollowingBlock.initial.delay.ms: 10
  dfs.client.block.write.locateFollowingBlock.retries: 12
  dfs.namenode.support.allow.format: false  # the first format overrides it
  dfs.namenode.safemode.extension: "{{ [500 * hadoop_cluster.workers, 30000] | min }}"
  dfs.namenode.heartbeat.recheck-interval: "{{ [30000 + 2000 * hadoop_cluster.workers, 300000] | min }}"

_hadoop_yarn:
  yarn.resourcemanager.hostname: "{{ hadoop_cluster.master }}"
  yarn.resourcemanager.webapp.address: "{{ _hadoop_resourcemanager_http }}"
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: "{{ ([100, 25 * hadoop_cluster.workers, 1000] | sort)[1] }}"
  yarn.resourcemanager.connect.retry-interval.ms: 2000
  yarn.nm.liveness-monitor.expiry-interval-ms: "{{ [60000 + 2000 * hadoop_cluster.workers, 600000] | min }}"
  yarn.scheduler.minimum-allocation-mb: 256
  yarn.scheduler.maximum-allocation-mb: "{{ hadoop_cluster.largest_mb }}"
  yarn.webapp.enable-rest-app-submissions: false
  yarn.application.classpath: "{{ _hadoop_conf_dir }},{{ _hadoop_jars }}"
  yarn.log-aggregation-enable: true
  yarn.log-aggregation.retain-seconds: 604800  # as long as the job history
  yarn.log.server.url: http://{{ _hadoop_history_http }}/jobhistory/logs
  yarn.nodemanager.hostname: "{{ hadoop_node.name }}"
  yarn.nodemanager.address: "{{ hadoop_node.name }}:8041"  # random by default
  yarn.nodemanager.aux-services: mapreduce_shuffle
  yarn.nodemanager.local-dirs: "{{ hadoop_data_dir }}/yarn/local"
  yarn.nodemanager.log-dirs: "{{ hadoop_data_dir }}/yarn/logs"
  yarn.nodemanager.resource.memory-mb: "{{ hadoop_node.container_mb or hadoop_cluster.largest_mb }}"
  yarn.nodemanager.resource.cpu-vcores: "{{ hadoop_container_vcores }}"
  # True leaves containers' memory to cgroups, which the default executor does not use: nothing would check it.
  yarn.nodemanager.resource.memory.enforced: false
  yarn.nodemanager.vmem-check-enabled: false  # an idle JVM alone maps more than it allows
  yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage: 98
  yarn.nodemanager.env-whitelist: >-
    JAVA_HOME,HADOOP_HOME,HADOOP_CONF_DIR,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_YARN_HOME,HADOOP_MAPRED_HOME,{{
    'CLASSPATH_PREPEND_DISTCACHE,MALLOC_ARENA_MAX,PATH,LANG,TZ' }}

_hadoop_mapred:
  mapreduce.framework.name: yarn
  mapreduce.application.classpath: "{{ _hadoop_jars }}"
  mapreduce.client.submit.file.replication: "{{ [10, hadoop_cluster.workers] | min }}"
  mapreduce.jobhistory.address: "{{ hadoop_cluster.master }}:10020"
  mapreduce.jobhistory.webapp.address: "{{ _hadoop_history_http }}"
  yarn.app.mapreduce.am.job.client.port-range: "{{ _hadoop_am_rpc_ports }}"
  yarn.app.mapreduce.am.webapp.port-range: "{{ _hadoop_am_web_ports }}"
  mrctl.jvm.archive: "{{ _hadoop_class_archive }}"
  mrctl.jvm.classpath: "{{ _hadoop_classpath }}"

# With Hadoop's sizes, a job's master and one task would not fit on a small worker together.
_hadoop_small_jobs:
  yarn.app.mapreduce.am.resource.mb: 512
  yarn.app.mapreduce.am.command-opts: -Xmx400m
  mapreduce.map.memory.mb: 512
  mapreduce.reduce.memory.mb: 512

_hadoop_scheduler:
  yarn.scheduler.capacity.root.queues: default
  yarn.scheduler.capacity.root.default.capacity: 100
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
  # The default waits for 40 heartbeats in the hope of a node that holds the data.
  yarn.scheduler.capacity.node-locality-delay: "{{ [40, hadoop_cluster.workers] | min }}"
