"""The places whose jobs and data the pages show: this machine, and perhaps a cluster."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable

from mrctl.hadoop.engine import HadoopEngine
from mrctl.job.engine import Engine, Job
from mrctl.job.ledger import Document
from mrctl.job.record import Record
from mrctl.web.feeds import Feeds, Reading, T
from mrctl.web.live_yarn import LiveYarn
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.rest import Http

LIVE_S = 1.0  # the age up to which news counts as fresh
_REFUSED_PAUSE_S = 60.0


class Site:
    """This machine, as it is."""

    key = "local"
    name = "this machine"
    title = "This machine"

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.stopping: set[str] = set()  # the jobs that the user has killed here
        self._feeds = Feeds()

    def connect(self) -> None:
        """Raises if the site cannot be asked anything now."""

    def read(self, key: Hashable, fetch: Callable[[], T], max_age_s: float) -> Reading[T]:
        return self.follow(key, lambda _: fetch(), max_age_s)

    def follow(self, key: Hashable, fetch: Callable[[T | None], T], max_age_s: float) -> Reading[T]:
        def connected(last: T | None) -> T:
            self.connect()
            return fetch(last)

        return self._feeds.read(key, connected, max_age_s)

    def jobs(self, max_age_s: float = LIVE_S) -> Reading[dict[str, Job]]:
        """By id. One that has ended is read only once."""

        def fetch(last: dict[str, Job] | None) -> dict[str, Job]:
            ended = {job_id: job for job_id, job in (last or {}).items() if "finished" in job.latest}
            jobs = (
                Job(Record.decode(answer["record"]), answer["latest"])
                if "record" in answer
                else ended[answer["id"]]
                for answer in self.engine.ask("jobs", None, None, frozenset(ended))
                if "unreadable" not in answer
            )
            return {job.record.id: job for job in jobs}

        return self.follow("jobs", fetch, max_age_s)

    def events(self, job: Job) -> Reading[list[Document]]:
        """Each is read only once."""

        def fetch(last: list[Document] | None) -> list[Document]:
            seen = last or []
            if seen and seen[-1]["event"] == "finished":
                return seen
            return [*seen, *self.engine.ask("events", job.record.id, len(seen), False)]

        return self.follow(("events", job.record.id), fetch, 0 if job.finished else LIVE_S)


class ClusterSite(Site):
    key = "cluster"

    def __init__(self, engine: HadoopEngine) -> None:
        super().__init__(engine)
        session = self.session = engine.session
        self.name = session.cluster.name
        self.title = f"Cluster {self.name}"
        session.gateway.reconnect_s = 0  # the pages ask again by themselves, and say meanwhile what is wrong
        self.http = Http(session.gateway.open_socket, timeout_s=10)
        self.yarn = LiveYarn(engine.access, self.http)
        self._connecting = threading.Lock()
        self._failure: tuple[MrctlError, float] | None = None  # and until when it stands
        self._refusals = 0

    def connect(self) -> None:
        """A login that was refused is tried ever more rarely, or the gateway might lock the user out."""
        with self._connecting:
            if self._failure and time.monotonic() < self._failure[1]:
                raise self._failure[0].with_traceback(None)
            try:
                self.session.gateway.connect()
            except UnreachableError as error:
                self._failure = (error, time.monotonic() + 2)
                raise
            except MrctlError as error:
                refusal = UnreachableError(error.what, where=error.where, next_step=error.next_step)
                self._failure = (refusal, time.monotonic() + _REFUSED_PAUSE_S * 2**self._refusals)
                self._refusals += 1
                raise refusal from error
            self._failure, self._refusals = None, 0
