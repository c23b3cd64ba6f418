---
- name: Inspect the node
  ansible.builtin.import_role:
    name: hadoop
    tasks_from: inspect

- name: Compare the node with the backup
  restore_survey:
    manifest: "{{ _operations_manifest }}"
    name_dir: "{{ _hadoop_name_dir }}"
    checkpoint_dir: "{{ _hadoop_checkpoint_dir }}"
    block_dirs: "{{ ansible_facts['hadoop']['block_dirs'] }}"
  register: operations_survey

- name: Check that the restore loses nothing
  ansible.builtin.fail:
    msg: "{{ _problem }}"
  when:
    - _operations_is_master and not operations_survey.resumed
    - _problem | default('', true) | trim | length > 0
  vars:
    _surveys: "{{ ansible_play_hosts | map('extract', hostvars, 'operations_survey') }}"
    _pools: "{{ _surveys | map(attribute='pools') | flatten | unique }}"
    _running: "{{ _surveys | map(attribute='running_namenode') | select | unique }}"
    _newer: "{{ _surveys | map(attribute='newer') | sum }}"
    _metadata: "{{ ([_hadoop_name_dir] if operations_survey.has_metadata else []) + ansible_facts['hadoop']['metadata_mirrors'] }}"
    _problem: |-
      {% if _metadata %}
      the master has a NameNode's metadata in {{ _metadata | join(', ') }}, which may be newer than the backup
      if it works, there is nothing to restore; if it is damaged, run `mrctl cluster stop` and move that folder away
      {% elif _running %}
      the NameNode at {{ _running | join(', ') }} still runs, and is newer than the backup
      name its host as the master in the inventory; to move it, stop the cluster, take a backup, and restore that
      {% elif operations_survey.checkpoint_txid > _operations_manifest.txid %}
      the SecondaryNameNode has newer metadata than the backup in {{ _hadoop_checkpoint_dir }}
      copy that folder to {{ _hadoop_name_dir }} as hdfs, and run `mrctl cluster start`; or move it away to use the backup
      {% elif not _pools %}
      no worker that answers has any HDFS data, and a backup holds only the files' names
      switch the workers on, and check that the inventory lists them
      {% elif _operations_manifest.block_pool not in _pools %}
      the backup is of another HDFS than the one whose blocks the workers hold
      use a backup of this cluster
      {% elif _newer > 0 and not operations_discard_newer | bool %}
      the workers hold {{ _newer }} block copies ({{ _surveys | map(attribute='newer_bytes') | sum | human_readable }}) that were written after the backup of {{
        _operations_manifest.created }}, and HDFS would delete them
      use a later backup; to give up all that was written since, set operations_discard_newer=true
      {% elif _operations_absent and not operations_discard_newer | bool %}
      {{ _operations_absent | join(', ') }} did not answer, and may hold blocks that were written after the backup, which HDFS would delete
      switch it on; to give up all that was written since, set operations_discard_newer=true
      {% endif %}
