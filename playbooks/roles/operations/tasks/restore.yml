---
# A DataNode that joins anew lists all its blocks.
- name: Stop what is left running
  hadoop_units:
    stop: [nodemanager, historyserver, resourcemanager, secondarynamenode, namenode, datanode]

- name: Put the metadata back
  when: _operations_is_master and not operations_survey.resumed
  vars:
    _copy: "{{ operations_survey.name_dir | dirname }}/backup.tar.gz"
    _surveys: "{{ ansible_play_hosts | map('extract', hostvars, 'operations_survey') }}"
  block:
    - name: Send the backup
      ansible.builtin.copy:
        src: "{{ _operations_backup }}"
        dest: "{{ _copy }}"
        mode: "0600"

    - name: Unpack it
      namenode_restore:
        backup: "{{ _copy }}"
        name_dir: "{{ operations_survey.name_dir }}"
        generation_stamp: "{{ _surveys | map(attribute='generation_stamp') | max }}"
        block_id: "{{ _surveys | map(attribute='block_id') | max }}"

- name: Start HDFS
  hadoop_units:
    start: [namenode, datanode]

# The blocks of files that were deleted after the backup will never be reported.
- name: Wait until HDFS takes writes
  hdfs_writable:
    datanodes: "{{ ansible_play_hosts | intersect(groups['workers']) | map('extract', hostvars, ['hadoop_node', 'name']) }}"
    expect_missing: true
    tidy: "{{ _operations_absent | length == 0 }}"  # Hadoop itself deletes files all the time
  register: operations_hdfs
  when: _operations_is_master
