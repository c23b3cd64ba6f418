---
- name: Restart the services whose settings have changed
  fresh_services:
    services: "{{ _hadoop_units | selectattr('group', '==', 'workers') }}"
    changing: "{{ hadoop_configured.paths }}"

- name: Wait until the worker is back
  hadoop_units:
    wait: [datanode, nodemanager]
    timeout_s: 300
  when: not ansible_check_mode
