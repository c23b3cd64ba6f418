---
# The archive crosses the user's link once, to the master, which hands it out behind its firewall.
- name: Make room for the distribution
  file_set:
    entries:
      - {path: "{{ _hadoop_dist_root }}/handout", directory: true}
      - {path: "{{ _hadoop_dist }}", directory: true}

- name: Send the archive to the master
  ansible.builtin.copy:
    src: "{{ hadoop_archive }}"
    dest: "{{ _hadoop_dist_root }}/handout/hadoop.tar"
    mode: "0644"
  when: _hadoop_is_master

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
          - --directory={{ _hadoop_dist_root }}/handout
          - "{{ _hadoop_handout_port }}"
        creates: /run/hadoop-handout
      when: _hadoop_is_master

    - name: Fetch the archive from the master
      ansible.builtin.get_url:
        url: http://{{ hadoop_cluster.master }}:{{ _hadoop_handout_port }}/hadoop.tar
        dest: "{{ _hadoop_dist_root }}/handout/hadoop.tar"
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

- name: Unpack the archive
  ansible.builtin.unarchive:
    src: "{{ _hadoop_dist_root }}/handout/hadoop.tar"
    dest: "{{ _hadoop_dist }}"
    remote_src: true
    extra_opts: [--strip-components=1, --no-same-owner]
  when: inventory_hostname in hadoop_lacking

- name: Record that the distribution is whole
  file_set:
    entries:
      - {path: "{{ _hadoop_dist }}/.complete", content: "{{ hadoop_sha256 }}\n"}
