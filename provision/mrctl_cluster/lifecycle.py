"""Building a cluster on its hosts, and taking it down."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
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
def claimed(ansible: Ansible, hosts: Hosts) -> Iterator[list[Node]]:
    """Lock the gateway of hosts that this machine may have no record of."""
    with _drafted(ansible, hosts) as drafted:
        nodes = _locate(drafted)
    with lock.on_gateway(hosts.name, _gateway(nodes), accept_new_host_keys=ansible.accept_new_host_keys):
        yield nodes


def provision(
    ansible: Ansible,
    hosts: Hosts,
    variables: Mapping[str, object] | None = None,
    *,
    hadoop: Distribution | None = None,
    nodes: list[Node] | None = None,
    playbook: str = "site.yml",
) -> Provisioned:
    """Run the playbook and save the record; it does not become the current one. The caller has the lock."""
    earlier = registry.find(hosts.name)
    with _drafted(ansible, hosts) as drafted:
        nodes = nodes or _locate(drafted)
        variables = {**_identity(drafted, earlier), **(variables or {})}
        if not (hadoop := hadoop or _hadoop_at_hand(earlier)):
            if playbook == "site.yml":  # the others allow what these checks alone would refuse
                drafted.run(
                    "preflight.yml", variables
                ).or_raise()  # a mistake should not cost a download first
            ansible.on_stage(f"Download Hadoop {distribution.VERSION}")
            hadoop = distribution.build()
        outcome = drafted.run(playbook, {**variables, **hadoop.variables})
    report = outcome.report
    if "cluster" in report:  # also after a failure, so that `destroy` can remove half a cluster
        sources.write(hosts)
        hostnames = {member["host"]: member["name"] for member in report["members"]}
        cluster = Cluster(
            name=hosts.name,
            gateway=_gateway(nodes),
            nodes=tuple(
                replace(node, hostname=hostnames[node.name]) for node in nodes if node.name in hostnames
            ),
            inventory=str(hosts.inventory),
            source=hosts.source,
            hadoop_archive=str(distribution.keep(hadoop)) if hadoop.given else None,
            streaming_jar=report.get("streaming_jar") or (earlier.streaming_jar if earlier else ""),
            **report["cluster"],
        )
        registry.save(cluster)
        _drop_unused_archive(earlier)
    outcome.or_raise()
    return Provisioned(registry.load(hosts.name), len(outcome.changes), outcome.tasks, report)


def preview(ansible: Ansible, hosts: Hosts, hadoop: Distribution | None) -> list[Change]:
    """What `up` would change. Nothing is downloaded for that."""
    earlier = registry.find(hosts.name)
    hadoop = hadoop or _hadoop_at_hand(earlier)
    with _drafted(ansible, hosts) as drafted:
        variables = {**_identity(drafted, earlier), **(hadoop.variables if hadoop else {})}
        return drafted.run("site.yml", variables, check=True).or_raise().changes


def destroy(ansible: Ansible, cluster: Cluster, only: Sequence[str] = ()) -> list[str]:
    """Returns the hosts that Hadoop was removed from. With `only`, the others are not contacted."""
    variables = {"hadoop_cluster_id": cluster.cluster_id or ""}
    removed = ansible.run("destroy.yml", variables, only=only).or_raise().report.get("removed", [])
    if not removed and not only:
        raise UsageError(
            f"no host in {cluster.inventory} belongs to cluster {cluster.name}, so nothing was removed",
            next_step=f"list its hosts there again, or just forget it: mrctl cluster detach {cluster.name}",
        )
    return sorted(removed)


def forget(cluster: Cluster) -> None:
    registry.forget(cluster.name)
    if cluster.source != "inventory":
        sources.discard(cluster.name)
    _drop_unused_archive(cluster)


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


def _locate(ansible: Ansible) -> list[Node]:
    """Their names in Hadoop are not known yet."""
    logins = ansible.run("locate.yml", {}).or_raise().report.get("logins", [])
    if not any("master" in login["groups"] for login in logins):
        ansible.run("preflight.yml", {}).or_raise()  # it knows how to say so
    here = SshTarget("localhost", local=True)
    return [
        Node(login["host"], "", tuple(login["groups"]), here if login["local"] else ssh_target(login["ssh"]))
        for login in sorted(logins, key=lambda login: login["host"])
    ]


def _gateway(nodes: list[Node]) -> SshTarget:
    return next(node.ssh for group in ("gateway", "master") for node in nodes if group in node.groups)


def _identity(ansible: Ansible, earlier: Cluster | None) -> dict[str, object]:
    """Another inventory under a known name: the hosts must be that cluster's."""
    if earlier is None or earlier.inventory == str(ansible.inventory):
        return {}
    if not earlier.cluster_id:
        raise sources.not_ours(earlier)
    never_installed = not earlier.streaming_jar  # so its hosts may not carry its id, and hold no data
    return {} if never_installed else {"hadoop_cluster_id": earlier.cluster_id}


def _drop_unused_archive(earlier: Cluster | None) -> None:
    in_use = {cluster.hadoop_archive for cluster in registry.readable()}
    if earlier and earlier.hadoop_archive and earlier.hadoop_archive not in in_use:
        distribution.drop(Path(earlier.hadoop_archive))


def _hadoop_at_hand(earlier: Cluster | None) -> Distribution | None:
    if earlier and earlier.hadoop_archive:
        return distribution.kept(Path(earlier.hadoop_archive))
    return distribution.cached()
