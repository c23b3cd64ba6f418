---
# Starts what is down, and restarts or reloads what has older settings. It needs install.yml earlier in the same run.
- name: Start HDFS and YARN
  hosts: hadoop_nodes
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Start the services
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: start

- name: Restart the workers whose settings have changed
  hosts: hadoop_stale
  serial: "{{ hostvars[groups['master'][0]].hadoop_batch | default(1) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Restart one batch
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: restart_worker

- name: Open the cluster for jobs
  hosts: hadoop_nodes
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Finish the cluster
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: finish
