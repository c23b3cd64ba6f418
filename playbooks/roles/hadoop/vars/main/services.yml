---
# `reads` names the configuration files whose change restarts the service.
_hadoop_services:
  namenode: {group: master, account: hdfs, command: hdfs namenode, reads: [core-site.xml, hdfs-site.xml]}
  secondarynamenode: {group: master, account: hdfs, command: hdfs secondarynamenode, reads: [core-site.xml, hdfs-site.xml]}
  resourcemanager: {group: master, account: yarn, command: yarn resourcemanager, reads: [core-site.xml, yarn-site.xml, capacity-scheduler.xml]}
  historyserver: {group: master, account: mapred, command: mapred historyserver, reads: [core-site.xml, yarn-site.xml, mapred-site.xml]}
  datanode: {group: workers, account: hdfs, command: hdfs datanode, reads: [core-site.xml, hdfs-site.xml]}
  nodemanager: {group: workers, account: yarn, command: yarn nodemanager, reads: [core-site.xml, yarn-site.xml, mapred-site.xml]}
_hadoop_services_here: "{{ _hadoop_services | dict2items | selectattr('value.group', 'in', group_names) | items2dict }}"

# The system's share, and the services' heaps. Those seldom fill all at once, which pays for Java's overhead.
_hadoop_reserved_mb: >-
  {{ ([256, hadoop_node_memory_mb | int // 10, 8192] | sort)[1] + 2 * hadoop_daemon_heap_mb | int
     + (2 * (hadoop_namenode_heap_mb | int + hadoop_daemon_heap_mb | int) if _hadoop_is_master else 0) }}

_hadoop_namenode_http: "{{ hadoop_cluster.master }}:9870"
_hadoop_resourcemanager_http: "{{ hadoop_cluster.master }}:8088"
_hadoop_history_http: "{{ hadoop_cluster.master }}:19888"
_hadoop_handout_port: 18099
_hadoop_am_rpc_ports: 18100-18499
_hadoop_am_web_ports: 18500-18699
_hadoop_ports:
  master: [8020, 9868, 9870, 8030-8033, 8088, 10020, 10033, 19888, "{{ _hadoop_handout_port }}"]
  workers: [9864, 9866, 9867, 8040-8042, 13562, "{{ _hadoop_am_rpc_ports }}", "{{ _hadoop_am_web_ports }}"]

# Each unit of this node, with the files that it reads when it starts.
_hadoop_units: >-
  {%- set units = [] -%}
  {%- for name, service in _hadoop_services_here.items() -%}
  {%- set _ = units.append({
        'name': 'hadoop-' ~ name,
        'inputs': [_hadoop_home, _hadoop_java_home ~ '/release', '/etc/systemd/system/hadoop-' ~ name ~ '.service']
                  + [_hadoop_conf_dir] | product(service.reads + ['log4j.properties']) | map('join', '/')}) -%}
  {%- endfor -%}
  {{ units }}
