---
# Job settings stay Hadoop's own wherever they work: mrctl passes its tuning with each job.
_hadoop_properties: "{{ (_hadoop_closed_pages if _hadoop_is_local else {}) | combine(_hadoop_site_files, recursive=true) }}"
_hadoop_site_files:
  core-site.xml: "{{ _hadoop_core | combine(hadoop_core_site) }}"
  hdfs-site.xml: "{{ _hadoop_hdfs | combine({'dfs.replication': hadoop_replication} if hadoop_replication | int else {}, hadoop_hdfs_site) }}"
  yarn-site.xml: "{{ _hadoop_yarn | combine(_hadoop_nodemanager if _hadoop_is_worker else {}, hadoop_yarn_site) }}"
  mapred-site.xml: "{{ _hadoop_mapred | combine(_hadoop_small_jobs if hadoop_cluster.largest_mb < 3072 else {}, hadoop_mapred_site) }}"
  capacity-scheduler.xml: "{{ _hadoop_scheduler | combine(hadoop_cluster.users | hadoop_weights, hadoop_capacity_scheduler) }}"

# These follow the number of workers. They restart nothing: a service takes them up when it next starts.
_hadoop_by_size:
  hdfs-site.xml:
    dfs.replication: "{{ hadoop_cluster.replication }}"
    dfs.namenode.safemode.extension: "{{ [500 * hadoop_cluster.workers, 30000] | min }}"
    dfs.namenode.heartbeat.recheck-interval: "{{ [5000 + 2000 * hadoop_cluster.workers, 300000] | min }}"
    dfs.namenode.stale.datanode.interval: "{{ [9000 + 500 * hadoop_cluster.workers, 30000] | min }}"
  yarn-site.xml:
    yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: "{{ ([100, 25 * hadoop_cluster.workers, 1000] | sort)[1] }}"
    yarn.nm.liveness-monitor.expiry-interval-ms: "{{ [26000 + 2000 * hadoop_cluster.workers, 600000] | min }}"

# What else a service learns only when it starts.
_hadoop_also_read:
  namenode: {rack_moves: "{{ hadoop_cluster.rack_moves }}"}
  resourcemanager: {rack_moves: "{{ hadoop_cluster.rack_moves }}"}
  # Uploads get the DataNode's default number of copies, and must not stay at one when a second worker comes.
  datanode: {redundant: "{{ hadoop_cluster.replication > 1 }}"}

# A browser lets no page set a Proxy-* header. Some let it choose its User-Agent, so none that it could guess is exempt.
_hadoop_csrf_header: Proxy-Hadoop-Client
# Hadoop's own setting covers only WebHDFS. A GET of /fsck can delete files, and a PUT to /imagetransfer replace all metadata.
_hadoop_web_filters: "{{ _hadoop_usual_filters | combine(_hadoop_closed_filters if _hadoop_is_local else {}, recursive=true) }}"
_hadoop_usual_filters:
  namenode: {file: "{{ _hadoop_webapps }}/hdfs/WEB-INF/web.xml", paths: [/fsck, /imagetransfer, /logLevel]}
  secondarynamenode: {file: "{{ _hadoop_webapps }}/secondary/WEB-INF/web.xml", paths: [/*]}  # its /jmx shows the name below
# Hadoop's own clients of those pages cannot send the header. They give this as their User-Agent, which no page can learn.
_hadoop_http_agent: mrctl-{{ hadoop_cluster.id }}

# On the user's own machine, a page reaches the services without a tunnel, so there every read needs the header too.
_hadoop_is_local: "{{ hadoop_cluster.master == 'localhost' }}"
_hadoop_closed_filters:
  namenode: {paths: [/*]}
  datanode: {file: "{{ _hadoop_webapps }}/datanode/WEB-INF/web.xml", paths: [/*]}  # it has a second, random port
_hadoop_closed_pages:
  core-site.xml:
    hadoop.http.logs.enabled: false  # no filter covers /logs
  yarn-site.xml:
    yarn.resourcemanager.webapp.rest-csrf.methods-to-ignore: NONE
    yarn.nodemanager.webapp.rest-csrf.methods-to-ignore: NONE
  mapred-site.xml:
    mapreduce.jobhistory.webapp.rest-csrf.methods-to-ignore: NONE

_hadoop_core:
  fs.defaultFS: hdfs://{{ hadoop_cluster.master }}:8020
  fs.trash.interval: "{{ hadoop_trash_days | int * 1440 }}"
  net.topology.script.file.name: "{{ _hadoop_racks_script }}"

_hadoop_hdfs:
  dfs.namenode.name.dir: file://{{ _hadoop_name_dir | urlencode }}
  dfs.namenode.checkpoint.dir: file://{{ _hadoop_checkpoint_dir | urlencode }}
  dfs.datanode.data.dir: "{{ ['file://'] | product(_hadoop_block_dirs | map('urlencode')) | map('join') }}"
  dfs.datanode.failed.volumes.tolerated: "{{ ansible_facts['hadoop']['block_dirs'] | length - 1 }}"
  dfs.namenode.http-address: "{{ _hadoop_namenode_http }}"
  dfs.namenode.secondary.http-address: "{{ hadoop_cluster.master }}:9868"
  dfs.hosts: "{{ _hadoop_include_file }}"
  dfs.hosts.exclude: "{{ _hadoop_exclude_file }}"
  dfs.datanode.hostname: "{{ hadoop_node.name }}"
  dfs.datanode.synconclose: true  # a closed file survives a power cut
  # A DataNode that closes an upload sleeps this long if the block's report has not arrived yet.
  dfs.client.block.write.locateFollowingBlock.initial.delay.ms: 10
  dfs.client.block.write.locateFollowingBlock.retries: 12
  dfs.namenode.support.allow.format: false  # the first format overrides it
  dfs.client.socket-timeout: 20000  # a write through a dead worker hangs this long
  dfs.namenode.avoid.read.stale.datanode: true
  dfs.namenode.avoid.write.stale.datanode: true
  # By default a worker drains, and a lost one is made up for, at two blocks in three seconds.
  dfs.namenode.decommission.interval: 2s
  dfs.namenode.replication.work.multiplier.per.iteration: 20
  dfs.namenode.replication.max-streams: 20
  dfs.namenode.replication.max-streams-hard-limit: 40
  dfs.webhdfs.rest-csrf.enabled: true
  dfs.webhdfs.rest-csrf.custom-header: "{{ _hadoop_csrf_header }}"
  dfs.webhdfs.rest-csrf.browser-useragents-regex: .*
  dfs.webhdfs.rest-csrf.methods-to-ignore: NONE  # reads too: a DataNode lets any page see its answers

_hadoop_yarn:
  yarn.resourcemanager.hostname: "{{ hadoop_cluster.master }}"
  yarn.resourcemanager.webapp.address: "{{ _hadoop_resourcemanager_http }}"
  yarn.resourcemanager.connect.retry-interval.ms: 2000
  yarn.resourcemanager.nodes.include-path: "{{ _hadoop_include_file }}"
  yarn.resourcemanager.nodes.exclude-path: "{{ _hadoop_exclude_file }}"
  # Jobs outlive a restart of the ResourceManager.
  yarn.resourcemanager.recovery.enabled: true
  yarn.resourcemanager.store.class: org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore
  yarn.resourcemanager.fs.state-store.uri: file://{{ _hadoop_rm_state_dir | urlencode }}
  yarn.resourcemanager.state-store.max-completed-applications: 200
  yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms: 4000
  # The most that a job may ask for. A small job of mrctl's runs inside its master, and asks for a task's four.
  yarn.resourcemanager.am.global.max-attempts: "{{ [4, hadoop_yarn_site['yarn.resourcemanager.am.max-attempts'] | default(0) | int] | max }}"
  # Takes containers back from a user who holds more than their share while another waits.
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled: true
  yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.max-allowable-limit: 0.5
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 0.5
  yarn.scheduler.minimum-allocation-mb: 256
  yarn.scheduler.maximum-allocation-mb: 16777216  # YARN itself lowers this to the largest worker's
  yarn.acl.enable: true
  yarn.admin.acl: yarn
  yarn.webapp.enable-rest-app-submissions: false
  yarn.resourcemanager.webapp.ui-actions.enabled: false
  yarn.resourcemanager.webapp.rest-csrf.enabled: true
  yarn.resourcemanager.webapp.rest-csrf.custom-header: "{{ _hadoop_csrf_header }}"
  yarn.resourcemanager.webapp.rest-csrf.browser-useragents-regex: .*
  yarn.application.classpath: "{{ _hadoop_conf_dir }},{{ _hadoop_jars }}"
  yarn.log-aggregation-enable: true
  yarn.log-aggregation.retain-seconds: "{{ hadoop_log_days | int * 86400 }}"
  yarn.log.server.url: http://{{ _hadoop_history_http }}/jobhistory/logs

_hadoop_nodemanager:
  yarn.nodemanager.hostname: "{{ hadoop_node.name }}"
  yarn.nodemanager.address: "{{ hadoop_node.name }}:8041"  # random by default
  yarn.nodemanager.aux-services: mapreduce_shuffle
  yarn.nodemanager.local-dirs: "{{ _hadoop_disks | product(['yarn/local']) | map('join', '/') }}"
  yarn.nodemanager.log-dirs: "{{ _hadoop_disks | product(['yarn/logs']) | map('join', '/') }}"
  yarn.nodemanager.resource.memory-mb: "{{ hadoop_node.container_mb }}"
  yarn.nodemanager.webapp.rest-csrf.enabled: true
  yarn.nodemanager.webapp.rest-csrf.custom-header: "{{ _hadoop_csrf_header }}"
  yarn.nodemanager.webapp.rest-csrf.browser-useragents-regex: .*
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
  mapreduce.jobhistory.max-age-ms: "{{ hadoop_log_days | int * 86400000 }}"
  mapreduce.jobhistory.webapp.rest-csrf.enabled: true
  mapreduce.jobhistory.webapp.rest-csrf.custom-header: "{{ _hadoop_csrf_header }}"
  mapreduce.jobhistory.webapp.rest-csrf.browser-useragents-regex: .*
  # Only its owner and the operator may stop a job. All may look, as the web pages cannot tell users apart.
  mapreduce.cluster.acls.enabled: true
  mapreduce.job.acl-view-job: "*"
  mapreduce.job.acl-modify-job: "{{ hadoop_cluster.user }}"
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
  yarn.scheduler.capacity.root.acl_administer_queue: "{{ hadoop_cluster.user }}"
  yarn.scheduler.capacity.root.default.minimum-user-limit-percent: 1  # so the active users share it evenly
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
  # The default waits for 40 heartbeats in the hope of a node that holds the data.
  yarn.scheduler.capacity.node-locality-delay: "{{ [40, hadoop_cluster.workers] | min }}"
