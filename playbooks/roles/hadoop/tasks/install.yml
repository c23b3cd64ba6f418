---
- name: Take the archive's checksum  # noqa: run-once[task]
  ansible.builtin.stat:
    path: "{{ hadoop_archive }}"
    checksum_algorithm: sha256
    follow: true
  register: hadoop_archive_file
  when: hadoop_archive | length > 0 and hadoop_archive_sha256 | length == 0
  delegate_to: localhost
  vars:
    ansible_become: false
  run_once: true

- name: Find the nodes that lack this distribution  # noqa: run-once[task]
  ansible.builtin.set_fact:
    hadoop_sha256: "{{ _sha256 or 'to-be-downloaded' }}"
    hadoop_lacking: >-
      {{ ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['ansible_facts', 'hadoop', 'distributions']))
         | rejectattr('1', 'contains', _sha256[:16]) | map('first') }}
  vars:
    _sha256: >-
      {{ hadoop_archive_sha256 or hadoop_archive_file.stat.checksum | default('') if hadoop_archive
         else hostvars[groups['master'][0]].ansible_facts['hadoop']['sha256'] }}
  run_once: true

- name: Bring the distribution to the nodes
  ansible.builtin.include_tasks: distribute.yml
  when: hadoop_lacking | length > 0 and not ansible_check_mode

- name: Install Hadoop
  ansible.builtin.debug:
    msg: The distribution would be unpacked into {{ _hadoop_dist }}.
  changed_when: true
  when: ansible_check_mode and inventory_hostname in hadoop_lacking

- name: Report the streaming jar
  ansible.builtin.set_stats:
    aggregate: false
    data:
      streaming_jar: "{{ _hadoop_home }}/{{ ansible_facts['hadoop']['distributions'][hadoop_sha256[:16]] | default(hadoop_unpacked.streaming_jar) }}"
  when: inventory_hostname == _hadoop_gateway and not ansible_check_mode
