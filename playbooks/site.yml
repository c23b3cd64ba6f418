---
# From bare hosts to a running cluster. `mrctl cluster up` shows each play's name as one stage.
- name: Check before anything changes
  ansible.builtin.import_playbook: preflight.yml

- name: Install Java and the languages
  hosts: master:workers:gateway
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - role: languages
      vars:
        languages_java_version: "{{ hadoop_node.java_version }}"

- name: Install and configure Hadoop
  hosts: master:workers:gateway
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - hadoop

- name: Start HDFS and YARN
  hosts: master:workers
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Start the services
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: services

- name: Prepare Java for quick starts
  hosts: master:workers:gateway
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Build the class-data archive
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: class_archive
