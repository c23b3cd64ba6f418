"""The interface of the two engines, and the jobs that each knows of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from mrctl.job.events import RUNNING, Event, Finished, decode, error_from
from mrctl.job.ledger import Document
from mrctl.job.record import Record
from mrctl.job.scratch import Scratch
from mrctl.job.steps import PlannedStep
from mrctl.storage.store import Store
from mrctl.storage.tags.catalog import TagStore, open_tags
from mrctl.task.plan import Source
from mrctl_cluster.errors import MrctlError


class Watcher(Protocol):
    """Whoever shows the user how things stand."""

    def say(self, text: str) -> None: ...

    def add_bytes(self, label: str, count: int, total: int | None) -> None: ...

    def show_progress(self, mapped: float, reduced: float | None, status: str) -> None: ...


@dataclass(frozen=True)
class Job:
    record: Record
    latest: dict[str, Document]  # the latest event of each kind

    @property
    def finished(self) -> Finished | None:
        event = decode(self.latest["finished"]) if "finished" in self.latest else None
        return event if isinstance(event, Finished) else None

    @property
    def state(self) -> str:
        return self.finished.state if self.finished else RUNNING

    def ended(self) -> Finished:
        if not self.finished:
            job_id = self.record.id
            raise MrctlError(
                f"job {job_id} is still running", next_step=f"wait for it: mrctl jobs wait {job_id}"
            )
        return self.finished


class Unreadable(NamedTuple):
    """A record that is damaged, or of a later format."""

    error: MrctlError
    created: float


class Engine(ABC):
    cluster: str | None = None  # its name
    hdfs_home: str | None = None
    store: Store  # where its jobs write

    @cached_property
    def tags(self) -> TagStore:
        return open_tags(self.store)

    @abstractmethod
    def folders(self, job_id: str, scratch: Scratch) -> tuple[str, str]:
        """A new job's work folder, and the folder for a result that has no place of its own."""

    def stage(
        self, sources: Sequence[Source], watcher: Watcher, before_upload: Callable[[int], None]
    ) -> dict[Source, Source]:
        """Bring the input within the tasks' reach, and return where the files that had to move are now.

        `before_upload` is told how many bytes must travel.
        """
        before_upload(0)
        return {}

    @abstractmethod
    def start(
        self, record: Record, steps: Sequence[PlannedStep], scratch: Scratch, *, detached: bool
    ) -> None:
        """Hand the job to a driver. Its bundle is `scratch`'s."""

    @abstractmethod
    def ask(self, question: str, *args: Any) -> Iterator[Document]:
        """Call a method of the engine's `Ledger`."""

    def jobs(
        self, key: str | None = None, limit: int | None = None, unreadable: list[Unreadable] | None = None
    ) -> list[Job]:
        """`unreadable` gets the records that are passed over."""
        found = []
        for job in self.ask("jobs", key, limit):
            if "record" in job:
                found.append(Job(Record.decode(job["record"]), job["latest"]))
            elif unreadable is not None:
                unreadable.append(Unreadable(error_from(job["unreadable"]), job["created"]))
        return found

    def documents(self, job_id: str, *, follow: bool) -> Iterator[Document]:
        return filter(None, self.ask("events", job_id, 0, follow))

    def follow(self, job_id: str) -> Iterator[Event]:
        """All of a job's events, as they come, up to `Finished`."""
        return map(decode, self.documents(job_id, follow=True))
