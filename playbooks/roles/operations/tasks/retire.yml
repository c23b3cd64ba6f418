---
- name: Stop the worker's services
  hadoop_units:
    stop: [nodemanager, datanode]

- name: Keep them from starting at the next boot
  ansible.builtin.command:
    argv: [systemctl, disable, hadoop-nodemanager, hadoop-datanode]
  register: operations_disabled
  changed_when: operations_disabled.rc == 0
  failed_when: false  # an interrupted run may have removed them

# Blocks are deleted only where all of them are known to be elsewhere.
- name: Clear a worker that was drained
  when: inventory_hostname in hostvars[_operations_master].operations_drained
  vars:
    _stays: "{{ group_names | intersect(['master', 'gateway']) | length > 0 }}"
  block:
    - name: Remove Hadoop from the host
      ansible.builtin.include_role:
        name: hadoop
        tasks_from: destroy
      vars:
        hadoop_cluster_id: "{{ operations_node.cluster_id }}"
      when: not _stays

    - name: Inspect a host that keeps another role
      ansible.builtin.include_role:
        name: hadoop
        tasks_from: inspect
      when: _stays

    - name: Delete its blocks and working files
      file_set:
        absent: "{{ ansible_facts['hadoop']['worker_data'] }}"
      when: _stays
