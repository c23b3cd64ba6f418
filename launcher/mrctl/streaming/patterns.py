"""Files that mrctl has found, as paths by which Hadoop finds the same."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from mrctl.storage.store import Store
from mrctl.storage.walk import glob, is_hidden
from mrctl.task.compression import codec_of
from mrctl.task.plan import Source
from mrctl.units import KB
from mrctl_cluster.errors import UsageError

_HADOOP_UNPACKS = ("", ".gz", ".bz2", ".deflate")
# Hadoop's escapes survive neither braces nor a driver that cuts its argument at commas.
_SPECIAL = re.compile(r"[*?\[\]{},\\]|^ | $")
_MAX_WORD = 120 * KB  # Linux starts no program with a longer argument


def check_readable(source: Source) -> None:
    """Hadoop would pass the packed bytes on as lines."""
    wrong_case = source.in_hdfs and codec_of(source.path) and not source.path.endswith(source.codec)
    if source.codec not in _HADOOP_UNPACKS or wrong_case:
        raise UsageError(
            f"Hadoop cannot unpack {source.shown}",
            next_step="unpack it first, or make it a .gz or .bz2 file",
        )


def visible_name(name: str) -> str:
    """The nearest name that HDFS can hold and that Hadoop does not skip."""
    return re.sub(r"^[._]|[:\ud800-\udfff]", "-", name)


def plain_name(name: str) -> str:
    """The same for a name that becomes part of the path."""
    return _SPECIAL.sub("-", visible_name(name))


def is_plain(name: str) -> bool:
    return not _SPECIAL.search(name)


def as_pattern(hdfs: Store, path: str) -> str:
    """A glob that matches this path alone."""
    pattern = _SPECIAL.sub("?", path)
    if posixpath.basename(path).startswith(("_", ".")):
        raise UsageError(
            f"Hadoop would skip {hdfs.show(path)}, since its name starts with _ or a dot",
            next_step="rename it with `mrctl fs mv`",
        )
    if pattern != path and [entry.path for entry in glob(hdfs, pattern)] != [path]:
        raise UsageError(
            f"Hadoop would take {hdfs.show(path)} for a pattern", next_step="rename it with `mrctl fs mv`"
        )
    return pattern


def fewest_paths(hdfs: Store, files: Sequence[str]) -> list[str]:
    """A folder stands for its files where it holds no others. A tag may list thousands."""
    folders: dict[str, list[str]] = {}
    for path in files:
        folders.setdefault(posixpath.dirname(path), []).append(path)
    return [
        path
        for folder, inside in folders.items()
        for path in ([folder] if len(inside) > 1 and _stands_for(hdfs, folder, inside) else inside)
    ]


def as_one_path(patterns: Sequence[str]) -> str:
    """For a jar's driver, which takes no more."""
    if len(patterns) == 1:
        return patterns[0]
    # With a slash in each choice, Hadoop reads a path twice that is named twice.
    root = posixpath.dirname(posixpath.commonpath([posixpath.dirname(pattern) for pattern in patterns]))
    root = root.rstrip("/")
    path = f"{root}/{{{','.join(pattern[len(root) + 1 :] for pattern in patterns)}}}"
    if len(path.encode(errors="replace")) > _MAX_WORD:
        raise UsageError(
            f"{len(patterns):,} places are too many to hand to a jar", next_step="name their folder instead"
        )
    return path


def _stands_for(hdfs: Store, folder: str, files: list[str]) -> bool:
    try:
        listed = [entry.path for entry in hdfs.list(folder) if not is_hidden(entry)]
    except PermissionError:  # a guest may read the blobs of a shared tag, and no more
        return False
    return sorted(listed) == sorted(files) and not posixpath.basename(folder).startswith(("_", "."))
