"""What an earlier run, or someone else's Hadoop, has left on a node."""

import grp
import json
import os
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: hadoop_facts
short_description: Gather the fact `hadoop`
description: Changes nothing.
author: mrctl
options:
  marker: {description: The file that marks a node as ours., type: path, required: true}
  owned: {description: Paths that the role would overwrite., type: list, elements: str, required: true}
  dist_root: {description: The folder of the distributions., type: path, required: true}
  name_dir: {description: The NameNode's folder., type: path, required: true}
  other_state_dirs: {description: HDFS's other folders., type: list, elements: str, required: true}
"""


def has_state(folder):
    """Any trace counts, so that a damaged folder is never taken for a new one."""
    return any(path.name != "in_use.lock" and not path.is_dir() for path in Path(folder).rglob("*"))


def group_members():
    try:
        return grp.getgrnam("hadoop").gr_mem
    except KeyError:
        return []


def loopback_names():
    lines = Path("/etc/hosts").read_text("utf-8", "replace").lower().splitlines()
    return [name for line in lines if line.startswith(("127.", "::1")) for name in line.split()[1:]]


def main():
    module = AnsibleModule(
        argument_spec={
            "marker": {"type": "path", "required": True},
            "owned": {"type": "list", "elements": "str", "required": True},
            "dist_root": {"type": "path", "required": True},
            "name_dir": {"type": "path", "required": True},
            "other_state_dirs": {"type": "list", "elements": "str", "required": True},
        },
        supports_check_mode=True,
    )
    params = module.params
    marker = Path(params["marker"])
    facts = {
        "marker": json.loads(marker.read_bytes()) if marker.exists() else {},
        "present": [path for path in params["owned"] if os.path.lexists(path)],
        "distributions": [path.parent.name for path in Path(params["dist_root"]).glob("*/.complete")],
        "has_namenode_state": has_state(params["name_dir"]),
        "has_other_state": any(map(has_state, params["other_state_dirs"])),
        "group_members": group_members(),
        "loopback_names": loopback_names(),
    }
    module.exit_json(changed=False, ansible_facts={"hadoop": facts})


if __name__ == "__main__":
    main()
