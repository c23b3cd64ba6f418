---
- name: Make the node a member
  ansible.builtin.import_tasks: membership.yml

- name: Install the distribution
  ansible.builtin.import_tasks: install.yml

- name: Configure Hadoop
  ansible.builtin.import_tasks: configure.yml
