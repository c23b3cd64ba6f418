"""Copies the NameNode's metadata while it runs. HDFS goes on taking writes, and may as well be stopped."""

import io
import json
import os
import re
import subprocess
import tarfile
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from ansible.module_utils import edit_log, namenode_archive
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_site import marker

DOCUMENTATION = """
module: namenode_backup
short_description: Pack the NameNode's metadata into a file
description: It holds every change that the NameNode had confirmed when the module began.
author: mrctl
options:
  folder: {description: Where to write. The file goes to this folder's owner., type: path, required: true}
"""

COUNTERS = {edit_log.SET_GENERATION_STAMP: "generation_stamp", edit_log.ALLOCATE_BLOCK_ID: "block_id"}
IMAGE_COUNTERS = {"generation_stamp": rb"<genstampV2>(\d+)<", "block_id": rb"<lastAllocatedBlockId>(\d+)<"}


def image_counters(image):
    """They stand at the start of Hadoop's own listing of the image."""
    argv = ["/usr/local/bin/hdfs", "oiv", "-p", "XML", "-i", image, "-o", "-"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as viewer:
        start = viewer.stdout.read(4096)
        viewer.kill()
    found = {name: re.search(pattern, start) for name, pattern in IMAGE_COUNTERS.items()}
    if not all(found.values()):
        raise ValueError(f"`hdfs oiv` cannot read {image}")
    return {name: int(match[1]) for name, match in found.items()}


def measure(segment, txid, counters):
    """The size of a segment's whole operations, and the number of the last. They must follow `txid`."""
    size = len(segment.read(edit_log.HEADER_BYTES))
    for operation in edit_log.operations(segment):
        if operation.txid != txid + 1:
            raise ValueError(f"the edit log lacks transaction {txid + 1}")
        size, txid = size + len(operation.raw), operation.txid
        if operation.code in COUNTERS and operation.number > 0:  # erasure-coded blocks count from below zero
            counters[COUNTERS[operation.code]] = operation.number
    segment.seek(0)
    return size, txid


def gather(current, stack):
    """The manifest, and the name, open file and size of each part."""

    def whole(path):
        return path.name, stack.enter_context(path.open("rb")), path.stat().st_size

    created, seen = time.gmtime(), int((current / "seen_txid").read_text())
    image = max(current.glob("fsimage_[0-9]*.md5")).with_suffix("")
    parts = [whole(path) for path in (current / "VERSION", image, image.with_suffix(".md5"))]
    txid, counters = int(namenode_archive.IMAGE_NAME.fullmatch(image.name)[1]), {}
    names = filter(None, map(edit_log.SEGMENT_NAME.fullmatch, os.listdir(current)))
    for first, name in sorted((int(found[1]), found[0]) for found in names if int(found[1]) > txid):
        segment = stack.enter_context((current / name).open("rb"))
        size, txid = measure(segment, txid, counters)
        if txid >= first:
            parts.append((edit_log.segment_name(first, txid), segment, size))
    if txid < seen:
        raise ValueError(f"the edit log ends before transaction {seen}")
    manifest = {
        "format": namenode_archive.FORMAT,
        "created": time.strftime("%Y-%m-%dT%H:%M:%SZ", created),
        "cluster_id": marker()["cluster_id"],
        "block_pool": namenode_archive.properties((current / "VERSION").read_text())["blockpoolID"],
        "txid": txid,
        **(image_counters(image) if len(counters) < len(COUNTERS) else {}),
        **counters,
    }
    return manifest, [(f"current/{name}", file, size) for name, file, size in parts]


def pack(current, target):
    with ExitStack() as stack:
        manifest, parts = gather(current, stack)
        text = json.dumps(manifest, indent=2).encode()
        with tarfile.open(target, "w:gz", compresslevel=1) as archive:
            for name, file, size in [(namenode_archive.MANIFEST, io.BytesIO(text), len(text)), *parts]:
                member = tarfile.TarInfo(name)
                member.size, member.mode, member.mtime = size, 0o600, int(time.time())
                archive.addfile(member, file)


def main():
    module = AnsibleModule(argument_spec={"folder": {"type": "path", "required": True}})
    current = Path(marker()["data_dir"], "hdfs/name/current")
    handle, target = tempfile.mkstemp(dir=module.params["folder"])
    os.fchown(handle, os.stat(module.params["folder"]).st_uid, -1)
    for _ in range(5):  # the NameNode may be in the middle of a write, or move on to a new segment
        try:
            pack(current, f"/proc/self/fd/{handle}")
        except (FileNotFoundError, ValueError) as error:
            problem = error
            time.sleep(0.3)
        else:
            module.exit_json(changed=False, path=target)
    module.fail_json(
        msg=f"the NameNode's metadata in {current} is not whole ({problem})\n"
        "keep your earlier backups; if the NameNode runs, have it write a new image: "
        "as hdfs, `hdfs dfsadmin -safemode enter`, then `-saveNamespace`, then `-safemode leave`"
    )


if __name__ == "__main__":
    main()
