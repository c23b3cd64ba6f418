---
# Changes nothing. In each message, the first line says what is wrong and the second what to do.
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the groups, the hosts and the variables' names
      ansible.builtin.fail:
        msg: "{{ _problems }}"
      when: _problems | length > 0
      vars:
        _problems: "{{ groups | hadoop_inventory_problems(hostvars, ansible_inventory_sources) }}"

- name: Check the hosts
  hosts: master:workers:gateway
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Run the checks
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: preflight
