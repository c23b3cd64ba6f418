---
- name: Look at what is on the node
  hadoop_facts:
    marker: "{{ _hadoop_marker }}"
    # Every node has the roster. One copy is enough, unless the master's is lost.
    roster: "{{ _hadoop_roster if _hadoop_is_master or hadoop_restoring | bool else omit }}"
    owned: "{{ _hadoop_owned }}"
    home: "{{ _hadoop_home }}"
    dist_root: "{{ _hadoop_dist_root }}"
    data_dir: "{{ _hadoop_data_dir }}"
    disks: "{{ _hadoop_disks }}"
    properties: "{{ [hadoop_core_site, hadoop_hdfs_site, hadoop_yarn_site] | select('mapping') | combine }}"
    services: "{{ _hadoop_services_here | list }}"
    exclude_file: "{{ _hadoop_exclude_file }}"
    retired_file: "{{ _hadoop_retired_file }}"
    logins_file: "{{ _hadoop_logins_file }}"
  register: hadoop_inspected
