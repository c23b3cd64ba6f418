"""Adopting a Hadoop cluster that someone else built. It only reads, and needs no sudo."""

import json
import re
from collections.abc import Callable
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from mrctl_cluster import registry
from mrctl_cluster.attach_site import Site
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError
from mrctl_cluster.record import Cluster
from mrctl_cluster.rest import Http, HttpError
from mrctl_cluster.ssh import Gateway

_MIN_PYTHON = (3, 9)


class Hints(NamedTuple):
    """Paths on the gateway, for what the search does not find."""

    hadoop: str = ""
    conf_dir: str = ""
    streaming_jar: str = ""


class Attached(NamedTuple):
    cluster: Cluster
    hadoop_version: str
    warnings: list[str]


def default_name(host: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", host.rpartition("@")[2]).strip("._-")[:63]


def attach(gateway: Gateway, name: str, hints: Hints) -> Attached:
    """Save a record of the cluster behind `gateway`. It does not become the current cluster."""
    _check_name_is_free(name, gateway)
    _check_python(gateway)
    found = _probe(gateway, hints)
    site = Site(found["properties"])
    site.check_supported()
    http, login = Http(gateway.open_socket), {"user.name": found["user"]}

    def status(address: str, path: str) -> Any:
        return http.json("GET", address, f"/webhdfs/v1{quote(path)}", {"op": "GETFILESTATUS", **login})

    def asking(path: str) -> Callable[[str], Any]:
        return lambda address: http.json("GET", address, path, login)

    namenode = _answering("NameNode", site.namenodes(), lambda address: status(address, "/"))
    # A ResourceManager on standby redirects this request.
    resourcemanager = _answering("ResourceManager", site.resourcemanagers(), asking("/ws/v1/cluster/metrics"))
    home = http.json("GET", namenode, "/webhdfs/v1/", {"op": "GETHOMEDIRECTORY", **login})["Path"]
    warnings = []
    try:
        history = _answering("history server", site.history_servers(), asking("/ws/v1/history/info"))
    except MrctlError as error:
        history = None
        warnings.append(f"{error.what}, so less is known about finished jobs")
    try:
        status(namenode, home)
    except HttpError:
        warnings.append(
            f"jobs need your home folder in HDFS: ask the cluster's administrator to create {home}"
        )
    cluster = Cluster(
        name=name,
        gateway=gateway.target,
        user=found["user"],
        namenode_http=namenode,
        resourcemanager_http=resourcemanager,
        history_http=history,
        hadoop_command=found["hadoop"],
        hadoop_conf_dir=found["conf_dir"],
        streaming_jar=found["streaming_jar"],
        hdfs_home=home,
        hadoop_env=tuple(found["env"]),
    )
    registry.save(cluster)
    return Attached(cluster, found["version"], warnings)


def _check_name_is_free(name: str, gateway: Gateway) -> None:
    """Attaching the same login again refreshes its record. Any other would redirect the user's jobs."""
    registry.check_name(name)
    if name in registry.names():
        known = registry.load(name)
        if known.inventory or known.gateway != gateway.target:
            raise UsageError(
                f"there is already a cluster named {name}",
                next_step=f"choose another --name, or drop that record with `mrctl cluster detach {name}`",
            )


def _check_python(gateway: Gateway) -> None:
    done = gateway.run(["python3", "--version"])
    version = re.search(rb"Python (\d+)\.(\d+)", done.stdout)
    if not version or (int(version[1]), int(version[2])) < _MIN_PYTHON:
        raise UsageError(
            f"{gateway.target.host} has {version[0].decode() if version else 'no python3'}, "
            "and mrctl needs Python 3.9 or later",
            next_step="ask the cluster's administrator for a python3 on the gateway and on every worker",
        )


def _probe(gateway: Gateway, hints: Hints) -> dict[str, Any]:
    host = gateway.target.host
    source = files("mrctl_cluster").joinpath("attach_probe.py").read_bytes()
    done = gateway.run(["python3", "-B", "-", *hints], stdin=source)
    if done.status:
        raise MrctlError(
            f"the Hadoop on {host} does not work for this login",
            detail=done.stderr[-2000:],
            next_step="log in there and get `hadoop version` to work, or name another with --hadoop",
        )
    found: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])  # a profile may print before it
    if found and not found["version"].startswith("3."):
        raise UsageError(
            f"{host} has Hadoop {found['version'] or 'of an unknown version'}, and mrctl needs Hadoop 3",
            next_step="if a Hadoop 3 is installed as well, name its command with --hadoop",
        )
    wanted = (
        ("hadoop", "`hadoop` command", "--hadoop"),
        ("conf_dir", "folder with a core-site.xml", "--conf-dir"),
        ("streaming_jar", "Hadoop Streaming jar", "--streaming-jar"),
    )
    for (key, what, option), hint in zip(wanted, hints, strict=True):
        if not found.get(key):
            raise UsageError(
                f"found no {what} on {host}",
                where=hint,
                next_step=f"give its path on that host with {option}",
            )
    return found


def _answering(service: str, addresses: list[str], ask: Callable[[str], Any]) -> str:
    reasons = []
    for address in addresses:
        try:
            ask(address)
        except (HttpError, UnreachableError) as error:
            if isinstance(error, HttpError) and error.status == 401:
                raise UsageError(
                    f"the {service} at {address} wants a Kerberos or web login, which mrctl does not support",
                    next_step="attach another cluster, or build one with `mrctl cluster up`",
                ) from error
            reasons.append(error.what)
        else:
            return address
    raise UnreachableError(
        f"no {service} answers at {' or '.join(addresses)}",
        detail="\n".join(reasons),
        next_step="ask the cluster's administrator whether it runs, and is open to the gateway",
    )
