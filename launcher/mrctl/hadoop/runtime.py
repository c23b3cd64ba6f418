"""mrctl's own code as one file that the nodes' Python can run. It is installed once for each version."""

from __future__ import annotations

import os
import time

import mrctl
import mrctl_cluster
from mrctl.job.bytecode import write_compiled
from mrctl.job.bytecode import zipped as zipped

ARCHIVES_DIR = ".mrctl/runtime"  # in the user's home on the gateway
ANSWER = b"mrctl> "  # sets its answers apart from whatever the user's login scripts print
_KEPT_S = 60 * 86400
_MAIN = b"""\
import sys
if sys.version_info < (3, 9):
    sys.exit("mrctl needs Python 3.9 or later on every node")
if sys.argv[1] == "task":
    from mrctl.task.main import main
    main(*sys.argv[2:])
from mrctl.hadoop.gateway import main
main(*sys.argv[1:])
"""
_PACKAGES = ("", "/hadoop", "/jar", "/job", "/storage", "/storage/tags", "/streaming", "/task")
_CLUSTER_MODULES = ("__init__.py", "errors.py", "rest.py")


def sources() -> dict[str, bytes]:
    paths = {f"mrctl_cluster/{name}": f"{mrctl_cluster.__path__[0]}/{name}" for name in _CLUSTER_MODULES}
    for package in _PACKAGES:
        for entry in os.scandir(mrctl.__path__[0] + package):
            if entry.name.endswith(".py"):
                paths[f"mrctl{package}/{entry.name}"] = entry.path
    found = {"__main__.py": _MAIN}
    for name, path in sorted(paths.items()):
        with open(path, "rb") as file:
            found[name] = file.read()
    return found


def own_archive() -> str:
    """On a node, the file that this process runs from."""
    return os.path.dirname(mrctl.__path__[0])


def install(target: str) -> None:
    import zipfile

    with zipfile.ZipFile(own_archive()) as archive:
        write_compiled({name: archive.read(name) for name in archive.namelist()}, target)


def sweep_archives() -> None:
    os.utime(own_archive())
    for entry in os.scandir(os.path.dirname(own_archive())):
        if entry.stat().st_mtime < time.time() - _KEPT_S:
            os.unlink(entry.path)
