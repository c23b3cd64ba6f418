"""Changing a cluster that is in service. The playbooks do the work; this keeps the record and the roster."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrctl_cluster import lifecycle, lock, registry, roster, sources
from mrctl_cluster.distribution import Distribution
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError
from mrctl_cluster.playbook import Ansible
from mrctl_cluster.record import Cluster
from mrctl_cluster.sources import Hosts


@dataclass(frozen=True)
class Removal:
    removed: list[str]
    drained: list[str]  # the others were dead, and their disks are as they were
    cluster: Cluster


def switch(ansible: Ansible, cluster: Cluster, verb: str, options: Mapping[str, object]) -> None:
    """`verb` is stop, start or restart."""
    with lock.exclusive(cluster):
        outcome = ansible.run(f"{verb}_cluster.yml", _variables(cluster, options))
    if cluster.source == "vagrant" and isinstance(outcome.error, UnreachableError):
        outcome.error.next_step = f"`mrctl cluster up --name {cluster.name}` boots Vagrant's machines"
    outcome.or_raise()


def add_nodes(ansible: Ansible, cluster: Cluster, logins: Sequence[str]) -> Cluster:
    _check_resizable(cluster)
    hosts = dict(map(sources.parse_login, logins))
    with lock.exclusive(cluster):
        before = roster.load(cluster.name)
        roster.save(cluster.name, before.adding(hosts))
        try:
            return _resize(ansible, cluster, "add_node.yml", _variables(cluster, {"nodes": list(hosts)}))
        except MrctlError:
            if registry.load(cluster.name).workers == cluster.workers:  # a mistyped host must not stay
                roster.save(cluster.name, before)
            raise


def remove_nodes(
    ansible: Ansible, cluster: Cluster, names: Sequence[str], options: Mapping[str, object]
) -> Removal:
    _check_resizable(cluster)
    with lock.exclusive(cluster):
        before = roster.load(cluster.name)
        outcome = ansible.run("drain.yml", _variables(cluster, {**options, "nodes": names}))
        if retired := outcome.report.get("retired"):
            roster.save(cluster.name, before.removing(retired))
        if outcome.error and any(failure.task.startswith("Check which") for failure in outcome.failures):
            raise UsageError(outcome.error.what, next_step=outcome.error.next_step)
        drained = outcome.or_raise().report["drained"]
        cluster = _resize(ansible, cluster, "resize.yml", {"hadoop_retire": retired})
    return Removal(outcome.report["retired"], drained, cluster)


def back_up(ansible: Ansible, cluster: Cluster, path: Path) -> dict[str, Any]:
    """Returns the backup's manifest."""
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already", next_step="choose another name, or give just a folder")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"there is no folder {path.parent} to write in", next_step="choose another place")
    report = ansible.run("backup.yml", _variables(cluster, {"backup_file": path})).or_raise().report
    return dict(report["backup"])


def restore(
    ansible: Ansible, hosts: Hosts, path: Path, options: Mapping[str, object], hadoop: Distribution | None
) -> dict[str, Any]:
    """Returns the backup's manifest. The master is lost, and its lock with it."""
    known = registry.find(hosts.name)
    variables = _variables(known, {**options, "backup_file": path})
    with lock.on_this_machine(hosts.name):
        report = lifecycle.provision(ansible, hosts, variables, hadoop=hadoop, playbook="restore.yml").report
    if not known:  # as after `up`
        registry.use(hosts.name)
    return dict(report["backup"])


def with_master(cluster: Cluster, login: str) -> Hosts:
    """The hosts of a cluster whose inventory mrctl wrote, with another master."""
    hosts = sources.recorded(cluster)
    if cluster.source != "names":
        raise UsageError(
            "--master is for a cluster that was built with --master",
            next_step=f"name the new master in {hosts.inventory} instead",
        )
    return sources.with_master(hosts, login)


def _resize(ansible: Ansible, cluster: Cluster, playbook: str, variables: Mapping[str, object]) -> Cluster:
    done = lifecycle.provision(ansible, sources.recorded(cluster), variables, playbook=playbook)
    roster.save(cluster.name, roster.load(cluster.name).beside(done.report["listed"]))
    return done.cluster


def _variables(cluster: Cluster | None, options: Mapping[str, object]) -> dict[str, object]:
    """An option that was not given is left to the inventory."""
    given: dict[str, object] = {f"operations_{name}": value for name, value in options.items() if value}
    return {**given, "hadoop_cluster_id": (cluster and cluster.cluster_id) or ""}


def _check_resizable(cluster: Cluster) -> None:
    if cluster.source == "here":
        raise UsageError(
            f"cluster {cluster.name} is this one machine, and is closed to others",
            next_step="build one of several hosts with `mrctl cluster up --master HOST --workers HOST,HOST`",
        )
