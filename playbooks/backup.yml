---
# Saves the NameNode's metadata on the controller, while the cluster runs.
#   ansible-playbook -i INVENTORY backup.yml -e operations_backup_file=FILE
- name: Check the master
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Ask the master
      ansible.builtin.import_role:
        name: operations
        tasks_from: reach

- name: Save the NameNode's metadata
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Save it
      ansible.builtin.import_role:
        name: operations
        tasks_from: backup
