---
# Drains workers and removes Hadoop from them, or retires dead ones. Take them out of the inventory afterwards.
#   ansible-playbook -i INVENTORY remove_node.yml -e operations_nodes=HOST,HOST
- name: Find the hosts that answer
  ansible.builtin.import_playbook: reach.yml

- name: Drain the workers
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Drain them
      ansible.builtin.import_role:
        name: operations
        tasks_from: drain

- name: Retire the workers
  hosts: "{{ hostvars[groups['master'][0]].operations_leaving | default([]) | intersect(groups['operations_up'] | default([])) or '!all' }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Retire them
      ansible.builtin.import_role:
        name: operations
        tasks_from: retire

- name: Tell the other nodes
  ansible.builtin.import_playbook: site.yml
  vars:
    hadoop_retire: "{{ hostvars[groups['master'][0]].operations_leaving | default([]) }}"

- name: Apply the default number of copies
  ansible.builtin.import_playbook: follow_replication.yml
