---
# Stops all services. They start again with start_cluster.yml, site.yml or a reboot.
- name: Find the hosts that answer
  ansible.builtin.import_playbook: reach.yml

- name: Check for running jobs
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Look for jobs
      ansible.builtin.import_role:
        name: operations
        tasks_from: check_jobs

- name: Stop YARN and HDFS
  hosts: operations_up
  gather_facts: false
  become: true
  any_errors_fatal: false
  tasks:
    - name: Stop the services
      ansible.builtin.import_role:
        name: operations
        tasks_from: stop
