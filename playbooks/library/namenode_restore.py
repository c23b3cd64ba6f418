"""Fills an empty NameNode folder from a backup, in one step."""

import os
import shutil
import subprocess
import tempfile
import time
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
# were given out again, an old block could pass for a new file's. And a block with a stamp beyond the
# NameNode's own would hold it in safe mode at each start.
MARGIN = 1 << 32


def unpack(params, draft):
    manifest = namenode_archive.verify(params["backup"])
    for name, file in namenode_archive.members(params["backup"]):
        with (draft / ("restoring.json" if name == namenode_archive.MANIFEST else name)).open("wb") as copy:
            shutil.copyfileobj(file, copy)
    stamp, block_id = (
        max(manifest[name], params[name]) + MARGIN for name in ("generation_stamp", "block_id")
    )
    write_edits(draft, manifest["txid"] + 1, skipping_edits(stamp, block_id))


def skipping_edits(stamp, block_id):
    """The NameNode takes a generation stamp only from a block. So a file with one comes, and goes."""
    file = {"LENGTH": 0, "PATH": f"/.restored-{block_id}", "RPC_CLIENTID": "", "RPC_CALLID": -2}
    return {
        "OP_START_LOG_SEGMENT": {},
        "OP_ALLOCATE_BLOCK_ID": {"BLOCK_ID": block_id},
        "OP_ADD": {
            **file,
            **dict.fromkeys(("REPLICATION", "MTIME", "ATIME", "BLOCKSIZE"), 1),
            **dict.fromkeys(("CLIENT_NAME", "CLIENT_MACHINE"), "restore"),
            "INODEID": block_id,  # as far beyond those in use
            "OVERWRITE": "false",
            "BLOCK": {"BLOCK_ID": block_id, "NUM_BYTES": 0, "GENSTAMP": stamp},
            "PERMISSION_STATUS": {"USERNAME": "hdfs", "GROUPNAME": "hadoop", "MODE": 0},
        },
        "OP_DELETE": {**file, "TIMESTAMP": int(time.time() * 1000)},
        "OP_END_LOG_SEGMENT": {},
    }


def as_xml(fields):
    if isinstance(fields, dict):
        return "".join(f"<{name}>{as_xml(value)}</{name}>" for name, value in fields.items())
    return str(fields)


def write_edits(folder, first, edits):
    layout = namenode_archive.properties((folder / "VERSION").read_text())["layoutVersion"]
    records = "".join(
        as_xml({"RECORD": {"OPCODE": code, "DATA": {"TXID": txid, **fields}}})
        for txid, (code, fields) in enumerate(edits.items(), first)
    )
    last = first + len(edits) - 1
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as source:
        print(f"<EDITS><EDITS_VERSION>{layout}</EDITS_VERSION>{records}</EDITS>", file=source, flush=True)
        target = folder / edit_log.segment_name(first, last)
        argv = ["/usr/local/bin/hdfs", "oev", "-p", "binary", "-i", source.name, "-o", target]
        subprocess.run(argv, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    (folder / "seen_txid").write_text(f"{last}\n")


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
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        module.fail_json(msg=str(error), stderr=getattr(error, "output", ""))
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
