---
# Restarts the master's services, and then the workers in batches. `-e operations_only=workers` spares the master.
- name: Find the hosts that answer
  ansible.builtin.import_playbook: reach.yml

- name: Check for running jobs
  hosts: master
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    operations_restarting: true
  tasks:
    - name: Look for jobs
      ansible.builtin.import_role:
        name: operations
        tasks_from: check_jobs

- name: Restart the master
  hosts: "{{ 'operations_up' if _plan.master else '!all' }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars: &plan
    _plan: "{{ hostvars[groups['master'][0]].operations_plan | default({'master': false, 'workers': [], 'batch': 1}) }}"
  tasks:
    - name: Restart its services
      ansible.builtin.import_role:
        name: operations
        tasks_from: restart_master

- name: Restart the workers in batches
  hosts: "{{ _plan.workers or '!all' }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  serial: "{{ _plan.batch }}"
  vars: *plan
  tasks:
    - name: Restart their services
      ansible.builtin.import_role:
        name: operations
        tasks_from: restart_worker
