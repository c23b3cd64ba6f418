"""A job as `--json` reports it. The terminal's and the web page's views are drawn from this document."""

from __future__ import annotations

from copy import deepcopy
from datetime import datetime
from typing import Any

from mrctl.job.engine import Engine, Job
from mrctl.job.events import Finished, Progress, Submitted, TaskEnded, decode, error_words
from mrctl.task.monitor import OWN_GROUP
from mrctl.units import show_seconds

_HIDDEN = "(hidden)"


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def job_document(engine: Engine, job: Job, *, with_secrets: bool = False) -> dict[str, Any]:
    record, finished = job.record, job.finished
    progress = job.latest.get("progress", {})
    output = record.deliver_to.path if record.deliver_to else None
    if record.output:
        result = (finished and finished.result) or record.output.path
        output = record.output._replace(path=result).shown(engine.store)
    elif record.kind == "streaming":
        output = record.spec["output"]
    return {
        "id": record.id,
        "name": record.name,
        "kind": record.kind,
        "cluster": engine.cluster,
        "application_id": job.latest.get("submitted", {}).get("application_id"),
        "state": job.state,
        "started": timestamp(record.created),
        "seconds": finished.seconds if finished else None,
        "progress": {"map": progress.get("map", 0), "reduce": progress.get("reduce")},
        "status": job.latest.get("status", {}).get("text"),
        "output": output,
        "counters": finished.counters if finished else {},
        "error": finished and finished.error and error_words(finished.error),
        "spec": record.spec if with_secrets else _without_secrets(record.spec),
    }


def _without_secrets(spec: dict[str, Any]) -> dict[str, Any]:
    spec = deepcopy(spec)
    if "env" in spec:
        spec["env"] = dict.fromkeys(spec["env"], _HIDDEN)
    for step in (spec.get("outline") or {}).get("steps", ()):
        step["options"] = [
            [name, f"{value.partition('=')[0]}={_HIDDEN}" if name == "cmdenv" else value]
            for name, value in step["options"]
        ]
    return spec


def event_text(document: dict[str, Any]) -> str:
    event = decode(document)
    if isinstance(event, Submitted):
        text = f"submitted as {event.application_id}"
    elif isinstance(event, Progress):
        text = percentages(event.map, event.reduce)
    elif isinstance(event, TaskEnded):
        node = f" on {event.node}" if event.node else ""
        text = (
            f"{event.task} {'failed' if event.failed else 'ended'}{node} after {show_seconds(event.seconds)}"
        )
    elif isinstance(event, Finished):
        text = event.state + (f": {event.error['what']}" if event.error else "")
    else:
        text = f"{document['event']}: {event.text}"
    return text


def percentages(mapped: float, reduced: float | None) -> str:
    return f"map {mapped:.0%}" + ("" if reduced is None else f", reduce {reduced:.0%}")


def is_users_group(group: str) -> bool:
    """Whether these counters are the scripts' own."""
    return group != OWN_GROUP and not group.startswith(
        (f"{OWN_GROUP} step ", "org.apache.hadoop.", "Shuffle Errors")
    )
