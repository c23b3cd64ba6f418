"""The cluster: its services, each node's health, slots and storage, and who uses it."""

from __future__ import annotations

import os
import shutil
from typing import Any, NamedTuple

from flask import Blueprint, render_template

from mrctl.hadoop.capacity import TASK_MB
from mrctl.hadoop.yarn import Json, tag_of
from mrctl.web.page import cluster_site, keep_live, noted, site_called
from mrctl.web.sites import LIVE_S, ClusterSite
from mrctl.web.timeline import natural_order
from mrctl_cluster.folders import state_dir
from mrctl_cluster.health import Health, Worker, examine

pages = Blueprint("cluster", __name__)


class Node(NamedTuple):
    name: str
    worker: Worker
    state: str
    busy: int
    free: int


@pages.get("/cluster")
def overview() -> str:
    keep_live()
    site, shown = cluster_site(), {}
    if site:
        reading = noted(site, site.read("health", lambda: _look(site), LIVE_S))
        shown = {"reading": reading, **(_describe(*reading.value) if reading.value else {})}
    return render_template("cluster.html", site=site, machine=_this_machine(), **shown)


def _look(site: ClusterSite) -> tuple[Health, list[Json]]:
    health = examine(site.session.cluster, site.http)
    site.connect()  # a link that broke meanwhile makes every service look down
    return health, site.yarn.active() if health.services["resourcemanager"] == "up" else []


def _describe(health: Health, applications: list[Json]) -> dict[str, Any]:
    nodes = [node_of(name, health.workers[name]) for name in sorted(health.workers, key=natural_order)]
    own_tag = tag_of("")
    for application in applications:
        tags = (application.get("applicationTags") or "").split(",")
        application["job_id"] = next((t.removeprefix(own_tag) for t in tags if t.startswith(own_tag)), None)
    return {
        "health": health,
        "nodes": sorted(nodes, key=lambda node: node.state == "healthy"),
        "applications": sorted(applications, key=lambda application: int(application["startedTime"])),
    }


def node_of(name: str, worker: Worker) -> Node:
    """A slot is room for one task of the usual size, so a larger task fills several."""
    up = [worker.datanode, worker.nodemanager].count("up")
    memory_mb = worker.memory_mb if worker.nodemanager == "up" else 0
    slot_mb = min(TASK_MB, memory_mb) or TASK_MB
    free = max(memory_mb - worker.memory_used_mb, 0) // slot_mb
    unknown = worker.datanode == worker.nodemanager == "unknown"
    state = "unknown" if unknown else ("down", "degraded", "healthy")[up]
    return Node(name, worker, state, memory_mb // slot_mb - free, free)


def _this_machine() -> dict[str, Any]:
    jobs = site_called("local").jobs().value or {}
    return {
        "cores": os.cpu_count() or 1,
        "running": sum(not job.finished for job in jobs.values()),
        "disk": shutil.disk_usage(state_dir()),
    }
