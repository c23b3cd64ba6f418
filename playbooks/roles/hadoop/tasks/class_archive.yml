---
# A class-data archive holds Hadoop's classes already parsed, which halves the start of each JVM that asks for it.
# Java itself knows best whether the archive still fits the JDK and the jars.
- name: Try the class-data archive
  ansible.builtin.command:
    argv: ["{{ _hadoop_java_home }}/bin/java", "-Xshare:on", "-XX:SharedArchiveFile={{ _hadoop_class_archive }}", -cp, "{{ _hadoop_classpath }}", -version]
  register: hadoop_archive_trial
  changed_when: false
  failed_when: false
  check_mode: false

- name: Build the class-data archive
  ansible.builtin.include_tasks: dump_classes.yml
  when: ansible_play_hosts | map('extract', hostvars, ['hadoop_archive_trial', 'rc']) | select | length > 0
