---
# The marker comes first: it tells a later run, and `destroy`, that what follows is ours.
- name: Mark the node and list the members
  file_set:
    entries:
      - path: "{{ _hadoop_marker }}"
        content: "{{ _marker | to_nice_json }}\n"
      - path: "{{ _hadoop_roster }}"
        content: "{{ hadoop_cluster.roster_text }}"
      - path: /etc/sysusers.d/hadoop.conf
        content: "{{ lookup('ansible.builtin.template', 'sysusers.conf.j2') }}"
      - path: "{{ _hadoop_hosts_block }}"
        content: "127.0.0.1 localhost\n{{ hadoop_cluster.hosts_text }}{{ _own_line if _needs_own_line else '' }}"
      - path: "{{ _hadoop_hosts_script }}"
        content: "{{ lookup('ansible.builtin.file', 'hadoop_hosts.py', rstrip=false) }}"
        mode: "0755"
      - path: /etc/systemd/system/mrctl-hosts.service
        content: "{{ lookup('ansible.builtin.template', 'hosts.service.j2') }}"
      - path: /etc/systemd/system/multi-user.target.wants/mrctl-hosts.service
        link: /etc/systemd/system/mrctl-hosts.service
  register: hadoop_marked
  vars:
    _marker:
      cluster_id: "{{ hadoop_cluster.id }}"
      data_dir: "{{ _hadoop_data_dir }}"
      mounts: "{{ ansible_facts['hadoop']['mounts'] }}"
      named: "{{ ansible_facts['hadoop']['named'] }}"
    # Java needs the host's own name to resolve.
    _own_line: "{{ hadoop_node.address }} {{ hadoop_survey.nodename }}\n"
    _needs_own_line: "{{ hadoop_survey.nodename != 'localhost' and ' ' ~ hadoop_survey.nodename ~ '\n' not in hadoop_cluster.hosts_text }}"

- name: Create the service accounts
  ansible.builtin.command:
    argv: [systemd-sysusers, /etc/sysusers.d/hadoop.conf]
  changed_when: true
  when: _hadoop_accounts is not subset(ansible_facts['hadoop']['group_members'])

- name: Put the members into /etc/hosts
  ansible.builtin.command:
    argv: ["{{ _hadoop_hosts_script }}", "{{ _hadoop_hosts_block }}"]
  register: hadoop_hosts_written
  changed_when: hadoop_hosts_written.stdout == 'changed'
  when: not ansible_check_mode

- name: Change the members in /etc/hosts
  ansible.builtin.debug:
    msg: It would begin with the lines of {{ _hadoop_hosts_block }}.
  changed_when: true
  when: ansible_check_mode and _hadoop_hosts_block in hadoop_marked.paths

- name: Close the ports to all but the members
  ansible.builtin.import_role:
    name: firewall
    rolespec_validate: false  # none of these is the user's
  vars:
    firewall_file: "{{ _hadoop_firewall_file }}"
    firewall_members: "{{ hadoop_cluster.addresses }}"
    firewall_ports: "{{ _hadoop_ports_here }}"
    firewall_accounts: "{{ _hadoop_accounts }}"
    # A job's master believes whoever calls from the ResourceManager's host, and so would believe a tunnel or a browser there.
    firewall_reserved_ports: "{{ {_hadoop_am_web_ports: 'yarn'} if _hadoop_is_master else {} }}"
  when: _hadoop_groups | length > 0
