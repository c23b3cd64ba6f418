"""Stays with a submitted application to its end, through outages, and never lets it wait in silence."""

from __future__ import annotations

import time
from typing import Protocol

from mrctl.hadoop.capacity import no_workers
from mrctl.hadoop.yarn import Application, Json, Yarn
from mrctl.job.driver import check_not_killed
from mrctl.job.events import Note
from mrctl.job.record import JobFolder
from mrctl.storage.hdfs_errors import SafeModeError
from mrctl.storage.outages import OUTAGE_S
from mrctl_cluster.errors import UnreachableError
from mrctl_cluster.rest import HttpError

_NO_WORKERS_S = 300
_QUIET_WAIT_S = 10
_SMALL_JOB_S = 4  # a master's first answer costs it a second of CPU, which a short job should not pay


class Observer(Protocol):
    def is_done(self) -> bool:
        """Asked often. True ends the wait before YARN has wound the application up. May raise."""

    def look(self, application: Application) -> None:
        """Asked every second or so while the application runs."""


def follow(yarn: Yarn, application: Application, folder: JobFolder, observer: Observer) -> Application:
    began = refreshed = looked = answered = with_workers = with_tasks = time.monotonic()
    said: set[str] = set()

    def say_once(text: str) -> None:
        if text not in said:
            said.add(text)
            folder.emit(Note(text))

    while True:
        check_not_killed(folder)
        now = time.monotonic()
        age = now - began
        try:
            if observer.is_done() or application.ended:
                return application
            if now - refreshed > min(0.2 + age / 20, 2):
                refreshed, application = now, yarn.refresh(application)
            if age > _SMALL_JOB_S and now - looked > min(1 + age / 60, 5) and not application.ended:
                looked = now
                if yarn.nodes():
                    with_workers = now
                elif now - with_workers > _NO_WORKERS_S:
                    raise no_workers()
                else:
                    say_once("the cluster has no live workers; waiting a few minutes for one to return")
                if application.state == "RUNNING":
                    observer.look(application)
                    if now - with_tasks > _QUIET_WAIT_S and not _is_starved(yarn.job(application)):
                        with_tasks = now
                    elif now - with_tasks > 3 * _QUIET_WAIT_S:
                        say_once(
                            "waiting for room: no worker has the memory free that the job's tasks ask for"
                        )
                elif age > _QUIET_WAIT_S and not yarn.master_of(application):
                    say_once("waiting for room: other jobs fill the cluster or your share of it")
            answered = now
        except (UnreachableError, HttpError, SafeModeError) as error:
            if now - answered > OUTAGE_S:
                raise
            say_once(f"{error.what}; waiting for it")
            time.sleep(1)
        time.sleep(0.2 if age < 0.8 else min(0.01 + age / 200, 0.5))  # no master starts within a second


def _is_starved(answer: Json) -> bool:
    job = answer.get("job", {})
    running, pending = (
        sum(int(job.get(kind + state, 0)) for kind in ("maps", "reduces")) for state in ("Running", "Pending")
    )
    return pending > 0 and not running
