---
# The marker comes first: it tells a later run, and `destroy`, that what follows is ours.
- name: Mark the node and declare the service accounts
  file_set:
    entries:
      - path: "{{ _hadoop_marker }}"
        content: "{{ {'cluster_id': hadoop_cluster.id, 'data_dir': hadoop_data_dir} | to_nice_json }}\n"
      - path: /etc/sysusers.d/hadoop.conf
        content: "{{ lookup('ansible.builtin.template', 'sysusers.conf.j2') }}"

- name: Create the service accounts
  ansible.builtin.command:
    argv: [systemd-sysusers, /etc/sysusers.d/hadoop.conf]
  changed_when: true
  when: _hadoop_accounts is not subset(ansible_facts['hadoop']['group_members'])

- name: List the members in /etc/hosts
  ansible.builtin.blockinfile:
    path: /etc/hosts
    marker: "{{ _hadoop_hosts_marker }}"
    insertbefore: BOF
    unsafe_writes: true  # in a container the file is a mount point
    block: |
      127.0.0.1 localhost
      {% for address, name in hadoop_cluster.addresses | zip(hadoop_cluster.names) %}
      {{ address }} {{ name }}{{ ' ' ~ _alias if name == hadoop_node.name and _alias not in hadoop_cluster.names + ['localhost'] else '' }}
      {% endfor %}
  vars:
    _alias: "{{ ansible_facts['nodename'] | lower }}"  # Java needs the host's own name to resolve

# A service listens on the address of its name, and Debian gives that name to 127.0.1.1.
- name: Keep the node's name off the loopback addresses
  ansible.builtin.replace:
    path: /etc/hosts
    regexp: '(?i)^(?=(127\.|::1)[^#\n]*[ \t]{{ hadoop_node.name | regex_escape }}(\s|$))'
    replace: "{{ _hadoop_hosts_off }}"
    unsafe_writes: true
  when: hadoop_node.name in ansible_facts['hadoop']['loopback_names']

- name: Close the ports to all but the members
  ansible.builtin.import_role:
    name: firewall
  vars:
    firewall_file: "{{ _hadoop_firewall_file }}"
    firewall_members: "{{ hadoop_cluster.addresses }}"
    firewall_ports: "{{ _hadoop_ports | dict2items | selectattr('key', 'in', group_names) | map(attribute='value') | flatten }}"
    firewall_accounts: "{{ _hadoop_accounts }}"
  when: _hadoop_is_master or _hadoop_is_worker
