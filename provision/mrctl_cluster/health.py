"""How a cluster is doing, from its services' web APIs."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mrctl_cluster.errors import MrctlError
from mrctl_cluster.record import Cluster
from mrctl_cluster.rest import Http, as_list


@dataclass
class Worker:
    datanode: str = "absent"
    nodemanager: str = "absent"
    hdfs_used_bytes: int = 0
    hdfs_free_bytes: int = 0
    memory_used_mb: int = 0
    memory_mb: int = 0


@dataclass
class Health:
    services: dict[str, str] = field(default_factory=dict)  # "up" or "down"
    workers: dict[str, Worker] = field(default_factory=dict)
    hadoop_version: str | None = None
    jobs_running: int = 0
    jobs_waiting: int = 0
    problems: list[str] = field(default_factory=list)

    def worker(self, name: str) -> Worker:
        return self.workers.setdefault(name, Worker())


def examine(cluster: Cluster, http: Http) -> Health:
    health = Health(workers={name: Worker() for name in cluster.workers})
    readers: list[tuple[str, str | None, Callable[[Health, Callable[[str], Any]], object]]] = [
        ("namenode", cluster.namenode_http, _read_hdfs),
        ("resourcemanager", cluster.resourcemanager_http, _read_yarn),
        ("historyserver", cluster.history_http, lambda _, get: get("/ws/v1/history/info")),
    ]
    for service, address, read in readers:
        if address:
            try:
                read(health, _getter(http, address, cluster.user))
                health.services[service] = "up"
            except (MrctlError, LookupError) as error:  # one that is still starting answers in part
                health.services[service] = "down"
                health.problems.append(f"the {service} is down: {error}")
    for part, master in (("datanode", "namenode"), ("nodemanager", "resourcemanager")):
        for name, worker in health.workers.items():
            if health.services[master] == "down":
                setattr(worker, part, "unknown")
            elif name in cluster.workers and (state := getattr(worker, part)) != "up":
                health.problems.append(f"the {part} on {name} is {state}")
    # The masters remember a worker for a while after its removal.
    health.workers = {
        name: worker
        for name, worker in sorted(health.workers.items())
        if name in (cluster.workers or [name]) or "up" in (worker.datanode, worker.nodemanager)
    }
    return health


def _getter(http: Http, address: str, user: str) -> Callable[[str], Any]:
    return lambda path: http.json("GET", address, path, {"user.name": user})


def _read_hdfs(health: Health, get: Callable[[str], Any]) -> None:
    info = get("/jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo")["beans"][0]
    health.hadoop_version = info["SoftwareVersion"]
    for name in json.loads(info["DeadNodes"]):
        health.worker(name.partition(":")[0]).datanode = "dead"
    for name, node in json.loads(info["LiveNodes"]).items():
        worker = health.worker(name.partition(":")[0])
        # It reports every 3 s, and the NameNode takes minutes to call it dead.
        worker.datanode = "up" if node["lastContact"] < 15 else "silent"
        worker.hdfs_used_bytes, worker.hdfs_free_bytes = node["used"], node["remaining"]
    if info["Safemode"]:
        health.problems.append("HDFS is in safe mode, and takes no writes")
    if missing := info["NumberOfMissingBlocks"]:
        health.problems.append(f"HDFS has {missing} missing block(s)")


def _read_yarn(health: Health, get: Callable[[str], Any]) -> None:
    metrics = get("/ws/v1/cluster/metrics")["clusterMetrics"]
    health.jobs_running, health.jobs_waiting = metrics["appsRunning"], metrics["appsPending"]
    nodes = as_list((get("/ws/v1/cluster/nodes")["nodes"] or {}).get("node"))
    for node in sorted(nodes, key=lambda node: node["state"] == "RUNNING"):  # a live entry beats an old one
        worker = health.worker(node["nodeHostName"])
        worker.nodemanager = "up" if node["state"] == "RUNNING" else node["state"].lower()
        worker.memory_used_mb = node.get("usedMemoryMB", 0)
        worker.memory_mb = worker.memory_used_mb + node.get("availMemoryMB", 0)
