"""The list of jobs, and each job's pages."""

from __future__ import annotations

import posixpath
import re
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, redirect, render_template, url_for
from werkzeug import Response

from mrctl.job.engine import Job
from mrctl.job.events import FAILED, RUNNING, Counters
from mrctl.job.ledger import Document
from mrctl.job.side_results import list_side_results, read_side_result
from mrctl.job.view import event_text, is_users_group, job_document
from mrctl.task.monitor import OWN_GROUP
from mrctl.web.browse import DATA_AGE_S, browse, crumbs
from mrctl.web.feeds import Reading
from mrctl.web.job_result import Result, find_result
from mrctl.web.job_spec import asked
from mrctl.web.job_tasks import tasks_of
from mrctl.web.page import arguments, keep_live, matches, noted, paged, site_called, sites
from mrctl.web.preview import WINDOW_BYTES, preview_chunks
from mrctl.web.sites import LIVE_S, Site
from mrctl.web.timeline import Task, lay_out, natural_order
from mrctl_cluster.errors import UsageError

pages = Blueprint("jobs", __name__)
_JOB = "/jobs/<where>/<job_id>"
_TASK_ORDERS: dict[str, Callable[[Task], Any]] = {
    "started": lambda task: task.started,
    "time": lambda task: -task.seconds,
    "memory": lambda task: -task.peak_bytes,
    "node": lambda task: natural_order(task.node),
}


class _NotYet(Exception):
    def __init__(self, reading: Reading[Any]) -> None:
        self.reading = reading


@pages.errorhandler(_NotYet)
def _wait(reason: _NotYet) -> str:
    keep_live()
    return render_template("waiting.html", reading=reason.reading)


@pages.get("/")
def index() -> str:
    keep_live()
    readings = [(site, noted(site, site.jobs())) for site in sites()]
    jobs = [(site, job) for site, reading in readings for job in (reading.value or {}).values()]
    found = [(site, job) for site, job in jobs if matches(site.name, job.state, *_searched(job))]
    state = arguments().get("state")
    chosen = [pair for pair in found if state in (None, pair[1].state)]
    return render_template(
        "jobs.html",
        readings=readings,
        any_jobs=bool(jobs),
        states=Counter(job.state for _, job in found),
        jobs=paged(sorted(chosen, key=lambda pair: -pair[1].record.created)),
        summary=_summary,
    )


@pages.get(_JOB)
def overview(where: str, job_id: str) -> str:
    site, job, events = _open(where, job_id)
    tasks, counters = tasks_of(site, job, events)
    side_results = None
    if job.finished:
        reading = site.read(("oob", job_id), lambda: list_side_results(site.engine, job_id), DATA_AGE_S)
        side_results = noted(site, reading).value
    return _render(
        "job.html",
        site,
        job,
        timeline=lay_out(tasks) if tasks else None,
        submitted=next((event["time"] for event in events if event["event"] == "submitted"), None),
        states=Counter(task.state for task in tasks),
        culprit=next((task.name for task in reversed(tasks) if task.state == FAILED), None),
        counters=_sorted_counters(counters),
        own_counters=counters.get(OWN_GROUP, {}),
        result=_result(site, job),
        side_results=side_results,
        asked=asked(job_document(site.engine, job)),
        **_news(events),
    )


@pages.get(f"{_JOB}/tasks")
def tasks(where: str, job_id: str) -> str:
    site, job, events = _open(where, job_id)
    attempts, _ = tasks_of(site, job, events)

    def log_sizes() -> dict[str, int]:
        return {log["task"]: log["bytes"] for log in site.engine.ask("logged", job_id)}

    logs = noted(site, site.read(("logged", job_id, job.state), log_sizes, LIVE_S)).value or {}
    found = [t for t in attempts if matches(t.name, t.node, t.state, "stderr" if t.name in logs else "")]
    order = _TASK_ORDERS.get(arguments().get("sort", ""), _TASK_ORDERS["started"])
    return _render(
        "tasks.html",
        site,
        job,
        tasks=paged(sorted(found, key=order)),
        logs=logs,
        other_logs=sorted(logs.keys() - {task.name for task in attempts}),
    )


@pages.get(f"{_JOB}/stderr")
def stderr(where: str, job_id: str) -> str:
    site, job = _find(where, job_id)
    task = arguments().get("task") or abort(404)

    def fetch() -> str:
        return "".join(log["text"] for log in site.engine.ask("logs", job_id, task))

    reading = noted(site, site.read(("stderr", job_id, task), fetch, LIVE_S))
    return _render("stderr.html", site, job, task=task, reading=reading)


@pages.get(f"{_JOB}/events")
def events(where: str, job_id: str) -> str:
    site, job, documents = _open(where, job_id)
    lines = [(number, document["time"], event_text(document)) for number, document in enumerate(documents)]
    return _render("events.html", site, job, events=paged([e for e in reversed(lines) if matches(e[2])]))


@pages.get(f"{_JOB}/result")
def result(where: str, job_id: str) -> str:
    site, job = _find(where, job_id)
    reading = _result(site, job)
    shown: dict[str, Any] = {}
    if reading and (found := reading.value):
        inside = posixpath.normpath(f"/{arguments().get('path', '').lstrip('/')}")
        shown = browse(site, found.store, found.path + inside.rstrip("/"))
        shown.update(crumbs=crumbs(inside), path=inside)
    return _render("result.html", site, job, result=reading, **shown)


@pages.get(f"{_JOB}/side-result")
def side_result(where: str, job_id: str) -> str:
    site, job = _find(where, job_id)
    name = arguments().get("name") or abort(404)
    reading = site.read(
        ("oob", job_id, name),
        lambda: preview_chunks(list(read_side_result(site.engine, job_id, name, WINDOW_BYTES + 1)), name),
        DATA_AGE_S,
    )
    return _render("side_result.html", site, job, name=name, reading=noted(site, reading))


@pages.post(f"{_JOB}/kill")
def kill(where: str, job_id: str) -> Response:
    site = site_called(where)
    site.connect()
    list(site.engine.ask("kill", job_id))
    site.stopping.add(job_id)
    return redirect(url_for(".overview", where=where, job_id=job_id), 303)


def _find(where: str, job_id: str) -> tuple[Site, Job]:
    site = site_called(where)
    reading = site.jobs()
    if job_id not in (reading.value or {}):
        reading = site.jobs(0)
    noted(site, reading)
    job = (reading.value or {}).get(job_id)
    if job is None and (reading.pending or reading.error):
        raise _NotYet(reading)
    if job is None:
        raise UsageError(f"there is no job {job_id} on {site.name}", next_step="choose one under Jobs")
    if not job.finished:
        keep_live()
    return site, job


def _open(where: str, job_id: str) -> tuple[Site, Job, list[Document]]:
    site, job = _find(where, job_id)
    reading = noted(site, site.events(job))
    if reading.value is None and not reading.unreachable:
        raise _NotYet(reading)
    documents = reading.value or []
    if not (documents and documents[-1]["event"] == "finished"):
        keep_live()
    return site, job, documents


def _result(site: Site, job: Job) -> Reading[Result] | None:
    if not (job.finished and job.finished.result):
        return None
    key = ("result", job.record.id)
    return noted(site, site.read(key, lambda: find_result(site.engine, job), DATA_AGE_S))


def _render(template: str, site: Site, job: Job, **values: Any) -> str:
    return render_template(template, site=site, job=_summary(site, job), **values)


def _summary(site: Site, job: Job) -> dict[str, Any]:
    document = job_document(site.engine, job)
    if job.state == RUNNING:
        document["seconds"] = max(round(time.time() - job.record.created), 0)
        if job.record.id in site.stopping:
            document["state"] = "stopping"
    if error := document["error"]:  # by now, another job may be the latest
        error["next_step"] = error["next_step"].replace("jobs logs @", f"jobs logs {job.record.id}")
    return {**document, "created": job.record.created, "ended": job.state != RUNNING}


def _searched(job: Job) -> list[str]:
    record = job.record
    scripts = (record.spec.get(name) or "" for name in ("mapper", "reducer", "program", "jar"))
    application = job.latest.get("submitted", {}).get("application_id", "")
    return [record.id, record.name, application, *scripts, *record.spec.get("inputs", ())]


def _news(events: list[Document]) -> dict[str, str | None]:
    """The step that the job is at, and a note that no progress has overtaken."""
    step = note = None
    for event in events:
        if event["event"] == "note" and (found := re.fullmatch(r"step (\d+ of \d+)", event["text"])):
            step = found[1]
        elif event["event"] in ("note", "progress", "task"):
            note = event.get("text")
    return {"step": step, "note": note}


def _sorted_counters(counters: Counters) -> tuple[Counters, Counters]:
    """The user's and mrctl's; and Hadoop's own, which are many and rarely wanted."""
    users = {group: values for group, values in counters.items() if is_users_group(group)}
    own = {group: values for group, values in counters.items() if group.partition(" ")[0] == OWN_GROUP}
    first = {**users, **own}
    return first, {group: values for group, values in counters.items() if group not in first}
