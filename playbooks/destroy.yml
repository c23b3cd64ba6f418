---
# Removes Hadoop and all data in HDFS. Java and the languages stay.
#   ansible-playbook -i INVENTORY destroy.yml -e hadoop_cluster_id=ID
# The ID is in /etc/hadoop/node.json on each node. Hosts that carry no such file are left alone.
- name: Remove Hadoop and its data
  hosts: master:workers:gateway
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: See whether the host answers
      ansible.builtin.ping:
      register: hadoop_pinged
      ignore_unreachable: true  # a host that is not left out below fails at the next task
      ignore_errors: true  # without it, any_errors_fatal ends the run even so

    - name: Leave out a worker that is off
      when: >-
        hadoop_pinged | hadoop_first_failure({}) | hadoop_is_silence
        and inventory_hostname not in groups['master'] + groups['gateway'] | default([])
      block:
        - name: Warn of a worker that is left out
          ansible.builtin.debug:
            msg: "{{ inventory_hostname }} keeps its Hadoop files and blocks ({{ hadoop_pinged | hadoop_first_failure({}) }})"

        - name: End the play for that worker
          ansible.builtin.meta: end_host

    - name: Remove the node
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: destroy
