---
- name: Install the system's packages with apt
  when: languages_missing.system | length > 0 and _languages_system.manager == 'dpkg'
  block:
    - name: Finish what an interrupted installation has left
      ansible.builtin.shell: '[ -z "$(ls /var/lib/dpkg/updates)" ] || dpkg --configure --pending'
      environment:
        DEBIAN_FRONTEND: noninteractive
      register: languages_configured
      changed_when: languages_configured.stdout | length > 0
      failed_when: false  # the lock may be another's; apt waits for it, and reports what remains

    - name: Install the packages
      ansible.builtin.apt:
        name: "{{ languages_missing.system }}"
        install_recommends: false
        update_cache: true
        lock_timeout: 300  # a new cloud host is often busy with its own first update
      environment:
        NEEDRESTART_SUSPEND: "1"  # on Ubuntu it would restart the host's other services

- name: Install the system's packages with dnf
  ansible.builtin.import_tasks: dnf.yml
  when: languages_missing.system | length > 0 and _languages_system.manager == 'rpm'

# They go to /usr/local, where `python3` finds them and the system's own files are not touched.
- name: Install the Python packages
  ansible.builtin.pip:
    name: "{{ languages_missing.pip }}"
    executable: pip3
    extra_args: "{{ '--index-url=' ~ languages_pip_index | quote if languages_pip_index else omit }}"
    umask: "0022"
  environment:
    PIP_BREAK_SYSTEM_PACKAGES: "1"
  when: languages_missing.pip | length > 0

- name: Install the gems
  ansible.builtin.shell:
    cmd: >-
      umask 022 && gem install --no-document --conservative
      {{ '--clear-sources --source ' ~ languages_gem_source | quote if languages_gem_source else '' }}
      {{ languages_missing.gems | map('quote') | join(' ') }}
    chdir: /
  changed_when: true
  when: languages_missing.gems | length > 0
