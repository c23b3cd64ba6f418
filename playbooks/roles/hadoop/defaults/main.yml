---
# meta/argument_specs.yml describes each of these.
hadoop_archive: ""
hadoop_archive_sha256: ""
hadoop_cluster_id: ""
hadoop_joining: []
hadoop_retire: []
hadoop_restoring: false

hadoop_address: ""
hadoop_hostname: ""
hadoop_rack: ""
hadoop_java_version: >-
  {{ 21 if ansible_facts['distribution'] == 'Debian' and ansible_facts['distribution_major_version'] != '12' else 17 }}

hadoop_data_dir: /var/lib/hadoop
hadoop_data_disks: []
hadoop_replication: 0
hadoop_log_days: 7
hadoop_trash_days: 1

hadoop_node_memory_mb: "{{ ansible_facts['memtotal_mb'] }}"
# The middle one of three sorted numbers is the second, kept between the other two.
hadoop_namenode_heap_mb: "{{ ([256, hadoop_node_memory_mb | int // (16 if _hadoop_is_worker else 4), 16384] | sort)[1] }}"
hadoop_daemon_heap_mb: "{{ ([192, hadoop_node_memory_mb | int // 16, 2048] | sort)[1] }}"
hadoop_heaps_mb: {}
hadoop_container_memory_mb: "{{ (hadoop_node_memory_mb | int - _hadoop_reserved_mb) // 256 * 256 }}"
hadoop_container_vcores: "{{ ansible_facts['processor_nproc'] | default(ansible_facts['processor_vcpus']) }}"

hadoop_users: []
hadoop_restart_batch: 0

hadoop_core_site: {}
hadoop_hdfs_site: {}
hadoop_yarn_site: {}
hadoop_mapred_site: {}
hadoop_capacity_scheduler: {}
