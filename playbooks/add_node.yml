---
# Makes workers of hosts that are listed under `workers`, also of those that remove_node.yml has removed.
#   ansible-playbook -i INVENTORY add_node.yml -e operations_nodes=HOST,HOST
- name: Check before anything changes
  ansible.builtin.import_playbook: preflight.yml
  vars:
    hadoop_joining: "{{ operations_nodes | hadoop_as_list }}"

- name: Admit the workers
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Admit them
      ansible.builtin.import_role:
        name: operations
        tasks_from: admit

- name: Put everything on the nodes
  ansible.builtin.import_playbook: install.yml

- name: Start the services
  ansible.builtin.import_playbook: start.yml

- name: Apply the default number of copies
  ansible.builtin.import_playbook: replication.yml
