"""Unpacks mrctl's distribution or Apache's release into one and the same layout."""

import gzip
import os
import re
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: hadoop_unpack
short_description: Unpack a Hadoop distribution
description: >-
  The jars of all services and jobs go into share/hadoop/common/lib, the streaming jar into
  share/hadoop/tools/lib and the other tools into share/hadoop/tools/optional. .complete is written last.
author: mrctl
options:
  src: {description: The tar file., type: path, required: true}
  dest: {description: The folder to fill., type: path, required: true}
  sha256: {description: What to write into .complete., type: str, required: true}
"""

JARS, TOOLS = "share/hadoop/common/lib", "share/hadoop/tools/lib"
OPTIONAL = "share/hadoop/tools/optional"
# The first pattern that matches a path gives its folder. None drops the file, and "" keeps it in place.
PLACES = {
    r".*-(tests|sources)\.jar": None,
    rf"{TOOLS}/hadoop-streaming-[^/]+\.jar": TOOLS,
    rf"{TOOLS}/[^/]+\.jar|share/hadoop/mapreduce/hadoop-mapreduce-examples-[^/]+\.jar": OPTIONAL,
    r"share/hadoop/(common|hdfs|yarn|mapreduce)(/lib)?/[^/]+\.jar": JARS,
    r"share/hadoop/yarn/timelineservice/hadoop-yarn-server-timelineservice-\d[^/]+\.jar": JARS,
    r"share/hadoop/hdfs/webapps/.+|lib/native/lib[^/]+\.so[.\d]*|(LICENSE|NOTICE)[^/]*": "",
}
NEEDED = (
    f"{JARS}/hadoop-common-3.5.*.jar",
    f"{JARS}/hadoop-hdfs-3.5.*.jar",
    f"{JARS}/hadoop-yarn-server-nodemanager-3.5.*.jar",
    "share/hadoop/hdfs/webapps/hdfs",
    f"{TOOLS}/hadoop-streaming-*.jar",
)
REMEDY = "pass the file from `mrctl cluster bundle`, or Apache's binary release hadoop-3.5.N.tar.gz"


def place_of(name):
    parts = PurePosixPath(name).parts[1:]
    path = "/".join(parts)
    folder = next((folder for pattern, folder in PLACES.items() if re.fullmatch(pattern, path)), None)
    if folder is None or ".." in parts:
        return None
    return f"{folder}/{parts[-1]}" if folder else path


def unpack(src, dest):
    with tarfile.open(src) as archive:
        for member in archive:
            place = place_of(member.name)
            if not place or os.path.lexists(dest / place):  # the release has many jars more than once
                continue
            (dest / place).parent.mkdir(parents=True, exist_ok=True)
            if member.issym() and "/" not in member.linkname and place.startswith("lib/"):
                (dest / place).symlink_to(member.linkname)
            elif member.isfile():
                with (dest / place).open("wb") as file:
                    shutil.copyfileobj(archive.extractfile(member), file)
                    file.flush()
                    os.fsync(file.fileno())
                os.utime(dest / place, (member.mtime, member.mtime))
        # tarfile takes a cut or a broken header for the end, and gzip checks its sum only at its own.
        rest = {any(block) for block in iter(lambda: archive.fileobj.read(1 << 20), b"")}
        if rest != {False}:
            raise tarfile.ReadError


def main():
    module = AnsibleModule(
        argument_spec={
            "src": {"type": "path", "required": True},
            "dest": {"type": "path", "required": True},
            "sha256": {"required": True},
        }
    )
    os.umask(0o022)
    dest = Path(module.params["dest"])
    shutil.rmtree(dest, ignore_errors=True)  # what an interrupted run has left
    try:
        unpack(module.params["src"], dest)
        lacking = [pattern.rpartition("/")[2] for pattern in NEEDED if not any(dest.glob(pattern))]
        problem = lacking and f"the archive is not Hadoop 3.5: it has no {lacking[0]}\n{REMEDY}"
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error):
        problem = f"the archive is not a tar file, or is damaged or cut short\n{REMEDY}"
    except OSError as error:
        problem = f"the archive could not be unpacked: {error}\ncheck the free space in {dest.parent}"
    if problem:
        shutil.rmtree(dest, ignore_errors=True)
        module.fail_json(msg=problem)
    (dest / ".complete").write_text(module.params["sha256"] + "\n")
    module.exit_json(changed=True, streaming_jar=str(next(dest.glob(NEEDED[-1])).relative_to(dest)))


if __name__ == "__main__":
    main()
