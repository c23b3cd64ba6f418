---
# Only a finished format is moved into place, and the move fails unless that place is empty.
# The preflight has refused a new NameNode beside old blocks.
- name: Format a new NameNode
  ansible.builtin.shell:
    cmd: |
      set -e
      name={{ _hadoop_name_dir | quote }}
      rm -rf "$name.new"
      runuser --user=hdfs -- /usr/local/bin/hdfs --loglevel WARN namenode -Ddfs.namenode.support.allow.format=true \
        -Ddfs.namenode.name.dir={{ ('file://' ~ _hadoop_name_dir | urlencode ~ '.new') | quote }} -format -nonInteractive
      [ ! -e "$name" ] || find "$name" '(' -type d -empty -o -name in_use.lock ')' -delete
      mv --no-target-directory "$name.new" "$name"
    creates: "{{ _hadoop_name_dir }}/current/VERSION"
    chdir: /
  environment:
    HADOOP_OPTS: -XX:TieredStopAtLevel=1
  when: _hadoop_is_master and not ansible_facts['hadoop']['has_namenode_state'] and not hadoop_restoring | bool

# Before the workers, so that a new one is admitted when it calls.
- name: Start, restart or reload the master's services
  fresh_services:
    services: "{{ _hadoop_units | selectattr('group', '==', 'master') | rejectattr('name', '==', 'hadoop-historyserver') }}"
    changing: "{{ hadoop_configured.paths }}"
  when: _hadoop_is_master

- name: Start the workers' services
  fresh_services:
    services: "{{ _hadoop_units | selectattr('group', '==', 'workers') }}"
    restart: false
    absent: "{{ [] if _hadoop_is_worker else ['hadoop-datanode', 'hadoop-nodemanager'] }}"
    changing: "{{ hadoop_configured.paths }}"
  register: hadoop_started
  when: _hadoop_is_worker or ansible_facts['hadoop']['has_worker_units']

- name: Gather the workers that need a restart
  ansible.builtin.group_by:
    key: hadoop_stale
  changed_when: false
  when: hadoop_started.stale | default([]) | length > 0

- name: Let the workers that were down join before others go down
  hadoop_units:
    wait: [datanode]
    timeout_s: 60
  failed_when: false  # a broken one does not hold up the rest; the end of the run reports it
  when: "'hadoop_stale' in groups and 'hadoop-datanode' in hadoop_started.started | default([]) and not ansible_check_mode"

- name: Prepare the workers' restart
  when: _hadoop_is_master and 'hadoop_stale' in groups
  block:
    # HDFS bounds the batch only if DataNodes restart.
    - name: Choose the size of a batch
      ansible.builtin.set_fact:
        hadoop_batch: >-
          {{ hadoop_cluster.batch if hadoop_restart_batch | int
               or 'hadoop-datanode' in groups['hadoop_stale'] | map('extract', hostvars, ['hadoop_started', 'stale']) | flatten
             else [1, hadoop_cluster.workers // 4] | max }}

    - name: Wait until the master's services answer
      hadoop_units:
        wait: [namenode, resourcemanager]
      when: not ansible_check_mode
