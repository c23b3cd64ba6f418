---
- name: Make R available
  when: "'R-core' in languages_missing.system"
  block:
    - name: Look for R in the host's repositories
      ansible.builtin.dnf:
        list: R-core
      register: languages_r

    - name: Check that R can be installed
      ansible.builtin.fail:
        msg: |-
          no repository of the host has R
          enable CodeReady Builder and EPEL there, or take r out of languages_extra
      when: languages_r.results | length == 0 and not _languages_is_rebuild

    - name: Add the repository EPEL
      ansible.builtin.dnf:
        name: epel-release
        install_weak_deps: false
        lock_timeout: 300
      when: languages_r.results | length == 0

- name: Install the packages
  ansible.builtin.dnf:
    name: "{{ languages_missing.system }}"
    enablerepo: "{{ ['crb'] if 'R-core' in languages_missing.system and _languages_is_rebuild else [] }}"
    install_weak_deps: false
    lock_timeout: 300
