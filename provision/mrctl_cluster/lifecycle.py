"""Building a cluster from an inventory, and taking it down."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrctl_cluster import distribution, registry
from mrctl_cluster.bundled import bundled
from mrctl_cluster.errors import UsageError
from mrctl_cluster.playbook import ACCEPT_NEW, Ansible, Outcome
from mrctl_cluster.record import Cluster, SshTarget

# Ansible's own defaults, which suit many short commands and not mrctl's one long connection.
_MULTIPLEXING = re.compile(r"(?<!\S)(-C|-o ?Control(Master|Persist|Path)=\S+)(?!\S)")


@dataclass(frozen=True)
class Provisioned:
    cluster: Cluster
    changes: int
    quick_jvm_options: str  # make a JVM on the nodes use the class-data archive


def choose_target(inventory: Path | None, name: str | None) -> tuple[Path, str]:
    """The inventory and the cluster's name, from whichever of them the user gave."""
    if inventory is None:
        cluster = registry.load(name) if name in registry.names() else None if name else registry.current()
        if cluster is None:
            raise UsageError(
                f"there is no cluster named {name} yet" if name else "there is no current cluster",
                next_step=f"list your hosts as in {bundled('inventories') / 'three-nodes.yml'}, "
                "and pass that file with -i",
            )
        return inventory_of(cluster), cluster.name
    inventory = Path(os.path.abspath(inventory))
    if not inventory.exists():
        raise UsageError(
            f"there is no inventory at {inventory}",
            next_step=f"check the path; there are examples in {bundled('inventories')}",
        )
    if name is None:
        earlier = (each for each in registry.names() if registry.load(each).inventory == str(inventory))
        name = next(earlier, re.sub(r"[^A-Za-z0-9._]+", "-", inventory.stem).strip("-._")[:63] or "cluster")
    registry.check_name(name)
    return inventory, name


def inventory_of(cluster: Cluster) -> Path:
    if cluster.inventory is None:
        raise _not_ours(cluster)
    if not os.path.exists(cluster.inventory):
        raise UsageError(
            f"the inventory of cluster {cluster.name} is gone from {cluster.inventory}",
            next_step=f"put it back, or run `mrctl cluster up --name {cluster.name} -i NEW_PLACE`",
        )
    return Path(cluster.inventory)


def provision(ansible: Ansible, name: str) -> Provisioned:
    """Run the playbooks and save the record. It does not become the current one."""
    earlier = registry.load(name) if name in registry.names() else None
    variables = {}
    if earlier and earlier.inventory != str(ansible.inventory):  # moved, or the name of some other cluster
        if not earlier.cluster_id:
            raise _not_ours(earlier)
        variables["hadoop_cluster_id"] = earlier.cluster_id

    hadoop = distribution.cached()
    if hadoop is None:
        _succeeded(ansible.run("preflight.yml", variables))  # a mistake should not cost a download first
        ansible.on_stage(f"Download Hadoop {distribution.VERSION}")
        hadoop = distribution.build()

    variables |= {"hadoop_archive": str(hadoop.path), "hadoop_archive_sha256": hadoop.sha256}
    outcome = ansible.run("site.yml", variables)
    if "cluster" in outcome.report:  # also after a failure, so that `destroy` can remove half a cluster
        registry.save(_record(name, ansible.inventory, outcome.report))
    _succeeded(outcome)
    return Provisioned(registry.load(name), outcome.changes, outcome.report["quick_jvm_options"])


def destroy(ansible: Ansible, cluster: Cluster) -> None:
    outcome = ansible.run("destroy.yml", {"hadoop_cluster_id": cluster.cluster_id or ""})
    _succeeded(outcome)
    if not outcome.report.get("removed"):
        raise UsageError(
            f"no host in {cluster.inventory} belongs to cluster {cluster.name}, so nothing was removed",
            next_step=f"list its hosts there again, or just forget it: mrctl cluster detach {cluster.name}",
        )
    registry.forget(cluster.name)


def ssh_target(options: dict[str, Any]) -> SshTarget:
    """The login that Ansible makes, given the options of its `ssh` connection."""
    args = shlex.split(_MULTIPLEXING.sub("", options["ssh_args"] or "").replace(ACCEPT_NEW, ""))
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


def _record(name: str, inventory: Path, report: dict[str, Any]) -> Cluster:
    return Cluster(
        name=name,
        gateway=ssh_target(report["ssh"]),
        inventory=str(inventory),
        streaming_jar=f"{report['hadoop_home']}/{distribution.streaming_jar()}",
        **report["cluster"],
    )


def _succeeded(outcome: Outcome) -> None:
    if outcome.error:
        raise outcome.error


def _not_ours(cluster: Cluster) -> UsageError:
    return UsageError(
        f"cluster {cluster.name} is attached: mrctl did not build it, and does not change it",
        next_step="build another with -i and a new --name, or forget it with `mrctl cluster detach`",
    )
