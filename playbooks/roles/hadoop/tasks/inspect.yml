---
- name: Look at what is on the node
  hadoop_facts:
    marker: "{{ _hadoop_marker }}"
    owned: "{{ _hadoop_owned + [hadoop_data_dir] | product(_hadoop_accounts) | map('join', '/') }}"
    dist_root: "{{ _hadoop_dist_root }}"
    name_dir: "{{ _hadoop_name_dir }}"
    other_state_dirs: ["{{ _hadoop_block_dir }}", "{{ _hadoop_checkpoint_dir }}"]
