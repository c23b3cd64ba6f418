---
- name: Finish the master
  when: _hadoop_is_master
  block:
    - name: Wait until HDFS takes writes without the absent workers
      hdfs_writable:
        datanodes: "{{ hadoop_cluster.expected_workers | difference(ansible_facts['hadoop']['excluded']) }}"
        expect_missing: true
      when: hadoop_cluster.absent | length > 0 and not ansible_check_mode

    # The history server would create its own with modes that shut users out.
    - name: Create the folders in HDFS
      hdfs_folders:
        namenode: "{{ _hadoop_namenode_http }}"
        folders: "{{ _shared + hadoop_cluster.users | hadoop_homes(hadoop_cluster.user) }}"
      vars:
        _shared:
          - {path: /tmp, owner: hdfs, mode: "1777"}
          - {path: /tmp/logs, owner: yarn, mode: "1777"}
          - {path: /tmp/hadoop-yarn, owner: mapred, mode: "755"}
          - {path: /tmp/hadoop-yarn/staging, owner: mapred, mode: "1777"}
          - {path: /tmp/hadoop-yarn/staging/history, owner: mapred, mode: "755"}
          - {path: /tmp/hadoop-yarn/staging/history/done, owner: mapred, mode: "770"}
          - {path: /tmp/hadoop-yarn/staging/history/done_intermediate, owner: mapred, mode: "1777"}
          - {path: /user, owner: hdfs, mode: "755"}

    - name: Start or restart the job history server
      fresh_services:
        services: "{{ _hadoop_units | selectattr('name', '==', 'hadoop-historyserver') }}"
        changing: "{{ hadoop_configured.paths }}"

- name: Open and close the users' logins
  logins:
    users: "{{ _users | hadoop_logins }}"
    record: "{{ _hadoop_logins_file }}"
  vars:
    _users: "{{ hadoop_cluster.users if inventory_hostname == _hadoop_gateway else [] }}"
  when: _users | length > 0 or ansible_facts['hadoop']['has_logins']

- name: Wait until every worker has joined
  hadoop_ready:
    namenode: "{{ _hadoop_namenode_http }}"
    resourcemanager: "{{ _hadoop_resourcemanager_http }}"
    history: "{{ _hadoop_history_http }}"
    workers: "{{ hadoop_cluster.expected_workers | difference(ansible_facts['hadoop']['excluded']) }}"
  when: _hadoop_is_master and not ansible_check_mode

- name: Prepare Java for quick starts
  ansible.builtin.import_tasks: class_archive.yml

# The master keeps the archive, for workers that come later.
- name: Delete the distributions that are no longer used
  file_set:
    absent: "{{ [_hadoop_dist_root] | product(_unused) | map('join', '/') }}"
  vars:
    _unused: >-
      {{ (ansible_facts['hadoop']['distribution_folders'] + (['handout'] if inventory_hostname in hadoop_lacking else []))
         | difference([hadoop_sha256[:16], 'handout' if _hadoop_is_master else '']) }}
  when: _unused | length > 0
