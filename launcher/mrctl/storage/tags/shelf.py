"""One user's tags, in one folder of a store.

tags/NAME/N.json  a tag's versions: its first, and its newest under the highest number
blobs/BATCH/      what one push or one job has written
holds/            what is in use, and drafts of tags
sweeps/           the garbage collections that are running

Nothing is locked. A version appears by a rename that fails if another writer has taken its number.

In HDFS, a tag's folder decides who reads the tag. Blobs are open to all who get into the shelf, but nobody
can list them, and a batch's name cannot be guessed.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count

from mrctl.storage.local import LocalStore
from mrctl.storage.store import Entry, Store
from mrctl.storage.tags.manifest import Tag, new_id
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.rest import BrokenConnectionError

IN_HOME = ".mrctl/data"
REMOVED = "~removed-"
DRAFT = ".draft"
OPEN_FILE, OPEN_FOLDER = 0o644, 0o711
_FOLDERS = {"tags": 0o755, "blobs": 0o1711, "holds": 0o1733, "sweeps": 0o755}
_VERSION = re.compile(r"(\d+)\.json")
_CANDIDATE = re.compile(r"(\d+)\.[0-9a-f]+\.draft")
_STEM = 200  # a name in a path has 255 bytes at most
_KNOWN_CHANGES = 64
_BREAKS = 5


class Shelf:
    def __init__(self, store: Store, root: str) -> None:
        self.store: Store = store.creating(OPEN_FILE) if isinstance(store, WebHdfs) else store
        self.root = root
        self.tags_dir, self.blobs_dir, self.holds_dir, self.sweeps_dir = (f"{root}/{n}" for n in _FOLDERS)
        self._ready = False

    def set_up(self) -> None:
        if not self._ready and not self.store.stat(self.sweeps_dir):
            self.store.mkdir(self.root, 0o700)
            if isinstance(self.store, WebHdfs):
                self.store.inherit_nothing(self.root)
            for name, mode in _FOLDERS.items():
                self.store.mkdir(f"{self.root}/{name}", mode)
        self._ready = True

    def folder_of(self, name: str) -> str:
        """HDFS takes no colon, and a Mac's disk does not tell `Logs` from `logs`."""
        from hashlib import sha256

        stem = name.replace(":", "=")[:_STEM]
        is_plain = len(stem) < _STEM and stem == stem.lower()
        return f"{self.tags_dir}/{stem}" + ("" if is_plain else f"~{sha256(name.encode()).hexdigest()[:32]}")

    def batch_of(self, path: str) -> str | None:
        below = path.removeprefix(f"{self.blobs_dir}/")
        return None if below == path else below.partition("/")[0]

    def names(self) -> list[str]:
        found = []
        for entry in self.listing(self.tags_dir):
            stem = entry.name.partition("~")[0]
            if entry.is_dir and 0 < len(stem) < _STEM:
                found.append(stem.replace("=", ":"))
            elif entry.is_dir and stem:
                with suppress(PermissionError):
                    found += [tag.name for tag in [self._newest(entry.path)] if tag]
        return sorted(found)

    def listing(self, folder: str) -> list[Entry]:
        try:
            return list(self.store.list(folder))
        except FileNotFoundError:
            return []

    def find(self, name: str) -> Tag | None:
        return self._newest(self.folder_of(name))

    def update(self, name: str, change: Callable[[Tag], Tag], change_id: str | None = None) -> Tag:
        """`change` gets the newest version, and is called again if another writer was quicker."""
        self.set_up()
        change_id, breaks = change_id or new_id(), 0
        for attempt in count():
            old = self.find(name) or Tag(name)
            if change_id in old.changes:  # it went through, and the answer was lost
                return old
            new = change(old)
            if new == old and old.version:
                return old
            now = time.time()
            new = new._replace(
                version=old.version + 1,
                modified=round(now, 3),
                # A tag that is made anew shares no number with its namesake, whose writers may be slow.
                successor=old.successor + 1 if old.version else int(now * 1e6),
                changes=(*old.changes, change_id)[-_KNOWN_CHANGES:],
            )
            try:
                if self._publish(old, new):
                    return new
            except BrokenConnectionError:
                breaks += 1
                if breaks == _BREAKS:
                    raise
            time.sleep(os.urandom(1)[0] / 256 * 0.01 * 2 ** min(attempt, 6))
        raise AssertionError

    def remove(self, name: str) -> bool:
        """Whether it was there. Its blobs wait for a garbage collection."""
        aside = f"{self.tags_dir}/{REMOVED}{new_id()}"
        try:
            self.store.rename(self.folder_of(name), aside)
        except FileNotFoundError:
            if not self.store.stat(aside):
                return False
        self.store.delete(aside)
        return True

    def open_batch(self, folder: str, inside: Iterable[Entry] = ()) -> None:
        """Let the readers of a tag read a batch, and the shelf's owner remove one that a guest wrote."""
        if not isinstance(self.store, WebHdfs):
            return
        from mrctl.storage.parallel import map_all

        hdfs, root = self.store, self.store.stat(self.root)

        def open_one(entry: Entry) -> None:
            hdfs.set_mode(entry.path, OPEN_FOLDER if entry.is_dir else OPEN_FILE)
            if entry.is_dir and root and root.owner != hdfs.user:
                hdfs.change_acl(entry.path, [f"user:{root.owner}:rwx"])

        map_all(open_one, [Entry(folder, True, 0, 0), *inside])

    def _newest(self, folder: str) -> Tag | None:
        while numbers := _numbers(_VERSION, self._files_in(folder)):
            path = f"{folder}/{max(numbers)}.json"
            try:
                data = b"".join(self.store.read(path))
            except (FileNotFoundError, MrctlError) as error:
                if isinstance(error, FileNotFoundError) or not self.store.stat(path):
                    continue  # a newer one has taken its place
                raise
            return Tag.decode(data, self.blobs_dir, self.store.show(path))
        return None

    def _files_in(self, folder: str) -> list[str]:
        """As of one moment. `LocalStore.list` leaves out what goes while it looks at the others."""
        if not isinstance(self.store, LocalStore):
            return [entry.name for entry in self.listing(folder)]
        try:
            return os.listdir(folder)
        except FileNotFoundError:
            return []

    def _publish(self, old: Tag, new: Tag) -> bool:
        """False if another writer was quicker.

        Old versions are removed, so a free number proves nothing by itself. Therefore the draft first enters
        the tag's folder, and only then is `old` checked. Whoever frees a number removes such drafts before.
        """
        store, folder, data = self.store, self.folder_of(new.name), new.encode(self.blobs_dir)
        draft = f"{self.holds_dir}/{new_id()}{DRAFT}"
        if not old.version:
            store.mkdir(draft, 0o700)
        store.write(file := draft if old.version else f"{draft}/0.json", [data])
        if isinstance(
            store, LocalStore
        ):  # the version before it goes at once, so it must outlast a power cut
            store.flush(file)
        try:
            if not old.version:
                store.rename(draft, folder)
                return True
            store.rename(draft, candidate := f"{folder}/{old.successor}.{new_id()}{DRAFT}")
            draft = candidate
            if self._newest(folder) == old:
                store.rename(draft, f"{folder}/{old.successor}.json")
                with suppress(OSError, MrctlError):  # the next writer does it
                    self._prune(folder)
                return True
        except (FileExistsError, FileNotFoundError):
            if not old.version and store.stat(folder) and not self._files_in(folder) and store.stat(folder):
                raise MrctlError(
                    f"the record of tag {new.name} is gone",
                    where=store.show(folder),
                    next_step=f"remove what is left of it: mrctl data rm {new.name}",
                ) from None
        except (OSError, MrctlError) as error:
            if not isinstance(error, UnreachableError):
                store.delete(draft)
            raise
        store.delete(draft)
        return False

    def _prune(self, folder: str) -> None:
        names = self._files_in(folder)
        newest = max(_numbers(_VERSION, names), default=0)
        for pattern, highest in ((_CANDIDATE, newest), (_VERSION, newest - 1)):
            for name in names:
                if (found := pattern.fullmatch(name)) and 0 < int(found[1]) <= highest:
                    self.store.delete(f"{folder}/{name}")


def _numbers(pattern: re.Pattern[str], names: Iterable[str]) -> list[int]:
    return [int(found[1]) for found in map(pattern.fullmatch, names) if found]
