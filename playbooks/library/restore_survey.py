"""What a restore would meet on a node."""

import http.client
import json
import os
import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import open_url
from ansible.module_utils.hadoop_site import settings, web_address
from ansible.module_utils.namenode_archive import IMAGE_NAME

DOCUMENTATION = """
module: restore_survey
short_description: Compare a node's HDFS folders with a backup
description: Changes nothing.
author: mrctl
options:
  manifest: {description: The backup's., type: dict, required: true}
  name_dir: {description: The NameNode's folder., type: path, required: true}
  checkpoint_dir: {description: The SecondaryNameNode's folder., type: path, required: true}
  block_dirs: {description: The DataNode's folders., type: list, elements: path, required: true}
"""

COPY = re.compile(r"(blk_(-?\d+))_(\d+)\.meta")


def survey_blocks(block_dirs, manifest):
    """Each write gives a block a higher generation stamp, which is part of a file's name."""
    found = {"pools": [], "newer": 0, "newer_bytes": 0, "generation_stamp": 0, "block_id": 0}
    for pool in (pool for folder in block_dirs for pool in Path(folder).glob("current/BP-*")):
        found["pools"].append(pool.name)
        for folder, _, names in os.walk(pool):
            for copy in filter(None, map(COPY.fullmatch, names)):
                found["block_id"] = max(found["block_id"], int(copy[2]))
                found["generation_stamp"] = max(found["generation_stamp"], int(copy[3]))
                if int(copy[3]) > manifest["generation_stamp"] and os.path.exists(f"{folder}/{copy[1]}"):
                    found["newer"] += 1
                    found["newer_bytes"] += os.path.getsize(f"{folder}/{copy[1]}")
    return found


def running_namenode():
    """The one that this node is set up for, if it answers."""
    if not settings():
        return ""
    try:
        open_url(web_address("namenode"), "/jmx?qry=java.lang:type=Runtime", timeout_s=3).close()
    except (OSError, http.client.HTTPException):
        return ""
    return web_address("namenode")


def main():
    module = AnsibleModule(
        argument_spec={
            "manifest": {"type": "dict", "required": True},
            "name_dir": {"type": "path", "required": True},
            "checkpoint_dir": {"type": "path", "required": True},
            "block_dirs": {"type": "list", "elements": "path", "required": True},
        },
        supports_check_mode=True,
    )
    params, manifest = module.params, module.params["manifest"]
    name_dir = Path(params["name_dir"])
    note = name_dir / "current/restoring.json"
    images = (IMAGE_NAME.fullmatch(path.name) for path in Path(params["checkpoint_dir"]).glob("current/*"))
    module.exit_json(
        changed=False,
        name_dir=str(name_dir),
        resumed=note.exists() and json.loads(note.read_bytes()) == manifest,
        has_metadata=any(
            path.is_file() and path.relative_to(name_dir).parts[0] not in ("in_use.lock", "draft")
            for path in name_dir.rglob("*")
        ),
        checkpoint_txid=max((int(image[1]) for image in images if image), default=0),
        running_namenode=running_namenode(),
        **survey_blocks(params["block_dirs"], manifest),
    )


if __name__ == "__main__":
    main()
