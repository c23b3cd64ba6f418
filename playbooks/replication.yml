---
# The end of add_node.yml and remove_node.yml.
# The default number of copies follows the number of workers, and each DataNode applies it to what it receives.
- name: Apply the default number of copies
  hosts: hadoop_nodes:&workers
  gather_facts: false
  become: true
  tasks:
    - name: Compare the DataNode's value with its file's
      hadoop_units:
        compare: dfs.replication
      register: operations_replication

    - name: Restart the DataNodes that differ, one at a time
      hadoop_units:
        stop: [datanode]
        start: [datanode]
        wait: [datanode]
      throttle: 1
      when: operations_replication.outdated

    - name: Report which workers the user's own inventory lists
      ansible.builtin.set_stats:
        aggregate: false
        data:
          listed: "{{ mrctl_listed_workers | default(groups['workers']) }}"
