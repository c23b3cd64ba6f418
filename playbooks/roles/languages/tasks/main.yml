---
# Asking dpkg first spares a complete node the seconds that apt takes to load its lists.
- name: Look for missing packages
  ansible.builtin.command:
    argv: "{{ ['dpkg-query', '--show', '--showformat=${db:Status-Status}\n'] + _languages_packages + languages_extra_packages }}"
  register: languages_found
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install the packages
  ansible.builtin.apt:
    name: "{{ _languages_packages + languages_extra_packages }}"
    install_recommends: false
    update_cache: true
    lock_timeout: 300  # a new cloud host is often busy with its own first update
  when: languages_found.rc != 0 or languages_found.stdout_lines | unique != ['installed']
