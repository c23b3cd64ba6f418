"""A NameNode starts in safe mode, and stays there for good if some blocks are on no running worker."""

import re
import time

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import live_datanodes, namenode_info, wait_for, webhdfs
from ansible.module_utils.hadoop_site import admin, web_address
from ansible.module_utils.hdfs_blocks import Files, blocks

DOCUMENTATION = """
module: hdfs_writable
short_description: Wait until HDFS takes writes
description: With `expect_missing`, it returns the number of files that cannot be read, and examples.
author: mrctl
options:
  datanodes: {description: The names of the workers that run., type: list, elements: str, required: true}
  expect_missing: {description: End safe mode once these workers have reported., type: bool, default: false}
  tidy: {description: Delete such files if they are job leftovers or trash., type: bool, default: false}
  timeout_s: {description: How long to wait., type: int, default: 600}
"""

LACKING = re.compile(r"reported blocks (\d+) needs additional")
LEFTOVER = re.compile(r"/tmp/hadoop-yarn/staging/|/tmp/logs/|/user/[^/]+/\.Trash/")
LASTING = ("turned on manually", "Resources are low", "in future")


def find_problem(module, namenode, first_seen):
    info = namenode_info(namenode)
    if missing := set(module.params["datanodes"]) - set(live_datanodes(info).values()):
        return (
            f"the datanode on {', '.join(sorted(missing))} has not joined\nsee `mrctl cluster logs datanode`"
        )
    reason = " ".join(info["Safemode"].split())
    problem = reason and f"HDFS takes no writes: {reason}\nsee `mrctl cluster doctor`"
    if any(cause in reason for cause in LASTING):
        module.fail_json(msg=problem)
    if lacking := LACKING.search(reason):
        # A DataNode lists its blocks within a few seconds of joining.
        quiet_s = time.monotonic() - first_seen.setdefault(lacking[1], time.monotonic())
        if module.params["expect_missing"] and quiet_s > 8:
            admin(module, "hdfs", "dfsadmin", "-safemode", "leave")
        elif quiet_s > 60:
            module.fail_json(msg=problem)
    return problem


def main():
    module = AnsibleModule(
        argument_spec={
            "datanodes": {"type": "list", "elements": "str", "required": True},
            "expect_missing": {"type": "bool", "default": False},
            "tidy": {"type": "bool", "default": False},
            "timeout_s": {"type": "int", "default": 600},
        }
    )
    namenode, broken, first_seen = web_address("namenode"), Files(), {}
    wait_for(module, "hadoop-namenode", lambda: find_problem(module, namenode, first_seen))
    leftovers = set()
    for block in blocks(namenode) if module.params["expect_missing"] else ():
        if block.copies or block.is_open:
            continue
        if module.params["tidy"] and LEFTOVER.match(block.path):
            leftovers.add(block.path)
        else:
            broken.add(block)
    for path in leftovers:
        webhdfs(namenode, "DELETE", path, op="DELETE")
    module.exit_json(changed=bool(leftovers), broken=broken.count, examples=broken.examples)


if __name__ == "__main__":
    main()
