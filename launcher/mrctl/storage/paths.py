"""From the paths that users write to entries and targets."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from mrctl.storage.store import Entry, Store
from mrctl.storage.walk import glob
from mrctl_cluster.errors import UsageError


def hdfs_path(text: str, home: str) -> str:
    """The absolute path for `PATH`, `hdfs:PATH` or `hdfs:///PATH`. A relative one starts at `home`."""
    if not text:
        raise UsageError("a path is empty", next_step="write . for your home folder in HDFS")
    if found := re.match(r"hdfs://[^/]+", text):
        raise UsageError(
            f"{text} names a NameNode, but paths always mean the chosen cluster",
            next_step=f"write hdfs:{text[found.end() :] or '/'}, and choose the cluster with --cluster",
        )
    return "/" + posixpath.normpath(posixpath.join(home, text.removeprefix("hdfs:"))).lstrip("/")


def is_within(path: str, folder: str) -> bool:
    """Also true for the folder itself."""
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def find(store: Store, pattern: str) -> list[Entry]:
    entries = glob(store, pattern)
    if not entries:
        lister = "mrctl fs ls" if store.show("/") != "/" else "ls"
        raise UsageError(
            f"{store.show(pattern)} does not exist",
            next_step=f"check the path; `{lister}` shows what is there",
        )
    return entries


def place(store: Store, entries: Sequence[Entry], target: str, *, into: bool) -> list[tuple[Entry, str]]:
    """Each entry with its new path, as `cp` and `mv` choose it: inside a folder, or under a new name."""
    existing = store.stat(target)
    if not (into or len(entries) > 1 or (existing and existing.is_dir)):
        return [(entries[0], target)]
    if existing and not existing.is_dir:
        raise UsageError(
            f"{store.show(target)} is a file, not a folder", next_step="name a folder as the target"
        )
    placed: dict[str, Entry] = {}
    for entry in entries:
        if not entry.name:
            raise UsageError(
                "/ has no name to go by in a folder", next_step="name a target that does not exist"
            )
        other = placed.setdefault(posixpath.join(target, entry.name), entry)
        if other.path != entry.path:
            raise UsageError(
                f"{other.path} and {entry.path} would get the same name", next_step="give each its own target"
            )
    return [(entry, path) for path, entry in placed.items()]


def inside_name(path: str) -> str:
    """A relative name that cannot lead out of a folder."""
    return re.sub(r"\A(/|\.\.?(/|\Z))+", "", posixpath.normpath(path)) or "_"
