---
# Changes nothing. In each message, the first line says what is wrong and the second what to do.
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the groups
      ansible.builtin.assert:
        that:
          - groups['master'] | default([]) | length == 1
          - groups['workers'] | default([]) | length >= 1
          - groups['gateway'] | default([]) | length <= 1
        quiet: true
        fail_msg: |-
          the inventory has {{ groups['master'] | default([]) | length }} host(s) in the group `master`, {{
          groups['workers'] | default([]) | length }} in `workers` and {{
          groups['gateway'] | default([]) | length }} in `gateway`
          list one host under `master`, one or more under `workers`, and at most one under `gateway`

    # Ansible would take such a host for the group.
    - name: Check that no host hides a group
      ansible.builtin.assert:
        that: _hiding | length == 0
        quiet: true
        fail_msg: |-
          the host `{{ _hiding | join('`, `') }}` has the name of a group, and is not its only member
          give it another name in the inventory, and its address as ansible_host
      vars:
        _hiding: >-
          {%- set found = [] -%}
          {%- for name in ['master', 'workers', 'gateway'] if name in groups['all'] and groups.get(name) != [name] -%}
          {%- set _ = found.append(name) -%}
          {%- endfor -%}
          {{ found }}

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
