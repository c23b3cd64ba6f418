---
# meta/argument_specs.yml describes each of these.
operations_connect_timeout_s: 5
operations_interrupt_jobs: false
operations_only: [all]
operations_batch: "{{ hadoop_restart_batch | default(0) }}"
operations_nodes: []
operations_fewer_copies: false
operations_lose_data: false
operations_job_wait_s: 3600
operations_discard_newer: false
