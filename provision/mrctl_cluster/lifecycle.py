"""Building a cluster on its hosts, and taking it down."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mrctl_cluster import distribution, lock, registry, sources
from mrctl_cluster.distribution import Distribution
from mrctl_cluster.errors import UsageError
from mrctl_cluster.playbook import Ansible, Change
from mrctl_cluster.record import Cluster, Node, SshTarget
from mrctl_cluster.sources import Hosts

# Ansible's own defaults, which suit many short commands and not mrctl's one long connection.
_MULTIPLEXING = re.compile(r"(?<!\S)(-C|-o ?Control(Master|Persist|Path)=\S+)(?!\S)")


@dataclass(frozen=True)
class Provisioned:
    cluster: Cluster
    changes: int
    tasks: int
    report: dict[str, Any]  # what the playbook gave to `set_stats`


@contextmanager
def claimed(ansible: Ansible, hosts: Hosts) -> Iterator[SshTarget]:
    """Lock the gateway of hosts that this machine may have no record of, and give the way to it."""
    with _drafted(ansible, hosts) as drafted:
        located = drafted.run("locate.yml", {}).or_raise().report
        if not located:  # no master; the checks know how to say so
            drafted.run("preflight.yml", {}).or_raise()
    gateway = SshTarget("localhost", local=True) if located["local"] else ssh_target(located["ssh"])
    with lock.on_gateway(hosts.name, gateway, accept_new_host_keys=ansible.accept_new_host_keys):
        yield gateway


def provision(
    ansible: Ansible,
    hosts: Hosts,
    variables: Mapping[str, object] | None = None,
    *,
    hadoop: Distribution | None = None,
    gateway: SshTarget | None = None,
    playbook: str = "site.yml",
) -> Provisioned:
    """Run the playbook and save the record; it does not become the current one. The caller has the lock."""
    earlier = registry.find(hosts.name)
    with _drafted(ansible, hosts) as drafted:
        variables = {**_identity(drafted, earlier), **(variables or {})}
        hadoop = hadoop or _usual_hadoop(drafted, earlier, variables)
        outcome = drafted.run(playbook, {**variables, **hadoop.variables})
    report = outcome.report
    if "cluster" in report:  # also after a failure, so that `destroy` can remove half a cluster
        sources.write(hosts)
        if gateway is None:
            gateway = earlier.gateway if earlier and earlier.gateway.local else ssh_target(report["ssh"])
        cluster = Cluster(
            name=hosts.name,
            gateway=gateway,
            nodes=_nodes(report, earlier, gateway),
            inventory=str(hosts.inventory),
            source=hosts.source,
            hadoop_archive=str(distribution.keep(hadoop)) if hadoop.given else None,
            streaming_jar=f"{report['hadoop_home']}/{hadoop.streaming_jar}",
            **report["cluster"],
        )
        registry.save(cluster)
    outcome.or_raise()
    return Provisioned(registry.load(hosts.name), len(outcome.changes), outcome.tasks, report)


def preview(ansible: Ansible, hosts: Hosts, hadoop: Distribution | None) -> list[Change]:
    """What `up` would change."""
    earlier = registry.find(hosts.name)
    with _drafted(ansible, hosts) as drafted:
        variables = _identity(drafted, earlier)
        hadoop = hadoop or _usual_hadoop(drafted, earlier, variables)
        return drafted.run("site.yml", {**variables, **hadoop.variables}, check=True).or_raise().changes


def destroy(ansible: Ansible, cluster: Cluster) -> list[str]:
    """Returns the hosts that Hadoop was removed from."""
    report = ansible.run("destroy.yml", {"hadoop_cluster_id": cluster.cluster_id or ""}).or_raise().report
    if not report.get("removed"):
        raise UsageError(
            f"no host in {cluster.inventory} belongs to cluster {cluster.name}, so nothing was removed",
            next_step=f"list its hosts there again, or just forget it: mrctl cluster detach {cluster.name}",
        )
    return sorted(report["removed"])


def forget(cluster: Cluster) -> None:
    registry.forget(cluster.name)
    if cluster.source != "inventory":
        sources.discard(cluster.name)
    if cluster.hadoop_archive and all(
        other.hadoop_archive != cluster.hadoop_archive for other in registry.readable()
    ):
        Path(cluster.hadoop_archive).unlink(missing_ok=True)


def ssh_target(options: dict[str, Any]) -> SshTarget:
    """The login that Ansible makes, given the options of its `ssh` connection."""
    args = shlex.split(_MULTIPLEXING.sub("", options["ssh_args"] or ""))
    if key := options["private_key_file"]:
        args += ["-i", os.path.abspath(os.path.expanduser(key))]
    for flag, option in (("-l", "remote_user"), ("-p", "port")):
        if options[option]:
            args += [flag, str(options[option])]
    for option in ("ssh_common_args", "ssh_extra_args"):
        args += shlex.split(options[option] or "")
    # Later commands run in other folders.
    for i, arg in enumerate(args):
        if i and args[i - 1] in ("-F", "-i") and os.path.exists(os.path.expanduser(arg)):
            args[i] = os.path.abspath(os.path.expanduser(arg))
    return SshTarget(str(options["host"]), tuple(args))


@contextmanager
def _drafted(ansible: Ansible, hosts: Hosts) -> Iterator[Ansible]:
    """A mistyped host must not replace a cluster's inventory, so a new one is tried out elsewhere."""
    if hosts.document is None or sources.is_written(hosts):
        yield replace(ansible, inventory=hosts.inventory)
        return
    with tempfile.TemporaryDirectory() as drafts:
        for neighbour in hosts.inventory.parent.glob("*"):  # group_vars, and whatever they refer to
            Path(drafts, neighbour.name).symlink_to(neighbour)
        sources.write(hosts, draft := Path(drafts, hosts.inventory.name))
        yield replace(ansible, inventory=draft)


def _nodes(report: dict[str, Any], earlier: Cluster | None, gateway: SshTarget) -> tuple[Node, ...]:
    """A host that did not answer keeps its entry."""
    nodes = {
        node.name: node
        for node in (earlier.nodes if earlier else ())
        if node.name in report.get("absent", ())
    }
    for node in report.get("nodes", ()):
        ssh = gateway if gateway.local and len(report["nodes"]) == 1 else ssh_target(node["ssh"])
        nodes[node["name"]] = Node(node["name"], node["hostname"], tuple(node["groups"]), ssh)
    return tuple(nodes[name] for name in sorted(nodes))


def _identity(ansible: Ansible, earlier: Cluster | None) -> dict[str, object]:
    """Another inventory under a known name: the hosts must be that cluster's."""
    if earlier is None or earlier.inventory == str(ansible.inventory):
        return {}
    if not earlier.cluster_id:
        raise sources.not_ours(earlier)
    return {"hadoop_cluster_id": earlier.cluster_id}


def _usual_hadoop(ansible: Ansible, earlier: Cluster | None, variables: Mapping[str, object]) -> Distribution:
    if earlier and earlier.hadoop_archive:
        return distribution.kept(Path(earlier.hadoop_archive))
    if hadoop := distribution.cached():
        return hadoop
    ansible.run("preflight.yml", variables).or_raise()  # a mistake should not cost a download first
    ansible.on_stage(f"Download Hadoop {distribution.VERSION}")
    return distribution.build()
