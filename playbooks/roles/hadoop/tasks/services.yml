---
# Three guards keep this off a NameNode that has state: the facts, `creates`, and Hadoop's -nonInteractive.
# The preflight has refused a new NameNode beside old blocks.
- name: Format a new NameNode
  ansible.builtin.command:
    argv: [runuser, --user=hdfs, --, /usr/local/bin/hdfs, --loglevel, WARN, namenode, -Ddfs.namenode.support.allow.format=true, -format, -nonInteractive]
    creates: "{{ _hadoop_name_dir }}/current/VERSION"
    chdir: /
  environment:
    HADOOP_OPTS: -XX:TieredStopAtLevel=1
  when: _hadoop_is_master and not ansible_facts['hadoop']['has_namenode_state']

- name: Start HDFS and YARN
  fresh_services:
    services: "{{ _hadoop_units | rejectattr('name', '==', 'hadoop-historyserver') }}"

# The history server would create these with modes that shut users out.
- name: Create the folders in HDFS
  hdfs_folders:
    namenode: "{{ _hadoop_namenode_http }}"
    folders:
      - {path: /tmp, owner: hdfs, mode: "1777"}
      - {path: /tmp/logs, owner: yarn, mode: "1777"}
      - {path: /tmp/hadoop-yarn, owner: mapred, mode: "755"}
      - {path: /tmp/hadoop-yarn/staging, owner: mapred, mode: "1777"}
      - {path: /tmp/hadoop-yarn/staging/history, owner: mapred, mode: "755"}
      - {path: /tmp/hadoop-yarn/staging/history/done, owner: mapred, mode: "770"}
      - {path: /tmp/hadoop-yarn/staging/history/done_intermediate, owner: mapred, mode: "1777"}
      - {path: /user, owner: hdfs, mode: "755"}
      - {path: "/user/{{ hadoop_cluster.user }}", owner: "{{ hadoop_cluster.user }}", group: "{{ hadoop_cluster.user }}", mode: "700"}
  when: _hadoop_is_master

- name: Start the job history server
  fresh_services:
    services: "{{ _hadoop_units | selectattr('name', '==', 'hadoop-historyserver') }}"
  when: _hadoop_is_master

- name: Wait until every worker has joined
  hadoop_ready:
    namenode: "{{ _hadoop_namenode_http }}"
    resourcemanager: "{{ _hadoop_resourcemanager_http }}"
    history: "{{ _hadoop_history_http }}"
    workers: "{{ groups['workers'] | map('extract', hostvars, ['hadoop_node', 'name']) }}"
  when: _hadoop_is_master
