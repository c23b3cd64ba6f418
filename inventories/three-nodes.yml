---
# One master and two workers. Put in your own hosts, then run:
#   mrctl cluster up -i inventories/three-nodes.yml
# Each host needs Python 3, and a login that takes your SSH key and may use sudo.
all:
  vars:
    ansible_user: ops
    # ansible_ssh_private_key_file: ~/.ssh/cluster
    # ansible_ssh_common_args: -J bastion.example.org

    # Memory is sized from each host's own. docs/inventory.md lists all variables.
    # hadoop_data_dir: /srv/hadoop
    # hadoop_hdfs_site:
    #   dfs.blocksize: 256m

master:
  hosts:
    node1: {ansible_host: 192.0.2.11}

workers:
  hosts:
    node2: {ansible_host: 192.0.2.12}
    node3: {ansible_host: 192.0.2.13}
