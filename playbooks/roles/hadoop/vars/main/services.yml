---
# `loads` names a service's configuration files. filter_plugins/hadoop_properties.py says what it reads in them.
_hadoop_services:
  namenode: {group: master, account: hdfs, command: hdfs namenode, loads: [core-site.xml, hdfs-site.xml]}
  secondarynamenode: {group: master, account: hdfs, command: hdfs secondarynamenode, loads: [core-site.xml, hdfs-site.xml]}
  resourcemanager: {group: master, account: yarn, command: yarn resourcemanager, loads: [core-site.xml, yarn-site.xml]}
  historyserver: {group: master, account: mapred, command: mapred historyserver, loads: [core-site.xml, yarn-site.xml, mapred-site.xml]}
  datanode: {group: workers, account: hdfs, command: hdfs datanode, loads: [core-site.xml, hdfs-site.xml]}
  nodemanager: {group: workers, account: yarn, command: yarn nodemanager, loads: [core-site.xml, yarn-site.xml, mapred-site.xml]}
_hadoop_services_here: "{{ _hadoop_services | dict2items | selectattr('value.group', 'in', _hadoop_groups) | items2dict }}"

_hadoop_heaps_mb: >-
  {%- set large, small = hadoop_namenode_heap_mb | int, hadoop_daemon_heap_mb | int -%}
  {%- set chosen, heaps = hadoop_heaps_mb if hadoop_heaps_mb is mapping else {}, {} -%}
  {%- for name in _hadoop_services_here -%}
  {%- set _ = heaps.update({name: chosen.get(name) | int or (large if 'namenode' in name else small)}) -%}
  {%- endfor -%}
  {{ heaps }}
# The system's share, and the services' heaps. Those seldom fill all at once, which pays for Java's overhead.
_hadoop_reserved_mb: "{{ ([256, hadoop_node_memory_mb | int // 10, 8192] | sort)[1] + _hadoop_heaps_mb.values() | sum }}"

_hadoop_namenode_http: "{{ hadoop_cluster.master }}:9870"
_hadoop_resourcemanager_http: "{{ hadoop_cluster.master }}:8088"
_hadoop_history_http: "{{ hadoop_cluster.master }}:19888"
_hadoop_handout_port: 18099
_hadoop_am_rpc_ports: 18100-18499
_hadoop_am_web_ports: 18500-18699
_hadoop_ports:
  master: [8020, 9868, 9870, 8030, 8031, 8032, 8033, 8088, 10020, 10033, 19888, "{{ _hadoop_handout_port }}"]
  workers: [9864, 9866, 9867, 8040, 8041, 8042, 13562, "{{ _hadoop_am_rpc_ports }}", "{{ _hadoop_am_web_ports }}"]
_hadoop_ports_here: "{{ _hadoop_groups | map('extract', _hadoop_ports) | flatten }}"

# What a running service can be told to read again.
_hadoop_reloads:
  namenode:
    - inputs: ["{{ _hadoop_include_file }}", "{{ _hadoop_exclude_file }}"]
      argv: [runuser, --user=hdfs, --, env, "HADOOP_CLIENT_OPTS={{ _hadoop_quick_jvm }}", /usr/local/bin/hdfs, dfsadmin, -refreshNodes]
  resourcemanager:
    - inputs: ["{{ _hadoop_include_file }}", "{{ _hadoop_exclude_file }}"]
      argv: "{{ _hadoop_rmadmin + ['-refreshNodes'] }}"
    - inputs: ["{{ _hadoop_conf_dir }}/capacity-scheduler.xml"]
      argv: "{{ _hadoop_rmadmin + ['-refreshQueues'] }}"
_hadoop_rmadmin: [runuser, --user=yarn, --, env, "HADOOP_CLIENT_OPTS={{ _hadoop_quick_jvm }}", /usr/local/bin/yarn, rmadmin]

# Each unit of this node, with the files whose change restarts it.
_hadoop_units: >-
  {%- set units = [] -%}
  {%- set shared = [_hadoop_home, _hadoop_java_home ~ '/release', _hadoop_conf_dir ~ '/log4j.properties'] -%}
  {%- for name, service in _hadoop_services_here.items() -%}
  {%- set _ = units.append({
        'name': 'hadoop-' ~ name,
        'group': service.group,
        'reloads': _hadoop_reloads.get(name, []),
        'inputs': shared + ['/etc/systemd/system/hadoop-' ~ name ~ '.service', _hadoop_settings_dir ~ '/' ~ name]
                  + ([_hadoop_web_filters[name].file] if name in _hadoop_web_filters else [])}) -%}
  {%- endfor -%}
  {{ units }}
