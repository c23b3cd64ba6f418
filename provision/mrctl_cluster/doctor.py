"""Gathers the evidence for `cluster doctor`: from all sources at once, and without starting a JVM."""

from __future__ import annotations

import http.client
import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from email.utils import parsedate_to_datetime
from threading import Thread
from typing import Any

from mrctl_cluster import node_shell
from mrctl_cluster.errors import MrctlError
from mrctl_cluster.findings import Clock, Evidence
from mrctl_cluster.health import examine
from mrctl_cluster.node_probe import Probe
from mrctl_cluster.record import Cluster
from mrctl_cluster.rest import Http, Socket, as_list
from mrctl_cluster.ssh import Gateway

_CLOCK_PATIENCE_S = 3.0


def gather(cluster: Cluster, gateway: Gateway, ssh_options: Sequence[str] = ()) -> Evidence:
    with ExitStack() as stack:
        nodes = node_shell.nodes_of(cluster) if cluster.inventory else ()
        probes = {node.hostname: stack.enter_context(closing(Probe(node.ssh, ssh_options))) for node in nodes}
        gateway.connect()
        client = Http(gateway.open_socket, timeout_s=15)

        def read(address: str, path: str, pick: Callable[[Any], Any]) -> Any:
            with suppress(MrctlError, LookupError):  # `examine` reports a service that is down
                return pick(client.json("GET", address, path, {"user.name": cluster.user}))

        def bean(name: str) -> Any:
            path = f"/jmx?qry=Hadoop:service=NameNode,name={name}"
            return read(cluster.namenode_http, path, lambda found: found["beans"][0])

        with ThreadPoolExecutor() as pool:
            health = pool.submit(examine, cluster, client)
            counts = pool.submit(bean, "FSNamesystem")
            managers = pool.submit(
                read, cluster.resourcemanager_http, "/ws/v1/cluster/nodes", lambda found: found["nodes"] or {}
            )
            info = bean("NameNodeInfo") or {}
            live = {
                name.partition(":")[0]: node for name, node in json.loads(info.get("LiveNodes", "{}")).items()
            }
            servers = {name: node["infoAddr"] for name, node in live.items() if node["lastContact"] < 15}
            servers[cluster.namenode_http.rpartition(":")[0]] = cluster.namenode_http
            clocks = _read_clocks(servers if info else {}, gateway.open_socket)
        # A worker that neither master hears from gets no time to answer.
        dead = {
            name
            for name, worker in health.result().workers.items()
            if {worker.datanode, worker.nodemanager} <= {"silent", "dead", "lost", "absent"}
        }
        return Evidence(
            cluster=cluster,
            health=health.result(),
            namenode={**info, **(counts.result() or {})},
            datanodes=live,
            nodemanagers=as_list((managers.result() or {}).get("node")),
            clocks=clocks,
            surveys={name: probe.result(hurry=name in dead) for name, probe in probes.items()},
        )


def _read_clocks(servers: dict[str, str], opener: Callable[[str, int], Socket]) -> dict[str, Clock]:
    """Any web server tells its time, so this needs no login."""
    clocks: dict[str, Clock] = {}

    def read(name: str, address: str) -> None:
        host, _, port = address.rpartition(":")
        with (
            suppress(OSError, ValueError, MrctlError, http.client.HTTPException),
            closing(opener(host, int(port))) as sock,
        ):
            asked = time.time()
            sock.sendall(f"GET /jmx?qry=none:type=none HTTP/1.0\r\nHost: {address}\r\n\r\n".encode())
            reply = http.client.HTTPResponse(sock)  # type: ignore[arg-type]
            reply.begin()
            told = parsedate_to_datetime(reply.getheader("Date", "")).timestamp()
            clocks[name] = Clock(told - time.time(), told + 1 - asked)

    threads = [Thread(target=read, args=server, daemon=True) for server in servers.items()]
    deadline = time.monotonic() + _CLOCK_PATIENCE_S
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return dict(clocks)
