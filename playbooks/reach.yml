---
# Changes nothing. The day-two playbooks begin with it, and then leave dead workers out.
- name: Check which hosts answer
  hosts: master:workers
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Ask the hosts
      ansible.builtin.import_role:
        name: operations
        tasks_from: reach
