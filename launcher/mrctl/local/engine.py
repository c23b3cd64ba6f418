"""The engine for this machine."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mrctl.job.chain import work_of
from mrctl.job.engine import Engine
from mrctl.job.ledger import Document, Ledger
from mrctl.job.record import JobFolder, Record
from mrctl.job.scratch import Scratch, sweep_scratch
from mrctl.job.steps import PlannedStep
from mrctl.local.work import LocalWork
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl_cluster.folders import state_dir


class LocalEngine(Engine):
    def __init__(self) -> None:
        self.store = LocalStore()
        self._root = f"{state_dir()}/jobs"
        self._ledger = Ledger(self._root, _Janitor(), tasks_run_here=True)

    def folders(self, job_id: str, scratch: Scratch) -> tuple[str, str]:
        return scratch.path, f"{self._root}/{job_id}/result"

    def start(
        self, record: Record, steps: Sequence[PlannedStep], scratch: Scratch, *, detached: bool
    ) -> None:
        client_pid = None if detached else os.getpid()
        work = work_of(
            steps, lambda step: LocalWork(step.plan, scratch.bundle_dir, client_pid), lambda _: self.store
        )
        self._ledger.start(replace(record, holds=[hold.path for hold in scratch.holds]), work)
        scratch.handed_over = True
        scratch.pass_holds()

    def ask(self, question: str, *args: Any) -> Iterator[Document]:
        answers: Iterator[Document] = getattr(self._ledger, question)(*args)
        return answers


class _Janitor:
    def store(self, record: Record) -> Store:
        return LocalStore()

    def stop(self, folder: JobFolder, succeeded: bool) -> None:
        """Tasks end by themselves once their driver no longer listens."""

    def sweep(self, running: list[Record], everything: bool) -> None:
        sweep_scratch()
