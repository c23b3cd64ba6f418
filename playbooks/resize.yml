---
# The second half of remove_node.yml. It needs `hadoop_retire`.
- name: Bring the cluster in line with its inventory
  ansible.builtin.import_playbook: site.yml

- name: Apply the default number of copies
  ansible.builtin.import_playbook: replication.yml
