---
_hadoop_home: /opt/hadoop  # a link to the distribution in use
_hadoop_dist_root: /opt/hadoop-dist
_hadoop_dist: "{{ _hadoop_dist_root }}/{{ hadoop_sha256[:16] }}"
_hadoop_handout: "{{ _hadoop_dist_root }}/handout"
_hadoop_conf_dir: /etc/hadoop/conf
_hadoop_marker: /etc/hadoop/node.json
_hadoop_roster: /etc/hadoop/members.json
_hadoop_retired_file: /etc/hadoop/retired
_hadoop_include_file: "{{ _hadoop_conf_dir }}/workers.include"
_hadoop_exclude_file: "{{ _hadoop_conf_dir }}/workers.exclude"
_hadoop_settings_dir: /etc/hadoop/services  # what each service last had to read
_hadoop_firewall_file: /etc/hadoop/firewall.nft
_hadoop_hosts_block: /etc/hadoop/hosts
_hadoop_hosts_script: /usr/local/sbin/hadoop-hosts
_hadoop_racks_script: /usr/local/sbin/hadoop-racks
_hadoop_needrestart_file: /etc/needrestart/conf.d/hadoop.conf
_hadoop_logins_file: /var/lib/mrctl-logins.json  # stays after `destroy`, as the accounts do
_hadoop_log_dir: /var/log/hadoop
_hadoop_webapps: "{{ _hadoop_dist }}/share/hadoop/hdfs/webapps"
_hadoop_commands: [hadoop, hdfs, yarn, mapred]
# What someone else's software may have too. `up` refuses to take these over, since `destroy` deletes them.
_hadoop_owned: >-
  {{ ['/usr/local/bin'] | product(_hadoop_commands) | map('join', '/')
     + [_hadoop_home, _hadoop_conf_dir, _hadoop_log_dir, '/etc/profile.d/hadoop.sh'] }}
_hadoop_accounts: [hdfs, yarn, mapred]

_hadoop_data_dir: "{{ hadoop_data_dir | string | normpath }}"
_hadoop_name_dir: "{{ _hadoop_data_dir }}/hdfs/name"
_hadoop_checkpoint_dir: "{{ _hadoop_data_dir }}/hdfs/checkpoint"
_hadoop_rm_state_dir: "{{ _hadoop_data_dir }}/yarn/rm-state"
_hadoop_disks: >-
  {{ (hadoop_data_disks | hadoop_as_list | map('normpath') | unique(case_sensitive=true) if _hadoop_is_worker else [])
     or [_hadoop_data_dir] }}
_hadoop_block_dirs: "{{ _hadoop_disks | product(['hdfs/data']) | map('join', '/') }}"

_hadoop_java_home: >-
  /usr/lib/jvm/java-{{ hadoop_java_version }}-openjdk{{ '' if ansible_facts['os_family'] == 'RedHat' else '-' ~
  {'x86_64': 'amd64', 'aarch64': 'arm64', 'ppc64le': 'ppc64el'}.get(ansible_facts['architecture'], ansible_facts['architecture']) }}
_hadoop_jars: "{{ _hadoop_home }}/share/hadoop/common/lib/*"
# The class-data archive serves only a class path that starts with exactly this.
_hadoop_classpath: "{{ _hadoop_jars }}:{{ _hadoop_home }}/share/hadoop/tools/lib/*"
_hadoop_class_archive: "{{ _hadoop_dist_root }}/classes.jsa"
_hadoop_class_list: "{{ _hadoop_dist }}/classes-{{ hadoop_java_version }}.list"
_hadoop_quick_jvm: -Xmx400m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC  # for a JVM that lives for seconds

_hadoop_gateway: "{{ (groups['gateway'] | default([]) + groups['master']) | first }}"
_hadoop_is_master: "{{ 'master' in group_names }}"
_hadoop_is_worker: "{{ hadoop_node.worker if hadoop_node is defined else 'workers' in group_names }}"
_hadoop_groups: "{{ (['master'] if _hadoop_is_master else []) + (['workers'] if _hadoop_is_worker else []) }}"
