---
argument_specs:
  reach:
    short_description: Put the hosts that answer into the group `operations_up`, and dead workers into `operations_down`
    options:
      operations_connect_timeout_s:
        description: A worker whose SSH server has not answered by then counts as dead.
        type: int
      hadoop_cluster_id:
        description: If set, the hosts must belong to the cluster with this ID.
        type: str

  check_jobs:
    short_description: Refuse to disturb running jobs, and plan a restart
    options:
      operations_interrupt_jobs:
        description: Go on although jobs are running.
        type: bool
      operations_only:
        description: The hosts or groups to restart.
        type: list
        elements: str
      operations_batch:
        description: How many workers restart at once. With 0, as many as leave a copy of each block.
        type: int

  admit:
    short_description: Let workers join that were removed earlier
    options:
      operations_nodes: &nodes
        description: The workers, by their names in the inventory.
        type: list
        elements: str
        required: true

  drain:
    short_description: Move the blocks and the work off some workers
    options:
      operations_nodes: *nodes
      operations_fewer_copies:
        description: Go on although files ask for more copies than there will be workers.
        type: bool
      operations_lose_data:
        description: Go on although a dead worker has the only copy of some blocks.
        type: bool
      operations_job_wait_s:
        description: How long the jobs on these workers may take to end.
        type: int

  backup:
    short_description: Save the NameNode's metadata on the controller
    options:
      operations_backup_file: &file
        description: The backup, on the controller.
        type: path
        required: true

  verify:
    short_description: Check a backup before it is restored
    options:
      operations_backup_file: *file

  survey:
    short_description: Refuse a restore that would lose anything
    options:
      operations_discard_newer:
        description: Give up the files that were written after the backup.
        type: bool
