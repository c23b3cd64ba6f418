---
# Makes the inventory's master, which may be a bare host, the master of the workers that a lost one left behind.
#   ansible-playbook -i INVENTORY restore.yml -e operations_backup_file=FILE -e hadoop_archive=TAR
- name: Check the backup
  hosts: localhost
  gather_facts: false
  any_errors_fatal: true
  vars:
    ansible_become: false
  tasks:
    - name: Verify it
      ansible.builtin.import_role:
        name: operations
        tasks_from: verify

- name: Find the hosts that answer
  ansible.builtin.import_playbook: reach.yml
  vars:
    operations_master_may_be_bare: true

- name: Check what the restore would lose
  hosts: operations_up
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Survey the nodes
      ansible.builtin.import_role:
        name: operations
        tasks_from: survey

- name: Check before anything changes
  ansible.builtin.import_playbook: preflight.yml
  vars: &restoring
    hadoop_restoring: true

- name: Install Hadoop
  ansible.builtin.import_playbook: install.yml
  vars: *restoring

- name: Put the NameNode's metadata back
  hosts: operations_up
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Restore it
      ansible.builtin.import_role:
        name: operations
        tasks_from: restore

- name: Start the other services
  ansible.builtin.import_playbook: start.yml
  vars: *restoring

- name: Look for files that are not whole
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Finish the restore
      ansible.builtin.import_role:
        name: operations
        tasks_from: restored
