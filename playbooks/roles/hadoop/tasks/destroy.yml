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
    _data_dir: "{{ ansible_facts['hadoop']['marker']['data_dir'] }}"
  block:
    # Their data goes next, so there is nothing for the services to save.
    - name: Stop the services and open their ports
      ansible.builtin.shell: |
        set -e
        for unit in {{ _units | join(' ') }}; do
          [ ! -e "/etc/systemd/system/$unit" ] || systemctl disable --no-reload "$unit"
        done
        systemctl stop --no-block {{ _units | join(' ') }} hadoop-handout.service || true
        systemctl kill --signal=KILL {{ _units | join(' ') }} || true
        systemctl stop {{ _units | join(' ') }} || true
        systemctl reset-failed {{ _units | join(' ') }} || true
        nft delete table inet hadoop || true
      changed_when: true

    - name: Take the members out of /etc/hosts
      ansible.builtin.replace:
        path: /etc/hosts
        regexp: >-
          (?s)^{{ _hadoop_hosts_marker.format(mark='BEGIN') | regex_escape }}.*?{{
          _hadoop_hosts_marker.format(mark='END') | regex_escape }}\n|^{{ _hadoop_hosts_off | regex_escape }}
        unsafe_writes: true

    # The marker goes last, so that an interrupted run can be repeated.
    - name: Delete the data and the files
      file_set:
        absent: >-
          {{ [_data_dir] | product(_hadoop_accounts) | map('join', '/')
             + ['/etc/systemd/system'] | product(_units + ['nftables.service.d/hadoop.conf']) | map('join', '/')
             + _hadoop_owned + [_hadoop_dist_root, _hadoop_firewall_file, '/etc/sysusers.d/hadoop.conf', _hadoop_marker] }}

    - name: Make systemd forget the units
      ansible.builtin.systemd_service:
        daemon_reload: true

    - name: Report the node as removed
      ansible.builtin.set_stats:
        data:
          removed: ["{{ inventory_hostname }}"]
