---
- name: Save the metadata
  block:
    - name: Make a private folder beside the backup
      ansible.builtin.tempfile:
        state: directory
        path: "{{ _operations_backup | dirname }}"
        prefix: .mrctl-backup-
      register: operations_near
      changed_when: false
      delegate_to: localhost
      vars:
        ansible_become: false

    # It belongs to the login, since under sudo `fetch` would hold the whole file in memory.
    - name: Make a private folder on the master
      ansible.builtin.tempfile:
        state: directory
        path: /var/tmp
        prefix: mrctl-backup-
      register: operations_far
      changed_when: false
      vars:
        ansible_become: false

    - name: Check and pack the metadata
      namenode_backup:
        folder: "{{ operations_far.path }}"
      register: operations_packed

    - name: Fetch it
      ansible.builtin.fetch:
        src: "{{ operations_packed.path }}"
        dest: "{{ operations_near.path }}/backup"
        flat: true
      changed_when: false
      vars:
        ansible_become: false

    - name: Check the copy, and keep it
      backup_file:
        path: "{{ operations_near.path }}/backup"
        keep_as: "{{ _operations_backup }}"
      register: operations_kept
      delegate_to: localhost
      vars:
        ansible_become: false

    - name: Report the backup
      ansible.builtin.set_stats:
        aggregate: false
        data:
          backup: "{{ operations_kept.manifest }}"

  always:
    - name: Remove the private folders
      ansible.builtin.file:
        path: "{{ item.path }}"
        state: absent
      changed_when: false
      delegate_to: "{{ item.host }}"
      loop:
        - {host: localhost, path: "{{ operations_near.path | default('') }}"}
        - {host: "{{ inventory_hostname }}", path: "{{ operations_far.path | default('') }}"}
      when: item.path | length > 0
      vars:
        ansible_become: false
