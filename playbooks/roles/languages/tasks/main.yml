---
- name: Find the packages to install
  missing_packages:
    manager: "{{ _languages_system.manager }}"
    system: "{{ _languages_packages }}"
    pip: "{{ languages_pip_packages }}"
    gems: "{{ languages_gems }}"
  register: languages_missing

# In check mode the task above reports them. The installers could not, on a host that lacks even them.
- name: Install what is missing
  ansible.builtin.include_tasks: install.yml
  when: not ansible_check_mode and (languages_missing.system + languages_missing.pip + languages_missing.gems) | length > 0
