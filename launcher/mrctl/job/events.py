"""What happens to a job. The progress bar, `--json` and the job's record all read this one stream."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass, field
from typing import Any, Union

from mrctl.job.diagnosis import ScriptError
from mrctl_cluster.errors import MrctlError, UsageError

RUNNING, SUCCEEDED, FAILED, KILLED = "running", "succeeded", "failed", "killed"
Counters = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Submitted:
    application_id: str


@dataclass(frozen=True)
class Progress:
    map: float  # 0 to 1
    reduce: float | None  # None in a map-only job


@dataclass(frozen=True)
class Note:
    """Something that the user should know, such as why the job waits."""

    text: str


@dataclass(frozen=True)
class Status:
    """A script's `reporter:status:` line."""

    text: str


@dataclass(frozen=True)
class TaskEnded:
    task: str
    node: str
    started: float
    seconds: float
    failed: bool
    usage: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Finished:
    state: str
    result: str | None = None  # the folder of parts, in the engine's store
    stamp: str | None = None  # of the result, to tell when it has been changed
    counters: Counters = field(default_factory=dict)
    log_lines: int = 0
    seconds: float = 0
    error: dict[str, Any] | None = None


Event = Union[Submitted, Progress, Note, Status, TaskEnded, Finished]
_KINDS = {
    "submitted": Submitted,
    "progress": Progress,
    "note": Note,
    "status": Status,
    "task": TaskEnded,
    "finished": Finished,
}
_ERROR_WORDS = ("what", "where", "next_step", "detail")


def error_fields(error: MrctlError) -> dict[str, Any]:
    fields = {name: getattr(error, name) for name in (*_ERROR_WORDS, "exit_code")}
    return {**fields, "script": error.role} if isinstance(error, ScriptError) else fields


def error_words(fields: dict[str, Any]) -> dict[str, Any]:
    """Those of an error's fields that the user reads."""
    return {name: fields[name] for name in _ERROR_WORDS}


def error_from(fields: dict[str, Any]) -> MrctlError:
    kind = UsageError if fields["exit_code"] == UsageError.exit_code else MrctlError
    return kind(**error_words(fields))


def encode(event: Event) -> dict[str, Any]:
    kind = next(name for name, kind in _KINDS.items() if isinstance(event, kind))
    return {"time": round(time.time(), 3), "event": kind, **asdict(event)}


def decode(document: dict[str, Any]) -> Event:
    fields = {name: value for name, value in document.items() if name not in ("time", "event")}
    event: Event = _KINDS[document["event"]](**fields)
    return event
