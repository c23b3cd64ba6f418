---
# docs/inventory.md describes every variable.
ansible_user: ops

hadoop_users:
  - name: analyst1
    # keys: ["{{ lookup('file', inventory_dir ~ '/keys/analyst1.pub') }}"]
    quota: 2T
  - name: analyst2
    # keys: [ssh-ed25519 AAAA... analyst2@laptop]
    share: 2

languages_extra: [r, c]
languages_extra_packages: [jq]
languages_pip_packages: [numpy==2.0.2]
languages_gems: ["rexml:3.3.9"]

hadoop_log_days: 14
hadoop_hdfs_site:
  dfs.blocksize: 256m
