---
- name: Write the folders, launchers, settings and units
  file_set:
    entries: "{{ lookup('ansible.builtin.template', 'files.yml.j2') | from_yaml }}"
  register: hadoop_configured
