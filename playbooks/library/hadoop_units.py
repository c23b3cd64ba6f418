"""Stops and starts the services that a node has, and waits until they work."""

import json
from urllib.error import HTTPError

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import call, namenode_info, nodemanagers, wait_for
from ansible.module_utils.hadoop_site import has_service, marker, node_name, settings, web_address

DOCUMENTATION = """
module: hadoop_units
short_description: Stop, start or restart Hadoop's services on a node
description: Services that the node does not have are passed over. It returns the node's name and cluster ID.
author: mrctl
options:
  stop: {description: Services to stop one after the other., type: list, elements: str, default: []}
  start: {description: Services to start then., type: list, elements: str, default: []}
  wait: {description: Services that must work in the end., type: list, elements: str, default: []}
  compare: {description: Return as `outdated` whether the DataNode runs with another value of it., type: str}
  timeout_s: {description: How long to wait for each service., type: int, default: 600}
"""


def datanode_problem():
    info = call(web_address("datanode"), "/jmx?qry=Hadoop:service=DataNode,name=DataNodeInfo")["beans"][0]
    states = [actor["ActorState"] for actor in json.loads(info["BPServiceActorInfo"])]
    return "RUNNING" not in states and not_joined("datanode")


def nodemanager_problem():
    """All workers ask at once, so none asks for the list of all."""
    manager = web_address("resourcemanager")
    leaving = nodemanagers(manager, "DECOMMISSIONED")
    if any(node["nodeHostName"] == node_name() for node in leaving):  # its removal is under way
        return None
    own_id = call(web_address("nodemanager"), "/ws/v1/node/info")["nodeInfo"]["id"]
    try:
        state = call(manager, f"/ws/v1/cluster/nodes/{own_id}")["node"]["state"]
    except HTTPError:
        state = "unknown"
    return state not in ("RUNNING", "DECOMMISSIONING", "UNHEALTHY") and not_joined("nodemanager")


def not_joined(service):
    return (
        f"the {service} has not joined the cluster\nsee `mrctl cluster logs {service} --host {node_name()}`"
    )


def answers(service, path):
    def find_problem():
        call(web_address(service), path)

    return find_problem


PROBLEMS = {
    "namenode": lambda: not namenode_info(web_address("namenode")),
    "resourcemanager": answers("resourcemanager", "/ws/v1/cluster/metrics"),
    "historyserver": answers("historyserver", "/ws/v1/history/info"),
    "secondarynamenode": answers("secondarynamenode", "/jmx?qry=java.lang:type=Runtime"),
    "datanode": datanode_problem,
    "nodemanager": nodemanager_problem,
}


def is_current(name):
    try:
        return call(web_address("datanode"), f"/conf?name={name}")["property"]["value"] == settings()[name]
    except OSError:
        return True  # it reads the new value when it starts


def switch(module, verb, services):
    """Whether any of them was not in that state."""
    units = [f"hadoop-{service}" for service in services]
    states = module.run_command(["systemctl", "is-active", *units])[1].split()
    module.run_command(["systemctl", verb, *units], check_rc=True)
    return any(state not in (("active",) if verb == "start" else ("inactive", "failed")) for state in states)


def main():
    services = {"type": "list", "elements": "str", "default": [], "choices": list(PROBLEMS)}
    module = AnsibleModule(
        argument_spec={
            **dict.fromkeys(("stop", "start", "wait"), services),
            "compare": {},
            "timeout_s": {"type": "int", "default": 600},
        }
    )
    stop, start, wait = (list(filter(has_service, module.params[key])) for key in ("stop", "start", "wait"))
    changes = [switch(module, "stop", [service]) for service in stop]
    changes += [switch(module, "start", start)] if start else []
    for service in wait:
        wait_for(module, f"hadoop-{service}", PROBLEMS[service])
    cluster_id = marker().get("cluster_id", "")
    outdated = bool(module.params["compare"]) and not is_current(module.params["compare"])
    module.exit_json(changed=any(changes), name=node_name(), cluster_id=cluster_id, outdated=outdated)


if __name__ == "__main__":
    main()
