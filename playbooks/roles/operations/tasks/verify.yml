---
- name: Check every byte of the backup
  backup_file:
    path: "{{ _operations_backup }}"
  register: operations_verified

- name: Check that it is this cluster's
  ansible.builtin.fail:
    msg: |-
      the backup is of another cluster
      use a backup of this one, or choose the other with --cluster
  when: hadoop_cluster_id | default('') not in ['', operations_verified.manifest.cluster_id]
