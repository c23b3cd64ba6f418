---
_hadoop_home: /opt/hadoop  # a link to the distribution in use
_hadoop_dist_root: /opt/hadoop-dist
_hadoop_dist: "{{ _hadoop_dist_root }}/{{ hadoop_sha256[:16] }}"
_hadoop_conf_dir: /etc/hadoop/conf
_hadoop_marker: /etc/hadoop/node.json
_hadoop_firewall_file: /etc/hadoop/firewall.nft
_hadoop_log_dir: /var/log/hadoop
_hadoop_commands: [hadoop, hdfs, yarn, mapred]
# What someone else's software may have too. `up` refuses to take these over, since `destroy` deletes them.
_hadoop_owned: >-
  {{ ['/usr/local/bin'] | product(_hadoop_commands) | map('join', '/')
     + [_hadoop_home, _hadoop_conf_dir, _hadoop_log_dir, '/etc/profile.d/hadoop.sh'] }}
_hadoop_accounts: [hdfs, yarn, mapred]
_hadoop_name_dir: "{{ hadoop_data_dir }}/hdfs/name"
_hadoop_checkpoint_dir: "{{ hadoop_data_dir }}/hdfs/checkpoint"
_hadoop_block_dir: "{{ hadoop_data_dir }}/hdfs/data"

_hadoop_java_home: >-
  /usr/lib/jvm/java-{{ hadoop_java_version }}-openjdk-{{
  {'x86_64': 'amd64', 'aarch64': 'arm64', 'ppc64le': 'ppc64el'}.get(ansible_facts['architecture'], ansible_facts['architecture']) }}
_hadoop_jars: "{{ _hadoop_home }}/share/hadoop/common/lib/*"
# The class-data archive serves only a class path that starts with exactly this.
_hadoop_classpath: "{{ _hadoop_jars }}:{{ _hadoop_home }}/share/hadoop/tools/lib/*"
_hadoop_class_archive: "{{ _hadoop_dist_root }}/classes.jsa"
_hadoop_quick_jvm: -Xmx400m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC  # for a JVM that lives for seconds

_hadoop_ssh_host: "{{ ansible_host | default(inventory_hostname) }}"
# What Java accepts as the host of a URI, less addresses and `localhost`.
_hadoop_name_pattern: '(?i)(?!localhost\b)([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)*[a-z]([a-z0-9-]*[a-z0-9])?$'
_hadoop_hosts_marker: "# {mark} Hadoop cluster, written by mrctl"
_hadoop_hosts_off: "#off-for-hadoop# "
_hadoop_gateway: "{{ (groups['gateway'] | default([]) + groups['master']) | first }}"
_hadoop_is_master: "{{ 'master' in group_names }}"
_hadoop_is_worker: "{{ 'workers' in group_names }}"
