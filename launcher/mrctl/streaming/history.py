"""A job's attempts and counters, from the file that its master writes.

The file is whole a moment after the output is, and reading it needs no history server.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mrctl.job.events import Counters
from mrctl.storage.paths import is_within
from mrctl.storage.store import Store
from mrctl.streaming.avro import AvroReader
from mrctl.streaming.logs import Container
from mrctl.streaming.tuning import Settings
from mrctl.task.monitor import OWN_GROUP
from mrctl_cluster.errors import MrctlError

_STAGING = "yarn.app.mapreduce.am.staging-dir"
_TASK_COUNTERS = "org.apache.hadoop.mapreduce.TaskCounter"


@dataclass
class Attempt:
    id: str  # attempt_CLUSTER_JOB_m_000003_0
    container: Container
    started: float = 0
    ended: float = 0
    state: str = ""
    error: str = ""
    usage: dict[str, float] = field(default_factory=dict)

    @property
    def is_map(self) -> bool:
        return "_m_" in self.id

    @property
    def task(self) -> str:
        return f"{'map' if self.is_map else 'reduce'}-{int(self.id.split('_')[-2])}"


@dataclass
class History:
    attempts: dict[str, Attempt] = field(default_factory=dict)
    failed_tasks: list[str] = field(default_factory=list)  # the last attempt of each
    counters: Counters = field(default_factory=dict)
    reducers: int = 0
    complete: bool = False


def keeping_history(staging: str, settings: Settings) -> dict[str, str]:
    """With these settings the master leaves its staging folder, and the file in it, for mrctl to remove."""
    if not is_within(staging, settings.get(_STAGING, "/")):  # it would never be found
        return {}
    return {"mapreduce.task.files.preserve.filepattern": ".*", "mapreduce.jobhistory.jhist.format": "binary"}


def read_history(hdfs: Store, staging_dir: str) -> History:
    """That of the job's latest master, as far as it can be read."""
    history = History()
    with suppress(MrctlError, OSError, EOFError, ValueError, LookupError):
        paths = [entry.path for entry in hdfs.list(staging_dir) if entry.name.endswith(".jhist")]
        parse_history(hdfs.read(sorted(paths, key=lambda path: (len(path), path))[-1]), history)
    return history


def parse_history(chunks: Iterable[bytes], history: History) -> None:
    reader = AvroReader(chunks)
    reader.line()  # names the encoding
    for record in reader.values(json.loads(reader.line())):
        kind, event = record["type"], record["event"]
        if kind == "JOB_INITED":
            history.reducers = event["totalReduces"]
        elif kind.endswith("_ATTEMPT_STARTED"):
            container = Container(event["containerId"], f"{event['trackerName']}:{event['httpPort']}")
            history.attempts[event["attemptId"]] = Attempt(
                event["attemptId"], container, event["startTime"] / 1000
            )
        elif "_ATTEMPT_" in kind and (attempt := history.attempts.get(event["attemptId"])):
            attempt.ended, attempt.state = event["finishTime"] / 1000, kind.rpartition("_")[2]
            attempt.error = event.get("error") or ""
            attempt.usage = _usage(attempt, _groups(event.get("counters") or {}).get(_TASK_COUNTERS, {}))
        elif kind == "TASK_FAILED":
            history.failed_tasks.append(event["failedDueToAttempt"])
        elif kind in ("JOB_FINISHED", "JOB_FAILED", "JOB_KILLED", "JOB_ERROR"):
            history.counters = _counters(event.get("totalCounters") or {}, history.reducers)
            history.complete = True


def _groups(counters: dict[str, Any]) -> Counters:
    return {
        group["name"]: {counter["name"]: counter["value"] for counter in group["counts"]}
        for group in counters.get("groups", ())
    }


def _usage(attempt: Attempt, counts: dict[str, int]) -> dict[str, float]:
    """Of the task's JVM and its children."""
    if "CPU_MILLISECONDS" not in counts:
        return {}
    half, role = ("map", "mapper") if attempt.is_map else ("reduce", "reducer")
    return {
        f"{half}_seconds": round(attempt.ended - attempt.started, 3),
        f"{half}_cpu": counts["CPU_MILLISECONDS"] / 1000,
        f"{role}_peak": max(
            (count for name, count in counts.items() if "PHYSICAL_MEMORY" in name), default=0
        ),
    }


def _counters(totals: dict[str, Any], reducers: int) -> Counters:
    """Hadoop's, and the record counts again under the names that `mrctl run` gives them."""
    groups = _groups(totals)
    if _TASK_COUNTERS in groups:
        names = [f"{stage} {side} records" for stage in ("map", "reduce") for side in ("input", "output")]
        groups.setdefault(OWN_GROUP, {}).update(
            (name, groups[_TASK_COUNTERS].get(name.upper().replace(" ", "_"), 0))
            for name in names[: 4 if reducers else 2]
        )
    return groups
