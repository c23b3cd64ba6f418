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
    - name: Remove the node
      ansible.builtin.import_role:
        name: hadoop
        tasks_from: destroy
