"""Moves the blocks and the work off some workers.

Hadoop's own verdict, "decommissioned", never comes if a file asks for more copies than there are workers
left, and it counts copies on a worker that has only just died. So each block is judged here.
"""

import time
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import namenode_info, nodemanagers
from ansible.module_utils.hadoop_site import admin, settings, web_address
from ansible.module_utils.hdfs_blocks import Files, answering, blocks, working_datanodes

DOCUMENTATION = """
module: hadoop_drain
short_description: Wait until HDFS and YARN can do without some workers
description: It runs on the master, and returns as `drained` those whose blocks are now all elsewhere.
author: mrctl
options:
  leaving: {description: The names of the workers that go., type: list, elements: str, required: true}
  staying: {description: The names of the others., type: list, elements: str, required: true}
  fewer_copies: {description: Go on if files ask for more copies than can stay., type: bool, default: false}
  lose_data: {description: Go on if a dead worker takes blocks with it., type: bool, default: false}
  job_wait_s: {description: How long the jobs on these workers may take to end., type: int, default: 3600}
  stall_s: {description: Give up if no block has been copied for this long., type: int, default: 900}
"""

JOB_FILES = "/tmp/hadoop-yarn/staging/"


def refusal(params, namenode, working):
    leaving, left = set(params["leaving"]), len(params["staying"])
    dead = leaving - set(working.values())
    if not set(working.values()) - leaving:
        return "no other worker's DataNode is running\nrun `mrctl cluster start`, or add a worker first"
    if namenode_info(namenode)["Safemode"]:
        return "HDFS is in safe mode, and copies no blocks\nsee `mrctl cluster doctor`"
    lost, thinner = Files(), Files()
    for block in blocks(namenode):
        if dead and not block.is_open and not working.keys() & block.copies.keys():
            lost.add(block)
        if block.replication > left and not block.path.startswith(JOB_FILES):
            thinner.add(block)
    if lost.count and not params["lose_data"]:
        return (
            f"without {', '.join(sorted(dead))}, no running worker has all blocks of {lost}\n"
            "bring it back and run `mrctl cluster start`; to give them up, set operations_lose_data=true"
        )
    if thinner.count and not params["fewer_copies"]:
        return (
            f"only {left} worker(s) would stay, which is fewer than the copies of {thinner}\n"
            "add a worker first; to go on with fewer copies, set operations_fewer_copies=true"
        )
    return None


def is_safe(block, going, staying):
    """`going` and `staying` are the addresses of running DataNodes."""
    here = going & block.copies.keys()
    if not block.replication:  # each worker has another piece of it
        return all(block.copies[address] == "DECOMMISSIONED" for address in here)
    wanted = 1 if block.is_open else min(block.replication, len(staying))
    return not here or len(staying & block.copies.keys()) >= max(wanted, 1)


def wait_for_blocks(params, namenode, going):
    """The files that could not be copied."""
    fewest, deadline = float("inf"), 0
    while True:
        began, waiting, count = time.monotonic(), Files(), 0
        staying = {
            address for address, name in working_datanodes(namenode).items() if name in params["staying"]
        }
        for block in blocks(namenode):
            if not is_safe(block, going, staying):
                waiting.add(block)
                count += 1
        if count < fewest:
            fewest, deadline = count, began + params["stall_s"]
        if not count or began > deadline:
            return waiting
        time.sleep(1 + 3 * (time.monotonic() - began))  # the NameNode has other work too


def working_nodemanagers(names):
    nodes = nodemanagers(web_address("resourcemanager"), "RUNNING,DECOMMISSIONING")
    return answering(node["nodeHTTPAddress"] for node in nodes if node["nodeHostName"] in names)


def set_excluded(module, names):
    Path(settings()["dfs.hosts.exclude"]).write_text("".join(f"{name}\n" for name in sorted(names)))
    admin(module, "hdfs", "dfsadmin", "-refreshNodes")
    admin(module, "yarn", "rmadmin", "-refreshNodes", "-g", str(module.params["job_wait_s"]), "-server")


def drain(module):
    params, namenode = module.params, web_address("namenode")
    if "dfs.hosts.exclude" not in settings():
        module.fail_json(msg="the cluster has no list of workers that leave yet\nrun `mrctl cluster up` once")
    working = working_datanodes(namenode)
    if problem := refusal(params, namenode, working):
        module.fail_json(msg=problem)
    going = {address: name for address, name in working.items() if name in params["leaving"]}
    # Not the dead ones: HDFS prefers an excluded worker as the source of a copy, and would wait for it.
    busy = {address.rpartition(":")[0] for address in working_nodemanagers(params["leaving"])}
    if not going and not busy:
        return []
    others = set(Path(settings()["dfs.hosts.exclude"]).read_text().split()) - set(params["leaving"])
    set_excluded(module, others | busy | set(going.values()))
    deadline = time.monotonic() + params["job_wait_s"]
    while working_nodemanagers(busy) and time.monotonic() < deadline:
        time.sleep(1)
    # The blocks are judged last, since the verdict lets their old copies be deleted.
    stuck = wait_for_blocks(params, namenode, going.keys())
    if stuck.count:
        set_excluded(module, others)
        module.fail_json(
            msg=f"the other workers have not taken the blocks of {stuck}, so nothing was removed\n"
            "see whether their disks are full with `mrctl cluster doctor`, "
            "and whether a program keeps those files open"
        )
    # A worker that died meanwhile has dropped out of the lists of copies, without handing its blocks over.
    if problem := refusal(params, namenode, working := working_datanodes(namenode)):
        module.fail_json(msg=problem)
    return sorted(going[address] for address in going.keys() & working.keys())


def main():
    names = {"type": "list", "elements": "str", "required": True}
    module = AnsibleModule(
        argument_spec={
            "leaving": names,
            "staying": names,
            "fewer_copies": {"type": "bool", "default": False},
            "lose_data": {"type": "bool", "default": False},
            "job_wait_s": {"type": "int", "default": 3600},
            "stall_s": {"type": "int", "default": 900},
        }
    )
    try:
        module.exit_json(changed=True, drained=drain(module))
    except (OSError, ValueError) as error:
        module.fail_json(msg=f"the master's services do not answer ({error})\nrun `mrctl cluster start`")


if __name__ == "__main__":
    main()
