"""Ends jobs and removes what they leave behind: in a job's driver, or later, if that was killed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from mrctl.job.events import FAILED, KILLED, SUCCEEDED, Finished, error_fields
from mrctl.job.output import abandon
from mrctl.job.record import JobFolder, Record, lock_folder
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.storage.tags.holds import Hold
from mrctl_cluster.errors import MrctlError

KEPT_DAYS = 30


class Janitor(Protocol):
    """An engine's share of cleaning up."""

    def store(self, record: Record) -> Store: ...

    def stop(self, folder: JobFolder, succeeded: bool) -> None:
        """End all that still runs for this job, and remove what only this engine knows of."""

    def sweep(self, running: list[Record], everything: bool) -> None:
        """Remove what belongs to no job: what is no longer worth keeping, or all of it."""


class Cleanup:
    def __init__(self, janitor: Janitor, *, tasks_run_here: bool) -> None:
        self._janitor = janitor
        self._tasks_run_here = tasks_run_here

    def holds(self, record: Record) -> list[Hold]:
        return [Hold(self._janitor.store(record), path) for path in record.holds]

    def end(self, folder: JobFolder, outcome: Finished) -> None:
        """Whoever killed the job waits until it is really gone. Others get their answer first.

        But tasks that failed here may have filled the disk, and then the answer needs their room.
        """
        if outcome.state == KILLED or (outcome.state == FAILED and self._tasks_run_here):
            with suppress(MrctlError, OSError):
                self._tidy(folder, succeeded=False)
        with suppress(MrctlError, OSError):
            self._release(folder.record)
        folder.emit(outcome)
        self._tidy(folder, succeeded=outcome.state == SUCCEEDED)

    def settle(self, folder: JobFolder) -> None:
        """Do what is left undone, if the job's driver is gone. Raises if its end cannot be recorded."""
        with suppress(BlockingIOError), lock_folder(folder.path, wait=False):
            state = folder.final_state()
            try:
                if not state:
                    lost = MrctlError(
                        "the process that drove the job was killed, or its machine restarted",
                        next_step=f"run it again: mrctl jobs rerun {folder.record.id}",
                    )
                    folder.emit(Finished(FAILED, error=error_fields(lost)))
            finally:
                with suppress(MrctlError, OSError):  # the next sweep tries again
                    self._tidy(folder, succeeded=state == SUCCEEDED)

    def forget(self, folder: JobFolder) -> None:
        record = folder.record
        self._tidy(folder, succeeded=False)
        if not record.output:
            self._janitor.store(record).delete(record.parts_dir)
        LocalStore().delete(f"{folder.path}/job.json")  # first, so that nobody takes the rest for a job
        LocalStore().delete(folder.path)

    def sweep(self, folders: Iterable[JobFolder], everything: bool) -> None:
        """Clean up after drivers that were killed, and forget old jobs."""
        running, tidy = [], []
        for folder in folders:
            with suppress(MrctlError, OSError):  # the next sweep tries again
                age_days = (time.time() - os.stat(folder.path).st_mtime) / 86400
                if not folder.has("job.json"):
                    if age_days > 1:
                        LocalStore().delete(folder.path)
                    continue
                if not folder.has("tidy"):
                    self.settle(folder)
                if not folder.has("tidy"):
                    running.append(folder.record)
                elif age_days > KEPT_DAYS:
                    self.forget(folder)
                # Any other work folder lies among the user's own files.
                elif not self._tasks_run_here and folder.record.work_dir.endswith(f"/{folder.record.id}"):
                    tidy.append(folder)
        with suppress(MrctlError, OSError):
            self._sweep_late_writes(tidy)
        self._janitor.sweep(running, everything)

    def _sweep_late_writes(self, tidy: list[JobFolder]) -> None:
        """A task on a worker that was cut off may write after its job's end, and so remake its folders."""
        by_work_dir = {folder.record.work_dir: folder for folder in tidy}
        for parent, any_job in {os.path.dirname(path): job for path, job in by_work_dir.items()}.items():
            for entry in self._janitor.store(any_job.record).list(parent):
                if folder := by_work_dir.get(entry.path):
                    self._remove_work(folder.record, succeeded=folder.final_state() == SUCCEEDED)

    def _tidy(self, folder: JobFolder, *, succeeded: bool) -> None:
        if folder.has("tidy"):
            return
        self._janitor.stop(folder, succeeded)
        self._remove_work(folder.record, succeeded=succeeded)
        self._release(folder.record)
        folder.mark("tidy")

    def _remove_work(self, record: Record, *, succeeded: bool) -> None:
        store = self._janitor.store(record)
        store.delete(record.work_dir)
        if record.output:
            abandon(store, record.output, record.id)
        elif not succeeded:
            store.delete(record.parts_dir)

    def _release(self, record: Record) -> None:
        for hold in self.holds(record):
            with suppress(FileNotFoundError, PermissionError):  # the tag's owner has closed the way
                hold.release()
