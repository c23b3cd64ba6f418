---
# The first half of remove_node.yml.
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
