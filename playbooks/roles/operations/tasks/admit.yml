---
- name: Check that the hosts are listed as workers
  ansible.builtin.fail:
    msg: |-
      {{ _unlisted | join(', ') }} is not under `workers` in the inventory
      list it there
  when: _unlisted | length > 0
  vars:
    _unlisted: "{{ _operations_nodes | difference(groups['workers']) }}"

- name: Read the list of members
  ansible.builtin.import_role:
    name: hadoop
    tasks_from: inspect

- name: Take the workers off the lists of those that have left or are leaving
  ansible.builtin.lineinfile:
    path: "{{ item.path }}"
    regexp: ^({{ item.names | map('regex_escape') | join('|') }})$
    state: absent
  loop:
    - {path: "{{ _hadoop_retired_file }}", names: "{{ _operations_nodes }}"}
    - path: "{{ _hadoop_exclude_file }}"
      names: "{{ ansible_facts['hadoop']['members'] | selectattr('host', 'in', _operations_nodes) | map(attribute='name') }}"
