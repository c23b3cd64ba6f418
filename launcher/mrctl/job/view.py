"""A job as `--json` reports it. The terminal's and the web page's views are drawn from this document."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from mrctl.job.engine import Engine, Job


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def job_document(engine: Engine, job: Job, *, with_secrets: bool = False) -> dict[str, Any]:
    record, finished = job.record, job.finished
    progress = job.latest.get("progress", {})
    output = record.deliver_to.path if record.deliver_to else None
    if record.output:
        output = engine.store.show((finished and finished.result) or record.output.path)
    elif record.kind == "streaming":
        output = record.spec["output"]
    spec = dict(record.spec)
    if "env" in spec and not with_secrets:
        spec["env"] = dict.fromkeys(spec["env"], "(hidden)")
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
        "error": finished
        and finished.error
        and {k: finished.error[k] for k in ("what", "where", "next_step", "detail")},
        "spec": spec,
    }
