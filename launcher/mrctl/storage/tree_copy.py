"""`fs put` and `fs get`: files and whole folders, which appear at the target once all of them have arrived.

They are gathered in a hidden folder with a list of their sources' versions. After an interruption the same
command therefore means the same, and skips what has arrived and is unchanged.
"""

from __future__ import annotations

import json
import posixpath
import socket
from collections.abc import Callable, Sequence

from mrctl.storage.hdfs_errors import check_path
from mrctl.storage.local import is_special
from mrctl.storage.small_files import send_small
from mrctl.storage.store import Entry, Store
from mrctl.storage.transfer import (
    copy,
    is_unfinished,
    partial_folder,
    proven_version,
    publish,
    sweep_unfinished,
)
from mrctl.storage.walk import walk
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import UsageError


class TreeCopy:
    """Creating it checks the whole copy and changes nothing. All of `placed` go into one folder."""

    def __init__(
        self, source: Store, target: Store, placed: Sequence[tuple[Entry, str]], *, overwrite: bool
    ) -> None:
        self._source = source
        self._target = target
        self._placed = placed
        self._moved: dict[str, str] = {}  # what an interrupted run has put in place, with its versions
        self._overwrite = overwrite
        self._parent = posixpath.dirname(placed[0][1])
        purpose = [socket.gethostname(), *((entry.path, path) for entry, path in placed)]
        self._stage = partial_folder(self._parent, json.dumps(purpose))
        self._items: dict[str, Entry] = {}  # by their paths below the parent
        self.skipped: list[Entry] = []
        for root, path in placed:
            for entry in walk(source, root, is_unfinished, folders=True):
                if is_special(entry):
                    self.skipped.append(entry)
                else:
                    below = entry.path[len(root.path.rstrip("/")) :].rstrip("/")
                    self._items[posixpath.basename(path) + below] = entry
        if isinstance(target, WebHdfs):
            for name in self._items:
                check_path(posixpath.join(self._parent, name))
        self._existing = self._check_targets()
        self.files = {name: entry for name, entry in self._items.items() if not entry.is_dir}
        self._versions = {name: proven_version(entry) for name, entry in self.files.items()}
        self.size = sum(entry.size for entry in self.files.values())

    def run(self, on_bytes: Callable[[int], None]) -> None:
        self._copy(on_bytes)
        sweep_unfinished(self._target, self._parent)

    def _copy(self, on_bytes: Callable[[int], None]) -> None:
        source, target = self._source, self._target
        if len(self._items) == len(self.files) <= 1 and not self._moved:
            pairs = [(entry, posixpath.join(self._parent, name)) for name, entry in self.files.items()]
            copy(source, target, pairs, on_bytes=on_bytes, replace=self._overwrite)
            return
        stage = self._stage
        arrived = self._prepare(stage)
        on_bytes(sum(self.files[name].size for name in arrived))
        filled = {posixpath.dirname(name) for name in self._items}
        for name, entry in self._items.items():
            if entry.is_dir and name not in filled:
                target.mkdir(f"{stage}/files/{name}")
        pairs = [
            (entry, f"{stage}/files/{name}") for name, entry in self.files.items() if name not in arrived
        ]
        if isinstance(target, WebHdfs):
            pairs = send_small(source, target, pairs, on_bytes)
        copy(source, target, pairs, on_bytes=on_bytes, replace=True)
        target.write(f"{stage}/complete.json", [json.dumps({**self._moved, **self._versions}).encode()])
        for name, entry in self._items.items():
            folder = posixpath.dirname(name)
            if (not folder or folder in self._existing) and not (entry.is_dir and name in self._existing):
                path = posixpath.join(self._parent, name)
                publish(target, f"{stage}/files/{name}", path, self._overwrite)
        target.delete(stage)

    def _check_targets(self) -> set[str]:
        """The items that exist at the target. A folder there takes in what a folder of its name holds."""
        target = self._target
        roots = [(posixpath.basename(path), target.stat(path)) for _, path in self._placed]
        pending = [(name, found) for name, found in roots if found and name in self._items]
        existing = set()
        complete = _read_versions(target, f"{self._stage}/complete.json") if pending else {}
        while pending:
            name, found = pending.pop()
            existing.add(name)
            if found.is_dir != self._items[name].is_dir:
                raise UsageError(
                    f"{target.show(found.path)} already exists as a {'folder' if found.is_dir else 'file'}",
                    next_step="remove it first, or name another target",
                )
            if found.is_dir:
                children = ((f"{name}/{child.name}", child) for child in target.list(found.path))
                pending.extend(child for child in children if child[0] in self._items)
            elif (
                complete.get(name) == proven_version(self._items[name])
                and found.size == self._items[name].size
                and not target.stat(f"{self._stage}/files/{name}")
            ):
                self._moved[name] = complete[name]
                del self._items[name]
            elif not self._overwrite:
                raise UsageError(
                    f"{target.show(found.path)} already exists",
                    next_step="pass --overwrite to replace it, or name another target",
                )
        return existing

    def _prepare(self, stage: str) -> set[str]:
        """Clear the stage of all that is out of date. Returns the files that need not be copied again."""
        target, manifest = self._target, f"{stage}/versions.json"
        versions = self._versions
        arrived = set()
        if staged := target.stat(f"{stage}/files"):
            before = _read_versions(target, manifest)
            resumable = {partial_folder(*posixpath.split(f"{staged.path}/{name}")) for name in self.files}
            for entry in list(walk(target, staged, lambda found: found.path in resumable, folders=True))[1:]:
                name = entry.path[len(staged.path) + 1 :]
                whole = name in self.files and not entry.is_dir and entry.size == self.files[name].size
                if whole and before.get(name) == versions[name]:
                    arrived.add(name)
                elif not (entry.is_dir and name in self._items and self._items[name].is_dir):
                    target.delete(entry.path)
        else:
            target.mkdir(self._parent)
            target.mkdir(stage)
        target.write(manifest, [json.dumps(versions).encode()])
        return arrived


def _read_versions(store: Store, path: str) -> dict[str, str]:
    try:
        return dict(json.loads(b"".join(store.read(path))))
    except (FileNotFoundError, ValueError):
        return {}
