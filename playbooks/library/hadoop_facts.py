"""What an earlier run, or someone else's Hadoop, has left on a node."""

import grp
import json
import os
import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.data_folders import DataFolders, existing
from ansible.module_utils.hadoop_site import has_service

DOCUMENTATION = """
module: hadoop_facts
short_description: Gather the fact `hadoop`
description: Changes nothing.
author: mrctl
options:
  marker: {description: The file that marks a node as ours., type: path, required: true}
  roster: {description: The file that lists the members. It is read only if it is given., type: path}
  owned: {description: Paths that the role would overwrite., type: list, elements: str, required: true}
  home: {description: The link to the distribution in use., type: path, required: true}
  dist_root: {description: The folder of the distributions., type: path, required: true}
  data_dir: {description: The folder of the metadata., type: path, required: true}
  disks: {description: A folder on each data disk., type: list, elements: str, required: true}
  properties: {description: The inventory's own. Some name folders., type: dict, required: true}
  services: {description: Those that the node is to run., type: list, elements: str, required: true}
  exclude_file: {description: The list of workers that are being drained., type: path, required: true}
  retired_file: {description: The list of workers that were removed., type: path, required: true}
  logins_file: {description: The record of the users' logins., type: path, required: true}
"""


def text_of(path):
    return Path(path).read_text("utf-8", "replace") if os.path.exists(path) else ""


def group_members():
    try:
        return grp.getgrnam("hadoop").gr_mem
    except KeyError:
        return []


def roster_from_hosts_file(marker):
    """A cluster that was built before there were rosters lists its members only in /etc/hosts."""
    block = re.search(
        r"^# BEGIN Hadoop cluster.*?\n(.*?)^# END", text_of("/etc/hosts"), re.MULTILINE | re.DOTALL
    )
    lines = [line.split() for line in block[1].splitlines()[1:]] if block and marker else []
    master = re.search(r"hdfs://([^:<]+)", text_of("/etc/hadoop/conf/core-site.xml"))
    return [
        {
            "host": name,
            "name": name,
            "address": address,
            "rack": "/default-rack",
            "worker": has_service("datanode") or name != master[1],
            "container_mb": 0,
        }
        for address, name, *_ in (lines if master else [])
    ]


def distributions(root):
    """The whole ones, each with the place of its streaming jar."""
    return {
        mark.parent.name: str(jar.relative_to(mark.parent))
        for mark in Path(root).glob("*/.complete")
        for jar in mark.parent.glob("share/hadoop/tools/lib/hadoop-streaming-*.jar")
    }


def main():
    paths = ("marker", "home", "dist_root", "data_dir", "exclude_file", "retired_file", "logins_file")
    lists = ("owned", "disks", "services")
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "path", "required": True} for name in paths},
            **{name: {"type": "list", "elements": "str", "required": True} for name in lists},
            "properties": {"type": "dict", "required": True},
            "roster": {"type": "path"},
        },
        supports_check_mode=True,
    )
    params = module.params
    marker = json.loads(text_of(params["marker"]) or "{}")
    folders = DataFolders(marker, *(params[name] for name in ("data_dir", "disks", "properties", "services")))
    roster = json.loads(text_of(params["roster"]) or "{}") if params["roster"] else {"members": []}
    facts = {
        "marker": marker,
        "members": roster["members"] if roster else roster_from_hosts_file(marker),
        "rack_moves": roster.get("rack_moves", 0),
        "excluded": text_of(params["exclude_file"]).split(),
        "retired": text_of(params["retired_file"]).split(),
        "present": existing(params["owned"]),
        "distributions": distributions(params["dist_root"]),
        "distribution_folders": [path.name for path in Path(params["dist_root"]).glob("*/") if path.is_dir()],
        "sha256": text_of(f"{params['home']}/.complete").strip(),
        "has_worker_units": has_service("datanode"),
        "group_members": group_members(),
        "has_logins": os.path.exists(params["logins_file"]),
        **folders.state(),
        **folders.plan(),
        **folders.risks(replaced=(params["home"], params["dist_root"])),
        **folders.belongings(),
    }
    module.exit_json(changed=False, ansible_facts={"hadoop": facts})


if __name__ == "__main__":
    main()
