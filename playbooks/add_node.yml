---
# Makes workers of hosts that are listed under `workers`, also of those that remove_node.yml has removed.
#   ansible-playbook -i INVENTORY add_node.yml -e operations_nodes=HOST,HOST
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

    - name: Admit the workers
      ansible.builtin.import_role:
        name: operations
        tasks_from: admit

- name: Set the workers up, and tell the other nodes
  ansible.builtin.import_playbook: resize.yml
