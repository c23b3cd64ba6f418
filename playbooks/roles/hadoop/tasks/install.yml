---
- name: Take the archive's checksum  # noqa: run-once[task]
  ansible.builtin.stat:
    path: "{{ hadoop_archive }}"
    checksum_algorithm: sha256
    follow: true
  register: hadoop_archive_file
  failed_when: not hadoop_archive_file.stat.exists
  when: hadoop_archive_sha256 | length == 0
  delegate_to: localhost
  vars:
    ansible_become: false
  run_once: true

- name: Find the nodes that lack this distribution  # noqa: run-once[task]
  ansible.builtin.set_fact:
    hadoop_sha256: "{{ _sha256 }}"
    hadoop_lacking: >-
      {{ ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['ansible_facts', 'hadoop', 'distributions']))
         | rejectattr('1', 'contains', _sha256[:16]) | map('first') }}
  vars:
    _sha256: "{{ hadoop_archive_sha256 or hadoop_archive_file.stat.checksum }}"
  run_once: true

- name: Bring the distribution to the nodes
  ansible.builtin.include_tasks: distribute.yml
  when: hadoop_lacking | length > 0
