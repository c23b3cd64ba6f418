---
- name: Ask the host who it is
  hadoop_units:
  register: operations_node
  check_mode: false
  ignore_unreachable: true
  ignore_errors: true
  timeout: 60  # a connection that Ansible has kept open does not notice that its host has died
  vars:
    ansible_ssh_timeout: "{{ operations_connect_timeout_s if _operations_is_worker and not _operations_is_master else 30 }}"

- name: Sort the hosts
  vars:
    _failure: "{{ {} | hadoop_first_failure(operations_node) }}"
    _dead: "{{ not _operations_is_master and (operations_node.timedout is defined or _failure | hadoop_is_silence) }}"
    _found: "{{ operations_node.cluster_id | default('') }}"
    _expected: "{{ hadoop_cluster_id | default('') or hostvars[_operations_master].operations_node.cluster_id | default('') }}"
    _problem: |-
      {% if _failure and not _dead %}
      {{ _failure }}
      check that the host is on, that `ssh` logs in to it without a question, and that the login may use sudo
      {% elif _found and _expected and _found != _expected %}
      the host belongs to another cluster
      take it out of the inventory
      {% elif _operations_is_master and not _found and not operations_master_may_be_bare | default(false) %}
      Hadoop is not installed on the master
      run `mrctl cluster up`; if this host replaces a lost master, run `mrctl cluster restore`
      {% endif %}
  block:
    - name: Check the host
      ansible.builtin.fail:
        msg: "{{ _problem }}"
      when: _problem | default('', true) | trim | length > 0

    - name: Group the host
      ansible.builtin.group_by:
        key: operations_{{ 'down' if _dead else 'up' if _found or _operations_is_master else 'bare' }}
      changed_when: false

- name: Warn of dead workers
  ansible.builtin.debug:
    msg: going on without {{ _operations_absent | join(', ') }}, which did not answer
  when: _operations_is_master and _operations_absent | length > 0
