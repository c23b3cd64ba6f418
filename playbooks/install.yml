---
# Packages, accounts, firewall and files. It starts no service, and needs preflight.yml earlier in the same run,
# which has checked the roles' arguments.
- name: Install Java and the languages
  hosts: hadoop_nodes
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Install the packages
      ansible.builtin.import_role:
        name: languages
        rolespec_validate: false
      vars:
        languages_java_version: "{{ hadoop_survey.java_version }}"

- name: Install and configure Hadoop
  hosts: hadoop_nodes
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Set up the node
      ansible.builtin.import_role:
        name: hadoop
        rolespec_validate: false
