"""All the job records on one machine. Questions and answers are JSON, since they may cross SSH."""

from __future__ import annotations

import os
import re
import time
import traceback
from binascii import b2a_base64
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mrctl.job.cleanup import Cleanup, Janitor
from mrctl.job.driver import Work, detach, outcome_of
from mrctl.job.events import SUCCEEDED, error_fields
from mrctl.job.record import JobFolder, Record, lock_folder
from mrctl.storage.local import LocalStore
from mrctl_cluster.errors import MrctlError, UsageError

JOB_ID = re.compile(r"[0-9a-f]{8}")
Document = dict[str, Any]


class Ledger:
    def __init__(self, root: str, janitor: Janitor, *, tasks_run_here: bool = False) -> None:
        self._root = root
        self._cleanup = Cleanup(janitor, tasks_run_here=tasks_run_here)

    def start(self, record: Record, work: Work, receive: Callable[[JobFolder], None] | None = None) -> None:
        """Fork the job's driver. A second call for the same job does nothing."""
        folder = JobFolder(f"{self._root}/{record.id}")
        os.makedirs(folder.path, 0o700, exist_ok=True)
        if folder.has("job.json"):
            return
        if receive:  # before the lock: over a link that died in silence, this call may never end
            receive(folder)
        with lock_folder(folder.path) as lock:
            if folder.has("job.json"):
                return
            folder.save(record)
            if os.fork() == 0:
                try:
                    detach(folder)
                    for hold in self._cleanup.holds(record):
                        hold.keep()
                    began = time.monotonic()
                    outcome = outcome_of(work, folder)
                    self._cleanup.end(folder, replace(outcome, seconds=round(time.monotonic() - began, 3)))
                    lock.close()
                    self.sweep()
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(0)

    def jobs(
        self, key: str | None = None, limit: int | None = None, known: Container[str] = ()
    ) -> Iterator[Document]:
        """The newest first: each one's record, and the latest event of each kind. Of `known` ones, the id.

        Before them comes a document for each record that cannot be read.
        """
        found = []
        for folder in self._folders():
            if os.path.basename(folder.path) in known:
                yield {"id": os.path.basename(folder.path)}
                continue
            try:
                record = folder.record
            except MrctlError as error:
                if key and os.path.basename(folder.path).startswith(key):
                    raise
                yield {"unreadable": error_fields(error), "created": folder.created()}
                continue
            if key is None or record.id.startswith(key) or record.name == key:
                found.append(folder)
        for folder in sorted(found, key=lambda folder: -folder.record.created):
            if limit == 0:
                return
            latest = self._latest(folder)
            if folder.record.kind != "trial" or latest.get("finished", {}).get("state") != SUCCEEDED:
                yield {"record": folder.record.encode(), "latest": latest}
                limit = limit and limit - 1

    def events(self, job_id: str, skip: int, follow: bool) -> Iterator[Document]:
        """While nothing happens, an empty document now and then shows whether anyone still listens."""
        folder = self._folder(job_id)
        offset, began = 0, time.monotonic()
        settled = began
        while True:
            for event, end in folder.events(offset):
                offset, skip = end, skip - 1
                if skip < 0:
                    yield event
                if event["event"] == "finished":
                    return
            if not follow:
                return
            now = time.monotonic()
            if now - settled > 1:
                settled = now
                self._cleanup.settle(folder)
                yield {}
            time.sleep(min(0.003 + (now - began) / 500, 0.2))

    def kill(self, job_id: str) -> Iterator[Document]:
        self._folder(job_id).mark("kill")
        return iter(())

    def logged(self, job_id: str) -> Iterator[Document]:
        folder = f"{self._folder(job_id).path}/logs"
        tasks = os.listdir(folder) if os.path.isdir(folder) else []
        for task in sorted(tasks, key=lambda name: (name.rstrip("0123456789"), len(name), name)):
            yield {"task": task, "bytes": os.path.getsize(f"{folder}/{task}")}

    def logs(self, job_id: str, only: str | None = None) -> Iterator[Document]:
        folder = f"{self._folder(job_id).path}/logs"
        for task in (log["task"] for log in self.logged(job_id) if only in (None, log["task"])):
            with open(f"{folder}/{task}", encoding="utf-8", errors="backslashreplace") as file:
                yield {"task": task, "text": file.read()}

    def oob(self, job_id: str) -> Iterator[Document]:
        folder = self._folder(job_id)
        for entry in LocalStore().list(f"{folder.path}/oob") if folder.has("oob") else ():
            yield {"name": entry.name, "size": entry.size}

    def oob_data(self, job_id: str, name: str, length: int | None) -> Iterator[Document]:
        if not any(found["name"] == name for found in self.oob(job_id)):
            raise UsageError(
                f"job {job_id} has no side result named {name}",
                next_step=f"see which it has: mrctl jobs oob {job_id}",
            )
        for chunk in LocalStore().read(f"{self._folder(job_id).path}/oob/{name}", 0, length):
            yield {"data": b2a_base64(chunk).decode()}

    def purge(self, *job_ids: str) -> Iterator[Document]:
        """Forget jobs that have ended, with the results that only their records hold."""
        for folder in map(self._folder, job_ids):
            if "finished" not in self._latest(folder):
                raise UsageError(f"job {folder.record.id} is still running", next_step="kill it first")
            with lock_folder(folder.path):
                self._cleanup.forget(folder)
            yield {"id": folder.record.id}

    def sweep(self, everything: bool = False) -> Iterator[Document]:
        self._cleanup.sweep(self._folders(unrecorded=True), everything)
        return iter(())

    def _folders(self, *, unrecorded: bool = False) -> list[JobFolder]:
        names = filter(JOB_ID.fullmatch, os.listdir(self._root) if os.path.isdir(self._root) else ())
        folders = [JobFolder(f"{self._root}/{name}") for name in names]
        return [folder for folder in folders if unrecorded or folder.has("job.json")]

    def _folder(self, job_id: str) -> JobFolder:
        folder = JobFolder(f"{self._root}/{job_id}")
        if not (JOB_ID.fullmatch(job_id) and folder.has("job.json")):
            raise UsageError(
                f"there is no job {job_id}", next_step="see which there are with `mrctl jobs list`"
            )
        return folder

    def _latest(self, folder: JobFolder) -> dict[str, Document]:
        """The latest event of each kind, once what a killed driver left is settled."""
        latest = folder.latest_events()
        if "finished" in latest and folder.has("tidy"):
            return latest
        with suppress(MrctlError, OSError):
            self._cleanup.settle(folder)
        return folder.latest_events()
