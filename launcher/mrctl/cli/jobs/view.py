"""Jobs and their events as text for a terminal."""

from __future__ import annotations

import shlex
from typing import Any

from mrctl.job.events import RUNNING
from mrctl.job.view import event_text, percentages, timestamp
from mrctl.units import show_seconds


def job_rows(documents: list[dict[str, Any]]) -> list[tuple[str, ...]]:
    rows = [
        (d["id"], _state(d), _clock(d["started"]), _time(d), d["cluster"] or "(here)", d["name"])
        for d in documents
    ]
    return [("ID", "STATE", "STARTED", "TIME", "WHERE", "NAME"), *rows]


def job_details(document: dict[str, Any]) -> list[tuple[str, str]]:
    spec = document["spec"]
    details = {
        "id": document["id"],
        "name": document["name"],
        "state": _state(document),
        "status": document["status"],
        "where": f"cluster {document['cluster']}" if document["cluster"] else "this machine",
        "application": document["application_id"],
        "started": _clock(document["started"]),
        "time": _time(document),
        **{name: spec.get(name) for name in ("cwd", "program", "jar", "mapper", "combiner", "reducer")},
        "input": shlex.join(spec.get("inputs", ())),
        "output": document["output"] or "stdout",
    }
    return [(name, str(value)) for name, value in details.items() if value]


def event_line(document: dict[str, Any]) -> str:
    return f"{_clock(timestamp(document['time']))}  {event_text(document)}"


def _state(document: dict[str, Any]) -> str:
    progress = document["progress"]
    running = document["state"] == RUNNING
    return str(document["state"]) + (
        f" ({percentages(progress['map'], progress['reduce'])})" if running else ""
    )


def _time(document: dict[str, Any]) -> str:
    return "" if document["seconds"] is None else show_seconds(document["seconds"])


def _clock(moment: str) -> str:
    return moment[:19].replace("T", " ")
