---
- name: Read the list of members
  ansible.builtin.import_role:
    name: hadoop
    tasks_from: inspect

- name: Drain the workers
  vars:
    _workers: "{{ ansible_facts['hadoop']['members'] | selectattr('worker') }}"
    _staying: "{{ _workers | rejectattr('host', 'in', _operations_nodes) | rejectattr('name', 'in', _operations_nodes) }}"
    _leaving: "{{ _workers | reject('in', _staying) }}"
    _others: "{{ _operations_nodes | difference(_leaving | map(attribute='host') + _leaving | map(attribute='name')) }}"
    _unknown: "{{ _others | difference(groups['workers'] + ansible_facts['hadoop']['retired']) }}"
    _hosts: "{{ (_leaving | map(attribute='host') + _others) | sort }}"
    _problem: |-
      {% if _unknown or not _operations_nodes %}
      {{ _unknown | join(', ') or 'operations_nodes' }} names no worker of this cluster
      name one of these: {{ _workers | map(attribute='host') | join(', ') }}
      {% elif not _staying %}
      no worker would be left
      add another first; to give up the whole cluster, run `mrctl cluster destroy`
      {% endif %}
  block:
    - name: Check which workers are to go
      ansible.builtin.fail:
        msg: "{{ _problem }}"
      when: _problem | default('', true) | trim | length > 0

    - name: Wait until the others have their blocks, and their jobs have ended
      hadoop_drain:
        leaving: "{{ _leaving | map(attribute='name') }}"
        staying: "{{ _staying | map(attribute='name') }}"
        fewer_copies: "{{ operations_fewer_copies }}"
        lose_data: "{{ operations_lose_data }}"
        job_wait_s: "{{ operations_job_wait_s }}"
      register: operations_drain
      when: _leaving | length > 0

    # The preflight reads this, so that an inventory which still lists them does not bring them back.
    - name: Record the workers as removed
      file_set:
        entries:
          - path: "{{ _hadoop_retired_file }}"
            content: "{{ ansible_facts['hadoop']['retired'] | union(_hosts) | sort | hadoop_lines }}"

    - name: Tell the other plays
      ansible.builtin.set_fact:
        operations_leaving: "{{ _hosts }}"
        operations_drained: "{{ _leaving | selectattr('name', 'in', operations_drain.drained | default([])) | map(attribute='host') }}"

    - name: Report the workers as removed
      ansible.builtin.set_stats:
        aggregate: false
        data:
          retired: "{{ operations_leaving }}"
          drained: "{{ operations_drained }}"
