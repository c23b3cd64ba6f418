---
# meta/argument_specs.yml describes each of these.
hadoop_archive_sha256: ""
hadoop_cluster_id: ""
hadoop_java_version: >-
  {{ 21 if ansible_facts['distribution'] == 'Debian' and ansible_facts['distribution_major_version'] != '12' else 17 }}
hadoop_data_dir: /var/lib/hadoop

hadoop_address: >-
  {{ _hadoop_ssh_host if _hadoop_ssh_host in ansible_facts['all_ipv4_addresses'] | default([])
     else ansible_facts['default_ipv4']['address'] | default('') }}
hadoop_hostname: >-
  {{ inventory_hostname | lower if inventory_hostname is match(_hadoop_name_pattern)
     else 'node-' ~ hadoop_address | replace('.', '-') }}

hadoop_node_memory_mb: "{{ ansible_facts['memtotal_mb'] }}"
# The middle one of three sorted numbers is the second, kept between the other two.
hadoop_namenode_heap_mb: "{{ ([256, hadoop_node_memory_mb | int // (16 if _hadoop_is_worker else 4), 16384] | sort)[1] }}"
hadoop_daemon_heap_mb: "{{ ([192, hadoop_node_memory_mb | int // 16, 2048] | sort)[1] }}"
hadoop_container_memory_mb: "{{ (hadoop_node_memory_mb | int - _hadoop_reserved_mb) // 256 * 256 }}"
hadoop_container_vcores: "{{ ansible_facts['processor_nproc'] | default(ansible_facts['processor_vcpus']) }}"
hadoop_replication: "{{ [3, groups['workers'] | length] | min }}"

hadoop_core_site: {}
hadoop_hdfs_site: {}
hadoop_yarn_site: {}
hadoop_mapred_site: {}
hadoop_capacity_scheduler: {}
