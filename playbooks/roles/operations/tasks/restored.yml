---
- name: Mark the restore as finished
  file_set:
    absent: ["{{ operations_survey.name_dir | dirname }}/backup.tar.gz", "{{ operations_survey.name_dir }}/current/restoring.json"]

- name: Report the restore
  ansible.builtin.set_stats:
    aggregate: false
    data:
      backup: "{{ _operations_manifest }}"

- name: Check that every file is whole
  ansible.builtin.fail:
    msg: |-
      the master is back, but {{ operations_hdfs.broken }} file(s) were deleted or changed after the backup{{
        ', or are on a dead worker' if _operations_absent else '' }}, and cannot be read: {{ operations_hdfs.examples | join(', ') }}
      `mrctl cluster doctor` tells how to list and remove them
  when: operations_hdfs.broken > 0
