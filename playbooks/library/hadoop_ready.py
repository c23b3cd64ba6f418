"""A service that systemd has started is not yet one that works."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import call, live_datanodes, namenode_info, nodemanagers, wait_for

DOCUMENTATION = """
module: hadoop_ready
short_description: Wait until the master's services answer and all workers have joined them
description: Changes nothing.
author: mrctl
options:
  namenode: {description: A web address as host and port., type: str, required: true}
  resourcemanager: {description: A web address as host and port., type: str, required: true}
  history: {description: A web address as host and port., type: str, required: true}
  workers: {description: The workers' names., type: list, elements: str, required: true}
  timeout_s: {description: How long to wait for each service., type: int, default: 180}
"""


def absence(unit, workers, joined):
    missing = ", ".join(sorted(set(workers) - set(joined)))
    return missing and (
        f"{unit} on {missing} has not joined the cluster, or is unhealthy\n"
        f"see `journalctl -u {unit}` there, and check its disk space and that it can reach the master"
    )


def history_problem(address):
    call(address, "/ws/v1/history/info")


def main():
    module = AnsibleModule(
        argument_spec={
            "namenode": {"required": True},
            "resourcemanager": {"required": True},
            "history": {"required": True},
            "workers": {"type": "list", "elements": "str", "required": True},
            "timeout_s": {"type": "int", "default": 180},
        },
        supports_check_mode=True,
    )
    params = module.params

    def hdfs_problem():
        joined = live_datanodes(namenode_info(params["namenode"])).values()
        return absence("hadoop-datanode", params["workers"], joined)

    def yarn_problem():
        joined = (node["nodeHostName"] for node in nodemanagers(params["resourcemanager"], "RUNNING"))
        return absence("hadoop-nodemanager", params["workers"], joined)

    wait_for(module, "hadoop-namenode", hdfs_problem)
    wait_for(module, "hadoop-resourcemanager", yarn_problem)
    wait_for(module, "hadoop-historyserver", lambda: history_problem(params["history"]))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
