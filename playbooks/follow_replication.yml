---
# The end of add_node.yml and remove_node.yml. From three workers on, the default stays at three.
- name: Apply the default number of copies
  hosts: "{{ 'hadoop_nodes:&workers' if hostvars[groups['master'][0]].hadoop_cluster.workers | default(0) - (operations_nodes | default([]) | length) <= 3 else '!all' }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  serial: 1
  tasks:
    - name: Restart a DataNode that has another
      ansible.builtin.import_role:
        name: operations
        tasks_from: follow_replication
