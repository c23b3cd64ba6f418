---
# The archive crosses the user's link once, to the master, which hands it out behind its firewall.
- name: Check that there is an archive
  ansible.builtin.assert:
    that: hadoop_sha256 != 'to-be-downloaded'
    quiet: true
    fail_msg: |-
      {{ 'there is no file at ' ~ hadoop_archive if hadoop_archive else 'the master has no Hadoop yet' }}
      set hadoop_archive to the file from `mrctl cluster bundle`, or to Apache's release
  when: _hadoop_is_master

- name: Make room for the distribution
  file_set:
    entries:
      - {path: "{{ _hadoop_handout }}", directory: true}
  when: _hadoop_is_master or inventory_hostname in hadoop_lacking

- name: Send the archive to the master
  ansible.builtin.copy:
    src: "{{ hadoop_archive }}"
    dest: "{{ _hadoop_handout }}/hadoop.tar"
    mode: "0644"
  when: _hadoop_is_master and hadoop_archive | length > 0

- name: Hand the archive out
  when: hadoop_lacking != groups['master']
  block:
    - name: Start serving the archive
      ansible.builtin.command:
        argv:
          - systemd-run
          - --unit=hadoop-handout
          - --collect
          - --uid=hdfs
          - --property=RuntimeMaxSec=1h
          - --property=RuntimeDirectory=hadoop-handout
          - python3
          - -m
          - http.server
          - --bind={{ hadoop_node.address }}
          - --directory={{ _hadoop_handout }}
          - "{{ _hadoop_handout_port }}"
        creates: /run/hadoop-handout
      when: _hadoop_is_master

    - name: Fetch the archive from the master
      ansible.builtin.get_url:
        url: http://{{ hadoop_cluster.master }}:{{ _hadoop_handout_port }}/hadoop.tar
        dest: "{{ _hadoop_handout }}/hadoop.tar"
        checksum: sha256:{{ hadoop_sha256 }}
        use_proxy: false
        mode: "0644"
      register: hadoop_fetched
      until: hadoop_fetched is succeeded
      retries: 4
      delay: 1
      when: inventory_hostname in hadoop_lacking and not _hadoop_is_master

  always:
    - name: Stop serving the archive
      ansible.builtin.systemd_service:
        name: hadoop-handout
        state: stopped
      failed_when: false  # it is gone already if it did not start
      when: _hadoop_is_master

- name: Check and unpack the archive
  hadoop_unpack:
    src: "{{ _hadoop_handout }}/hadoop.tar"
    dest: "{{ _hadoop_dist }}"
    sha256: "{{ hadoop_sha256 }}"
  register: hadoop_unpacked
  when: inventory_hostname in hadoop_lacking
