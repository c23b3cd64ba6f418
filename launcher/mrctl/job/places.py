"""Where a job reads and writes: a plain path on the user's machine, `hdfs:PATH` or `tag://NAME`."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from mrctl.storage.paths import hdfs_path
from mrctl.storage.tags.manifest import is_tag
from mrctl_cluster.errors import UsageError


class Place(NamedTuple):
    in_hdfs: bool
    path: str  # absolute; or `tag://NAME`, which is where the job runs

    def __str__(self) -> str:
        return f"hdfs:{self.path}" if self.in_hdfs and not is_tag(self.path) else self.path


def parse_place(text: str, cwd: str, hdfs_home: str | None) -> Place:
    """`hdfs_home` is None where the job runs on this machine."""
    if not text:
        raise UsageError("an input or output has an empty name", next_step="check your shell's variables")
    if is_tag(text):
        return Place(hdfs_home is not None, text)
    in_hdfs = text.startswith("hdfs:")
    if in_hdfs and hdfs_home is None:
        raise UsageError(
            f"{text} is in HDFS, and this job runs on this machine",
            next_step="run it on a cluster (--cluster NAME), or copy files with `mrctl fs get` and `put`",
        )
    if in_hdfs and hdfs_home:
        return Place(True, hdfs_path(text, hdfs_home))
    text = text.removeprefix("file://")
    if re.match(r"[a-z][a-z0-9]+://", text):
        raise UsageError(
            f"mrctl cannot reach {text}", next_step="name a path on this machine, hdfs:PATH or tag://NAME"
        )
    return Place(False, local_path(text, cwd))


def local_path(text: str, cwd: str) -> str:
    path = os.path.join(cwd, os.path.expanduser(text))
    # After a link to a folder, `..` leads elsewhere than the name suggests.
    return os.path.realpath(path) if ".." in path.split("/") else os.path.normpath(path)


def near_miss(path: str) -> str | None:
    """The name beside `path` that the user may have meant."""
    from difflib import get_close_matches

    folder, name = os.path.split(path)
    try:
        names = {other.casefold(): other for other in os.listdir(folder)}
    except OSError:
        return None
    return next((names[found] for found in get_close_matches(name.casefold(), names, 1, 0.8)), None)


def missing_file(what: str, text: str, path: str, otherwise: str = "check its name") -> UsageError:
    meant = near_miss(path)
    advice = f"did you mean {os.path.join(os.path.dirname(text.rstrip('/')), meant)}?" if meant else otherwise
    return UsageError(f"{what} {text} does not exist", next_step=advice)
