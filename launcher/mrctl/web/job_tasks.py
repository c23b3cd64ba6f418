"""A job's tasks: those in its record, and those that so far only YARN knows."""

from __future__ import annotations

from mrctl.job.engine import Job
from mrctl.job.events import FAILED, SUCCEEDED, Counters
from mrctl.job.ledger import Document
from mrctl.web.live_yarn import Activity
from mrctl.web.page import noted
from mrctl.web.sites import LIVE_S, ClusterSite, Site
from mrctl.web.timeline import Task


def tasks_of(site: Site, job: Job, events: list[Document]) -> tuple[list[Task], Counters]:
    """With the counters as they stand."""
    tasks = [_recorded(event) for event in events if event["event"] == "task"]
    if job.finished:
        return tasks, job.finished.counters
    activity = _activity(site, job) if isinstance(site, ClusterSite) and "submitted" in job.latest else None
    if not activity:
        return tasks, {}
    live = [task for attempts in activity.tasks.values() for task in attempts]
    return tasks + _unrecorded(live, tasks), activity.counters


def _recorded(event: Document) -> Task:
    usage = event.get("usage", {})
    return Task(
        event["task"],
        event["node"],
        event["started"],
        event["seconds"],
        FAILED if event["failed"] else SUCCEEDED,
        usage.get("map_cpu", 0) + usage.get("reduce_cpu", 0),
        max((value for name, value in usage.items() if name.endswith("_peak")), default=0),
    )


def _activity(site: ClusterSite, job: Job) -> Activity | None:
    record = job.record
    plain = record.kind == "streaming" or bool(record.spec.get("jar"))

    def fetch(last: Activity | None) -> Activity:
        return site.yarn.activity(record.id, last, plain=plain)

    return noted(site, site.follow(("activity", record.id), fetch, LIVE_S)).value


def _unrecorded(live: list[Task], recorded: list[Task]) -> list[Task]:
    """YARN calls a task running for a moment after it has reported its end."""
    latest: dict[tuple[str, str], float] = {}
    for task in recorded:
        key = (task.name.rpartition(".")[2], task.node)
        latest[key] = max(latest.get(key, 0), task.ended)
    return [task for task in live if latest.get((task.name, task.node), 0) < task.started]
