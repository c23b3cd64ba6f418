"""A NameNode starts in safe mode, and stays there for good if some blocks have no copy on a running worker."""

import json

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import call, namenode_info, wait_for
from ansible.module_utils.hadoop_site import web_address
from ansible.module_utils.hdfs_blocks import Files, blocks

DOCUMENTATION = """
module: hdfs_writable
short_description: Wait until HDFS takes writes
description: With `expect_missing`, it returns the number of files that cannot be read, and examples.
author: mrctl
options:
  datanodes: {description: The names of the workers that run., type: list, elements: str, required: true}
  expect_missing: {description: End safe mode once these workers have reported., type: bool, default: false}
  timeout_s: {description: How long to wait., type: int, default: 600}
"""

LEAVE = "hdfs dfsadmin -safemode leave"


def find_problem(module, namenode):
    info = namenode_info(namenode)
    live = {name.rpartition(":")[0] for name in json.loads(info["LiveNodes"])}
    if missing := set(module.params["datanodes"]) - live:
        return f"the datanode on {', '.join(sorted(missing))} has not joined\nsee `mrctl cluster logs datanode`"
    reason = " ".join(info["Safemode"].split())
    problem = reason and f"HDFS takes no writes: {reason}\nsee `mrctl cluster doctor`"
    if "turned on manually" in reason or "Resources are low" in reason or "in future" in reason:
        module.fail_json(msg=problem)
    state = call(namenode, "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystem")["beans"][0]
    if state["NumStaleStorages"]:  # a disk whose blocks are yet to be listed
        return problem
    if "needs additional" in reason and "needs additional" in namenode_info(namenode)["Safemode"]:
        if not module.params["expect_missing"]:
            module.fail_json(msg=problem)
        module.run_command(["runuser", "--user=hdfs", "--", *f"/usr/local/bin/{LEAVE}".split()], check_rc=True, cwd="/")
        return None
    return problem


def main():
    module = AnsibleModule(
        argument_spec={
            "datanodes": {"type": "list", "elements": "str", "required": True},
            "expect_missing": {"type": "bool", "default": False},
            "timeout_s": {"type": "int", "default": 600},
        }
    )
    namenode, broken = web_address("namenode"), Files()
    wait_for(module, "hadoop-namenode", lambda: find_problem(module, namenode))
    for block in blocks(namenode) if module.params["expect_missing"] else ():
        if not block.copies and not block.is_open:
            broken.add(block)
    module.exit_json(changed=False, broken=broken.count, examples=broken.examples)


if __name__ == "__main__":
    main()
