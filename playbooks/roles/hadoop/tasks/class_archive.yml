---
# A class-data archive holds Hadoop's classes already parsed, which halves the start of each JVM that asks for it.
# Java itself knows best whether the archive still fits the JDK and the jars.
- name: Find the nodes that need a new class-data archive
  ansible.builtin.command:
    argv: ["{{ _hadoop_java_home }}/bin/java", "-Xshare:on", "-XX:SharedArchiveFile={{ _hadoop_class_archive }}", -cp, "{{ _hadoop_classpath }}", -version]
  register: hadoop_archive_trial
  changed_when: ansible_check_mode and hadoop_archive_trial.rc != 0
  failed_when: false
  check_mode: false

- name: Gather those nodes
  ansible.builtin.group_by:
    key: hadoop_without_classes
  changed_when: false
  when: hadoop_archive_trial.rc != 0

- name: Build the class-data archive
  ansible.builtin.include_tasks: dump_classes.yml
  when: groups['hadoop_without_classes'] is defined and not ansible_check_mode
