---
# Mount these before the first run.
hadoop_data_disks: [/data/1, /data/2]
