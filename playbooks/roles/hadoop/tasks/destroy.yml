---
- name: Inspect the node
  ansible.builtin.import_tasks: inspect.yml

- name: Check that the node belongs to this cluster
  ansible.builtin.assert:
    that: ansible_facts['hadoop']['marker']['cluster_id'] | default(hadoop_cluster_id) == hadoop_cluster_id
    quiet: true
    fail_msg: |-
      the host belongs to another cluster, so nothing was removed
      list only the hosts of the cluster to destroy in the inventory

- name: Remove the node
  when: ansible_facts['hadoop']['marker'] | length > 0
  vars:
    _units: "{{ _hadoop_services | map('regex_replace', '^(.+)$', 'hadoop-\\1.service') }}"
    _other_units: [nftables.service.d/hadoop.conf, multi-user.target.wants/mrctl-hosts.service, mrctl-hosts.service]
  block:
    # Their data goes next, so there is nothing for the services to save.
    - name: Stop the services
      ansible.builtin.shell: |
        set -e
        for unit in {{ _units | join(' ') }}; do
          [ ! -e "/etc/systemd/system/$unit" ] || systemctl disable --no-reload "$unit"
        done
        systemctl stop --no-block {{ _units | join(' ') }} hadoop-handout.service || true
        systemctl kill --signal=KILL {{ _units | join(' ') }} || true
        systemctl stop {{ _units | join(' ') }} || true
        systemctl reset-failed {{ _units | join(' ') }} || true
      changed_when: true

    - name: Remove the firewall rules
      firewall_rules:
        file: "{{ _hadoop_firewall_file }}"

    - name: Take the members out of /etc/hosts
      ansible.builtin.command:
        argv: [python3, "-"]
        stdin: "{{ lookup('ansible.builtin.file', 'hadoop_hosts.py') }}"
      changed_when: true

    - name: Close the users' logins
      logins:
        users: []
        record: "{{ _hadoop_logins_file }}"
      when: ansible_facts['hadoop']['has_logins']

    # The marker goes last, so that an interrupted run can be repeated.
    - name: Delete the data and the files
      file_set:
        absent: >-
          {{ ansible_facts['hadoop']['data']
             + ['/etc/systemd/system'] | product(_units + _other_units) | map('join', '/')
             + _hadoop_owned
             + [_hadoop_dist_root, _hadoop_settings_dir, _hadoop_firewall_file, _hadoop_hosts_block, _hadoop_hosts_script,
                _hadoop_racks_script, _hadoop_retired_file, _hadoop_roster, _hadoop_needrestart_file,
                '/etc/sysusers.d/hadoop.conf', _hadoop_marker] }}

    - name: Make systemd forget the units
      ansible.builtin.systemd_service:
        daemon_reload: true

    - name: Report the node as removed
      ansible.builtin.set_stats:
        data:
          removed: ["{{ inventory_hostname }}"]
