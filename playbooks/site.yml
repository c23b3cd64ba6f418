---
# From bare hosts to a running cluster. `mrctl cluster up` shows each play's name as one stage.
- name: Check before anything changes
  ansible.builtin.import_playbook: preflight.yml

- name: Put everything on the nodes
  ansible.builtin.import_playbook: install.yml

- name: Bring the services in line with it
  ansible.builtin.import_playbook: start.yml
