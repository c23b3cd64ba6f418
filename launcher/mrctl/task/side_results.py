"""Named side results: the files that a script leaves in `$MRCTL_OOB`. Those of one name are joined."""

from __future__ import annotations

import json
import os
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable

from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.faults import Failure, TaskError
from mrctl.task.report import UNFINISHED, publish
from mrctl.units import MB, show_size

MAX_TASK_BYTES = 64 * MB
MAX_NAMES = 1000


class SideResults:
    """One task's. They wait in a file of its own in `folder`, which a second attempt replaces."""

    def __init__(self, store: Store, folder: str) -> None:
        self._store = store
        self._folder = folder
        self._unsaved: dict[str, bytearray] = {}
        self._size = 0
        self.saved: list[str] = []

    def take(self, written_dir: str) -> None:
        """What one call of a script has left."""
        for entry in os.scandir(written_dir) if os.path.isdir(written_dir) else ():
            if not entry.is_file():
                raise _refused(f"the side result {entry.name} is no file", "write only files in $MRCTL_OOB")
            self._size += entry.stat().st_size
            content = self._unsaved.setdefault(entry.name, bytearray())
            if self._size > MAX_TASK_BYTES or len(self._unsaved) > MAX_NAMES:
                limit = f"{show_size(MAX_TASK_BYTES)} or {MAX_NAMES:,} names"
                raise _refused(f"a task's side results exceed {limit}", "print such data as the job's output")
            content += b"".join(LocalStore().read(entry.path))

    def save(self, half: str, number: int) -> None:
        """The files' names sort as the calls come in the pipeline."""
        if self._unsaved:
            texts = {name: b2a_base64(content).decode() for name, content in self._unsaved.items()}
            self.saved.append(f"{self._folder}/{half}-{number:09d}")
            publish(self._store, self.saved[-1], [json.dumps(texts).encode()])
            self._unsaved.clear()

    def fetch_mappers(self, target_dir: str) -> None:
        try:
            entries = list(self._store.list(self._folder))
        except FileNotFoundError:
            entries = []
        paths = (entry.path for entry in entries if not entry.name.startswith((UNFINISHED, "reduce-")))
        unpack_into(target_dir, self._store, paths)


def unpack_into(target_dir: str, store: Store, paths: Iterable[str]) -> None:
    """Add what tasks saved to the files in a folder on this machine."""
    disk = LocalStore()
    disk.mkdir(target_dir)
    for path in paths:
        for name, text in json.loads(b"".join(store.read(path))).items():
            disk.write(f"{target_dir}/{os.path.basename(name)}", [a2b_base64(text)], append=True)


def _refused(text: str, next_step: str) -> TaskError:
    return TaskError(Failure("limit", text, next_step=next_step))
