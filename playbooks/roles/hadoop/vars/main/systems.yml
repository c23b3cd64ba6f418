---
_hadoop_systems: Debian 12 or 13, Ubuntu 22.04 or 24.04, or RHEL 9 or a rebuild of it
_hadoop_system_is_supported: >-
  {{ ansible_facts['service_mgr'] == 'systemd' and (
     [ansible_facts['distribution'], ansible_facts['distribution_major_version']] in [['Debian', '12'], ['Debian', '13']]
     or [ansible_facts['distribution'], ansible_facts['distribution_version']] in [['Ubuntu', '22.04'], ['Ubuntu', '24.04']]
     or [ansible_facts['os_family'], ansible_facts['distribution_major_version']] == ['RedHat', '9']) }}
# The free space that a new node needs, in MB.
_hadoop_room_mb: "{{ dict(([_hadoop_data_dir] + _hadoop_disks) | product([1024]), **{'/usr': 1024, _hadoop_dist_root: 512}) }}"
