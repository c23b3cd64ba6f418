"""Room on this machine's disk for one job: its shipped files, piped input and sorted runs."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import suppress

from mrctl.job.output import DRAFT_PREFIX
from mrctl.job.record import lock_folder
from mrctl.storage.local import LocalStore
from mrctl.storage.tags.holds import Hold
from mrctl_cluster.folders import cache_dir

_PREFIX = f"{DRAFT_PREFIX}scratch-"  # hidden from a job whose input holds it


class Scratch:
    """Removed on exit, unless a driver has taken it over. Its lock shows later sweeps that it is in use."""

    def __init__(self) -> None:
        self.path = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX, dir=_root()))
        self.bundle_dir = f"{self.path}/bundle"
        self.handed_over = False
        self.holds: list[Hold] = []  # on the blobs that the job reads
        self._lock = lock_folder(self.path)

    def __enter__(self) -> Scratch:
        return self

    def pass_holds(self) -> None:
        """The job's driver has them now."""
        while self.holds:
            self.holds.pop().hand_over()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        for hold in self.holds:
            hold.end(error)
        if not self.handed_over:
            LocalStore().delete(self.path)
            sweep_scratch()
        self._lock.close()


def sweep_scratch() -> None:
    """Remove what killed runs left behind."""
    for entry in os.scandir(_root()):
        with suppress(OSError):
            found = entry.stat(follow_symlinks=False)
            # A folder is locked a moment after it is made.
            if (
                entry.name.startswith(_PREFIX)
                and found.st_uid == os.getuid()
                and found.st_mtime < time.time() - 2
            ):
                with lock_folder(entry.path, wait=False):
                    LocalStore().delete(entry.path)


def _root() -> str:
    # Not /tmp unless asked: on many systems that is memory, and sorting spills because memory ran out.
    chosen = os.environ.get("TMPDIR", "")
    return chosen if os.path.isdir(chosen) else str(cache_dir())
