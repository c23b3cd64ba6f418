---
- name: Look for running jobs
  hadoop_activity:
    count_spare: "{{ operations_restarting | default(false) and operations_batch | int == 0 }}"
  register: operations_activity

- name: Check that the hosts are known
  ansible.builtin.fail:
    msg: |-
      {{ _unknown | join(', ') }} is not in the inventory
      name one of these: {{ (groups['master'] + groups['workers']) | unique | join(', ') }}
  when: _unknown | length > 0
  vars:
    _unknown: "{{ _operations_only | difference(groups['all']) | difference(groups.keys()) }}"

- name: Check that no job is running
  ansible.builtin.fail:
    msg: |-
      {{ _jobs | length }} job(s) have not ended, and may fail: {{ _jobs[:5] | join(', ') }}
      wait for them, or set operations_interrupt_jobs=true
  when: _jobs | length > 0 and not operations_interrupt_jobs | bool
  vars:
    _jobs: "{{ operations_activity.jobs }}"

- name: Plan the restart
  when: operations_restarting | default(false)
  vars:
    _hosts: "{{ query('ansible.builtin.inventory_hostnames', _operations_only | join(',')) | intersect(groups['operations_up']) }}"
  block:
    - name: Check that the workers have a master to join
      ansible.builtin.fail:
        msg: |-
          the master's services are not running
          run `mrctl cluster start`
      when: not operations_activity.master_works and inventory_hostname not in _hosts

    - name: Choose the hosts, and the size of a batch
      ansible.builtin.set_fact:
        operations_plan:
          master: "{{ inventory_hostname in _hosts }}"
          workers: "{{ _hosts | intersect(groups['workers']) | sort }}"
          batch: "{{ operations_batch | int or operations_activity.spare }}"
