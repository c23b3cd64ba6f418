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
    _foreign: "{{ _found not in ['', _expected] and _expected != '' }}"
    # A worker that was reinstalled, or whose disk has broken, is as lost as one that is off.
    _dead: "{{ not _operations_is_master and (_failure != '' or (_foreign and inventory_hostname in _operations_nodes)) }}"
    _found: "{{ operations_node.cluster_id | default('') }}"
    _expected: "{{ hadoop_cluster_id | default('') or hostvars[_operations_master].operations_node.cluster_id | default('') }}"
    _problem: |-
      {% if _failure and not _dead %}
      {{ _failure }}
      check that the host is on, that `ssh` logs in to it without a question, and that the login may use sudo
      {% elif _foreign and not _dead %}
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

    - name: Warn of a dead worker
      ansible.builtin.debug:
        msg: going on without {{ inventory_hostname }} ({{ _failure or 'it belongs to another cluster' }})
      when: _dead
