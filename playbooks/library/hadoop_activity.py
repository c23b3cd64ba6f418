"""What a stop or a restart would disturb."""

import http.client

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import call
from ansible.module_utils.hadoop_site import web_address
from ansible.module_utils.hdfs_blocks import blocks, working_datanodes

DOCUMENTATION = """
module: hadoop_activity
short_description: List the jobs that have not ended, and count the DataNodes that HDFS can spare
description: Changes nothing. A service that is down has nothing to disturb.
author: mrctl
options:
  count_spare: {description: Look at every block to find `spare`., type: bool, default: false}
"""

DOWN = (OSError, http.client.HTTPException, ValueError, LookupError)


def jobs():
    path = "/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING&user.name=yarn"
    try:
        apps = (call(web_address("resourcemanager"), path)["apps"] or {}).get("app", [])
    except DOWN:
        return None
    return [" ".join(f"{app['name']} ({app['user']})".split()) for app in apps]


def spare(count):
    """How many may be down at once, and leave a copy of each block that has more than one."""
    namenode = web_address("namenode")
    try:
        working = working_datanodes(namenode).keys()
        counts = {len(working & block.copies.keys()) for block in (blocks(namenode) if count else ())}
    except DOWN:
        return None
    return min(counts - {0, 1}, default=2) - 1


def main():
    module = AnsibleModule(
        argument_spec={"count_spare": {"type": "bool", "default": False}}, supports_check_mode=True
    )
    running, batch = jobs(), spare(module.params["count_spare"])
    module.exit_json(
        changed=False, jobs=running or [], spare=batch or 1, master_works=None not in (running, batch)
    )


if __name__ == "__main__":
    main()
