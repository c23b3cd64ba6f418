---
# Starts the services that are not running, and ends when the cluster can be used.
- name: Find the hosts that answer
  ansible.builtin.import_playbook: reach.yml

- name: Start HDFS and YARN
  hosts: operations_up
  gather_facts: false
  become: true
  any_errors_fatal: false
  tasks:
    - name: Start the services
      ansible.builtin.import_role:
        name: operations
        tasks_from: start
