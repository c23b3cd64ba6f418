"""Looking at and arranging HDFS by the paths that users write. Each change is checked before any is made."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrctl.storage.parallel import map_all
from mrctl.storage.paths import find, hdfs_path, is_within, place
from mrctl.storage.sequence import read_in_order
from mrctl.storage.store import Entry
from mrctl.storage.walk import glob, is_hidden, walk
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import UsageError


class Usage(NamedTuple):
    path: str
    size: int
    disk_size: int  # with every replica
    files: int


def find_all(hdfs: WebHdfs, patterns: Sequence[str]) -> list[Entry]:
    return [entry for pattern in patterns for entry in find(hdfs, hdfs_path(pattern, hdfs.home))]


def listing(hdfs: WebHdfs, patterns: Sequence[str], *, recursive: bool = False) -> Iterator[Entry]:
    """Files as themselves, and folders by what they hold."""
    for entry in find_all(hdfs, patterns):
        if not entry.is_dir:
            yield entry
        elif recursive:
            yield from (found for found in walk(hdfs, entry, folders=True) if found is not entry)
        else:
            yield from hdfs.list(entry.path)


def contents(hdfs: WebHdfs, patterns: Sequence[str]) -> Iterator[bytes]:
    """The bytes of files, and of folders as a job reads them: without names that start with `_` or `.`."""
    files = (file for entry in find_all(hdfs, patterns) for file in walk(hdfs, entry, is_hidden))
    for _, chunks in read_in_order(hdfs, files):
        yield from chunks


def usage(hdfs: WebHdfs, patterns: Sequence[str], *, summarize: bool) -> list[Usage]:
    entries = find_all(hdfs, patterns) if summarize else list(listing(hdfs, patterns))

    def measure(entry: Entry) -> Usage:
        summary = hdfs.summary(entry.path)
        return Usage(entry.path, summary["length"], summary["spaceConsumed"], summary["fileCount"])

    return map_all(measure, entries)


def move(hdfs: WebHdfs, patterns: Sequence[str], target: str, *, overwrite: bool) -> None:
    entries = _outermost(find_all(hdfs, patterns))
    moves = place(hdfs, entries, hdfs_path(target, hdfs.home), into=target.endswith("/"))

    def check(entry: Entry, path: str) -> None:
        _refuse_vital(hdfs, entry, "moved")
        if is_within(path, entry.path):
            raise UsageError(
                f"{hdfs.show(entry.path)} cannot move into itself", next_step="name another target"
            )
        existing = hdfs.stat(path)
        replaceable = existing and not existing.is_dir and not entry.is_dir
        if existing and not (replaceable and overwrite):
            advice = "pass --overwrite to replace it" if replaceable else "remove it first"
            raise UsageError(
                f"{hdfs.show(path)} already exists", next_step=f"{advice}, or name another target"
            )

    map_all(lambda move: check(*move), moves)
    hdfs.mkdir(posixpath.dirname(moves[0][1]))
    map_all(lambda move: hdfs.rename(move[0].path, move[1], replace=overwrite), moves)


def remove(
    hdfs: WebHdfs, patterns: Sequence[str], *, recursive: bool, missing_ok: bool, skip_trash: bool
) -> Iterator[tuple[str, str | None]]:
    """Yields each path with its place in the trash, or with None if it is gone for good."""
    look_up = glob if missing_ok else find
    entries = _outermost([entry for text in patterns for entry in look_up(hdfs, hdfs_path(text, hdfs.home))])
    for entry in entries:
        _refuse_vital(hdfs, entry, "removed")
        if entry.is_dir and not recursive:
            raise UsageError(
                f"{hdfs.show(entry.path)} is a folder", next_step="pass -r to remove all it holds"
            )
    for entry in entries:
        if skip_trash or is_within(entry.path, trash := hdfs.trash_root(entry.path)):
            hdfs.delete(entry.path)
            yield entry.path, None
        else:
            yield entry.path, _to_trash(hdfs, entry.path, trash)


def _to_trash(hdfs: WebHdfs, path: str, trash: str) -> str:
    """WebHDFS's own delete knows no trash. `Current` is the folder that the NameNode ages and empties."""

    def move_below(folder: str) -> str:
        hdfs.mkdir(posixpath.dirname(folder + path))
        hdfs.rename(path, folder + path)
        return folder + path

    try:
        return move_below(f"{trash}/Current")
    except (FileExistsError, NotADirectoryError):  # something removed earlier is in the way
        return move_below(f"{trash}/Current/{time.time_ns() // 1000}")


def _outermost(entries: list[Entry]) -> list[Entry]:
    """Each once, and none that another of them holds."""
    kept: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.path.split("/")):
        if not kept or not is_within(entry.path, kept[-1].path):
            kept.append(entry)
    return kept


def _refuse_vital(hdfs: WebHdfs, entry: Entry, done: str) -> None:
    if is_within(hdfs.home, entry.path):
        raise UsageError(
            f"{hdfs.show(entry.path)} cannot be {done}: it is or holds your home folder",
            next_step="name the files and folders inside it",
        )
