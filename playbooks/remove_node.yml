---
# Drains workers and removes Hadoop from them, or retires dead ones. Take them out of the inventory afterwards.
#   ansible-playbook -i INVENTORY remove_node.yml -e operations_nodes=HOST,HOST
- name: Drain and retire the workers
  ansible.builtin.import_playbook: drain.yml

- name: Tell the other nodes
  ansible.builtin.import_playbook: resize.yml
  vars:
    hadoop_retire: "{{ hostvars[groups['master'][0]].operations_leaving | default([]) }}"
