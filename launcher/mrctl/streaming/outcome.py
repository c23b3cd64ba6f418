"""Enters an application that has ended into its job's record: its attempts, their logs, and what failed."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from mrctl.hadoop.yarn import Application, Yarn
from mrctl.job.events import TaskEnded
from mrctl.job.record import JobFolder
from mrctl.storage.store import Store
from mrctl.streaming.history import Attempt, History, read_history
from mrctl.streaming.logs import Container, Logs
from mrctl_cluster.errors import MrctlError

_KEPT_LOGS = 200
_HISTORY_WAIT_S = 10
_THREADS = 8


class FailedAttempt(NamedTuple):
    attempt: Attempt
    log: str
    syslog: str  # up to its failure


class Outcome:
    def __init__(
        self, folder: JobFolder, yarn: Yarn, logs: Logs, application: Application, history: History
    ) -> None:
        self._folder = folder
        self._yarn = yarn
        self._logs = logs
        self._application = application
        self._history = history

    def record(self, log_of: Callable[[Container], str], prefix: str = "") -> int:
        """Returns the number of lines in the tasks' logs. `prefix` goes before each task's name."""
        attempts = [a for a in self._history.attempts.values() if a.state in ("FINISHED", "FAILED")]
        tasks: dict[Container, str] = {}
        # One attempt of each task: the others would repeat it. The failed ones come first.
        latest = {attempt.task: attempt for attempt in attempts}
        for attempt in sorted(latest.values(), key=lambda attempt: attempt.state != "FAILED")[:_KEPT_LOGS]:
            tasks[attempt.container] = "tasks" if attempt.container in tasks else attempt.task
        with ThreadPoolExecutor(_THREADS) as pool:
            texts = dict(zip(tasks.values(), pool.map(log_of, tasks)))
        for attempt in attempts:
            seconds, failed = round(attempt.ended - attempt.started, 3), attempt.state == "FAILED"
            node = attempt.container.node
            self._folder.emit(
                TaskEnded(prefix + attempt.task, node, attempt.started, seconds, failed, attempt.usage)
            )
        for task, text in texts.items():
            if text:
                self._folder.save_log(prefix + task, text)
        return sum(text.count("\n") for text in texts.values())

    def failed_attempt(self, prefix: str = "") -> FailedAttempt | None:
        """The one that failed the application, if a task did."""
        history, logs = self._history, self._logs
        attempt = next(filter(None, map(history.attempts.get, history.failed_tasks)), None)
        if not attempt and self._application.final_status != "KILLED":
            master = self._yarn.master_of(self._application)
            attempt = _failed_in_master(Container(*master), logs) if master else None
        if not attempt:
            return None
        log = logs.stderr(attempt.container)
        if log and not history.attempts:
            self._folder.save_log(prefix + attempt.task, log)
        syslog = logs.tail(attempt.container, "syslog").partition(f"Diagnostics report from {attempt.id}")[0]
        return FailedAttempt(attempt, log, syslog)


def final_history(yarn: Yarn, hdfs: Store, application: Application, staging: str) -> History:
    """Nothing that goes wrong here may fail a job whose output is whole."""
    staging_dir = f"{staging}/{application.job_id}"
    history = read_history(hdfs, staging_dir)
    deadline = time.monotonic() + _HISTORY_WAIT_S
    with suppress(MrctlError):
        while not (history.complete or application.ended) and time.monotonic() < deadline:
            time.sleep(0.01)
            application = yarn.refresh(application)
            history = read_history(hdfs, staging_dir)
        if not history.complete:
            history.counters = yarn.counters(application)
    return history


def _failed_in_master(master: Container, logs: Logs) -> Attempt | None:
    """A master that runs the tasks itself may exit over a failed one before it has written its history."""
    pattern = r"(?s)(?:Diagnostics report from|Task:) (attempt_\w+)(?::| - exited :) (.*?)(?=\n\d{4}-|\Z)"
    found = re.search(pattern, logs.tail(master, "syslog"))
    return Attempt(found[1], master, error=found[2]) if found else None
