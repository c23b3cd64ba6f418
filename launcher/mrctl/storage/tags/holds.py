"""Holds tell a garbage collection which batches of blobs are in use though no tag may list them.

Whoever writes a batch holds it first. Whoever reads a tag's blobs, or puts them into another tag, holds them
and then checks that the tag still lists them. So a blob with neither tag nor hold never gets one again.
"""

from __future__ import annotations

import json
import posixpath
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from mrctl.storage.store import Entry, Store
from mrctl.storage.tags.manifest import new_id
from mrctl.storage.tags.shelf import Shelf
from mrctl_cluster.errors import MrctlError, UnreachableError

LEASE_S = 86400  # the hold of a process that was killed lasts this long
HOLD, RELEASED = ".hold", ".released"
_RENEW_S = 600


class Hold:
    """It is renewed for as long as this process lives, or until it is released or handed over."""

    def __init__(self, store: Store, path: str) -> None:
        self.path = path
        self._store = store
        self._renewed = time.time()
        self._ended = threading.Event()

    @classmethod
    def take(cls, shelf: Shelf, batches: Iterable[str], folder: str | None = None) -> Hold:
        shelf.set_up()
        hold = cls(shelf.store, f"{folder or shelf.holds_dir}/{new_id()}{HOLD}")
        shelf.store.write(hold.path, [json.dumps(sorted(batches)).encode()])
        hold.keep()
        return hold

    def __enter__(self) -> Hold:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.end(error)

    def end(self, error: BaseException | None) -> None:
        """After a broken connection a change may still land, so then the hold is left to run out."""
        self.hand_over()
        if not isinstance(error, UnreachableError):
            with suppress(OSError, MrctlError):
                self.release()

    def keep(self) -> None:
        threading.Thread(target=self._renew, daemon=True).start()

    def hand_over(self) -> None:
        self._ended.set()

    def check(self) -> None:
        if self._has_lapsed():
            raise MrctlError(
                "the command stood still for so long that its blobs may have been collected",
                next_step="run it again",
            )

    def release(self) -> None:
        """A running collection may have read the tags before they changed, so it must see the hold."""
        self.hand_over()
        folder = posixpath.dirname(self.path)
        sweeps_dir = f"{posixpath.dirname(folder)}/sweeps"
        if folder != sweeps_dir and any(map(is_alive, self._store.list(sweeps_dir))):
            self._store.write(self.path + RELEASED, [])
        else:
            self._store.delete(self.path)

    def _has_lapsed(self) -> bool:
        return time.time() - self._renewed > LEASE_S / 2  # the clocks of two machines need not agree

    def _renew(self) -> None:
        while not self._ended.wait(_RENEW_S) and not self._has_lapsed():
            with suppress(OSError, MrctlError):
                self._store.touch(self.path)
                self._renewed = time.time()


def is_alive(hold: Entry) -> bool:
    return time.time() - hold.mtime < LEASE_S


def held_batches(store: Store, hold: Entry) -> list[str]:
    """One that is still being written counts for nothing: its writer has yet to check its tag."""
    try:
        return list(json.loads(b"".join(store.read(hold.path)))) if hold.size else []
    except (FileNotFoundError, ValueError):
        return []
