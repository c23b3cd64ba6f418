"""Fills an empty NameNode folder from a backup, in one step."""

import os
import shutil
from pathlib import Path

from ansible.module_utils import edit_log, namenode_archive
from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: namenode_restore
short_description: Unpack a backup into the NameNode's folder
description: It fails if there is metadata already. The file `current/restoring.json` names the backup.
author: mrctl
options:
  backup: {description: The backup on this host., type: path, required: true}
  name_dir: {description: The NameNode's folder., type: path, required: true}
  generation_stamp: {description: The highest on any worker., type: int, required: true}
  block_id: {description: The highest on any worker., type: int, required: true}
"""

# The lost NameNode went on numbering blocks after the backup, also on workers that are off now. If a number
# were given out again, an old block could pass for a new file's.
MARGIN = 1 << 32


def unpack(params, draft):
    manifest = namenode_archive.verify(params["backup"])
    for name, file in namenode_archive.members(params["backup"]):
        with (draft / ("restoring.json" if name == namenode_archive.MANIFEST else name)).open("wb") as copy:
            shutil.copyfileobj(file, copy)
    layout = int(namenode_archive.properties((draft / "VERSION").read_text())["layoutVersion"])
    counters = (max(manifest[name], params[name]) + MARGIN for name in ("generation_stamp", "block_id"))
    name, txid, data = edit_log.counter_segment(layout, manifest["txid"] + 1, *counters)
    (draft / name).write_bytes(data)
    (draft / "seen_txid").write_text(f"{txid}\n")


def main():
    module = AnsibleModule(
        argument_spec={
            "backup": {"type": "path", "required": True},
            "name_dir": {"type": "path", "required": True},
            "generation_stamp": {"type": "int", "required": True},
            "block_id": {"type": "int", "required": True},
        }
    )
    os.umask(0o077)
    name_dir = Path(module.params["name_dir"])
    draft = name_dir / "draft"
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        unpack(module.params, draft)
        for path in (name_dir, draft, *draft.iterdir()):
            shutil.chown(path, "hdfs", "hadoop")
        os.sync()
        draft.rename(name_dir / "current")  # fails on a folder that holds anything
    except (OSError, ValueError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
