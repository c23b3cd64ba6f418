"""The masters still list a worker that has only just restarted, so it has to be asked itself."""

import json

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import call, wait_for

DOCUMENTATION = """
module: worker_ready
short_description: Wait until this worker's services are back at work
description: Changes nothing.
author: mrctl
options:
  name: {description: The worker's name., type: str, required: true}
  timeout_s: {description: How long to wait for each service., type: int, default: 300}
"""


def datanode_problem(name):
    info = call(f"{name}:9864", "/jmx?qry=Hadoop:service=DataNode,name=DataNodeInfo")["beans"][0]
    if json.loads(info["BPServiceActorInfo"])[0]["ActorState"] != "RUNNING":
        return "hadoop-datanode has not joined the NameNode\nsee /var/log/hadoop/hdfs/datanode.log there"
    return None


def nodemanager_problem(name):
    call(f"{name}:8042", "/ws/v1/node/info")


def main():
    module = AnsibleModule(
        argument_spec={"name": {"required": True}, "timeout_s": {"type": "int", "default": 300}},
        supports_check_mode=True,
    )
    wait_for(module, "hadoop-datanode", lambda: datanode_problem(module.params["name"]))
    wait_for(module, "hadoop-nodemanager", lambda: nodemanager_problem(module.params["name"]))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
