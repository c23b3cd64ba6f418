---
- name: Survey the host
  ansible.builtin.import_tasks: survey.yml

# Once for all hosts, so that the work does not grow with the square of their number.
- name: Describe the cluster  # noqa: run-once[task]
  ansible.builtin.set_fact:
    hadoop_cluster: >-
      {{ ansible_play_hosts | map('extract', hostvars, 'hadoop_survey') | hadoop_describe_cluster(
           groups, hadoop_cluster_id, joining=hadoop_joining, retire=hadoop_retire, restoring=hadoop_restoring | bool) }}
  run_once: true

- name: Take the node's own part of it
  ansible.builtin.set_fact:
    hadoop_node: "{{ hadoop_cluster.nodes[inventory_hostname] }}"
  when: inventory_hostname in hadoop_cluster.nodes

# For each problem, one line says what is wrong and the next what to do.
- name: Check the node
  ansible.builtin.fail:
    msg: "{{ _problems }}"
  when: _problems | length > 0
  vars:
    _problems: "{{ lookup('ansible.builtin.template', 'problems.txt.j2') | default('', true) | trim | regex_replace('\\n+', '\\n') }}"

- name: Gather the nodes that take part
  ansible.builtin.group_by:
    key: hadoop_nodes
  changed_when: false
  when: hadoop_node is defined

- name: Warn of a worker that is left out
  ansible.builtin.debug:
    msg: >-
      {{ inventory_hostname }} is left as it is ({{ hadoop_cluster.absent[inventory_hostname] }});
      run this again when it is back, or retire it with `mrctl cluster remove-node {{ inventory_hostname }}`
  when: inventory_hostname in hadoop_cluster.absent

- name: Report how to reach the cluster
  ansible.builtin.set_stats:
    aggregate: false
    data:
      cluster:
        cluster_id: "{{ hadoop_cluster.id }}"
        user: "{{ hadoop_cluster.user }}"
        workers: "{{ hadoop_cluster.worker_names }}"
        namenode_http: "{{ _hadoop_namenode_http }}"
        resourcemanager_http: "{{ _hadoop_resourcemanager_http }}"
        history_http: "{{ _hadoop_history_http }}"
        hadoop_command: /usr/local/bin/hadoop
        hadoop_conf_dir: "{{ _hadoop_conf_dir }}"
      members: "{{ hadoop_cluster.members }}"
      absent: "{{ hadoop_cluster.absent }}"
      quick_jvm_options: "{{ _hadoop_quick_jvm }} -XX:SharedArchiveFile={{ _hadoop_class_archive }} -cp {{ _hadoop_classpath }}:$CLASSPATH"
  when: inventory_hostname == _hadoop_gateway
