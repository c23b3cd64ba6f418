---
- name: Look for the classes that an earlier run recorded
  ansible.builtin.command:
    argv: [cat, "{{ _hadoop_class_list }}"]
  register: hadoop_earlier_classes
  changed_when: false
  failed_when: false
  when: _hadoop_is_master

- name: Record the classes anew
  when: hostvars[groups['master'][0]].hadoop_earlier_classes.rc != 0
  block:
    - name: Run a job that records the classes it loads
      ansible.builtin.shell:
        cmd: "{{ lookup('ansible.builtin.template', 'record_classes.sh.j2') }}"
        executable: /bin/bash
      register: hadoop_client_classes
      changed_when: true
      vars:
        ansible_become: false
      when: inventory_hostname == _hadoop_gateway

    - name: Collect the classes of the job's containers
      ansible.builtin.shell:
        cmd: find . -maxdepth 1 -type f -name '*.classlist' -exec cat {} ';' -delete
        chdir: "{{ _hadoop_data_dir }}/yarn"
      register: hadoop_container_classes
      changed_when: hadoop_container_classes.stdout | length > 0
      when: _hadoop_is_worker

- name: Join the lists  # noqa: run-once[task]
  ansible.builtin.set_fact:
    hadoop_classes: |
      {{ hostvars[groups['master'][0]].hadoop_earlier_classes.stdout }}
      {{ hostvars[_hadoop_gateway].hadoop_client_classes.stdout | default('') }}
      {{ ansible_play_hosts | map('extract', hostvars, 'hadoop_container_classes') | map(attribute='stdout', default='') | select | join(_newline) }}
      {{ _uber_classes | join(_newline) }}
  vars:
    _newline: "\n"
    # What a job adds when its tasks run inside its master.
    _uber_classes:
      - org/apache/hadoop/mapred/LocalContainerLauncher
      - org/apache/hadoop/mapred/LocalContainerLauncher$EventHandler
      - org/apache/hadoop/mapred/LocalContainerLauncher$RenamedMapOutputFile
      - org/apache/hadoop/mapreduce/task/reduce/LocalFetcher
      - org/apache/hadoop/mapreduce/v2/app/local/LocalContainerAllocator
  run_once: true

- name: Dump the classes
  ansible.builtin.shell:
    cmd: "{{ lookup('ansible.builtin.template', 'dump_classes.sh.j2') }}"
    executable: /bin/bash
    stdin: "{{ hadoop_classes }}"
  changed_when: true
  when: hadoop_archive_trial.rc != 0
