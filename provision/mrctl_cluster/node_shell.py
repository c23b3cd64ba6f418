"""Commands on any host of a cluster, through the user's own `ssh`."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from mrctl_cluster.errors import UsageError
from mrctl_cluster.record import Cluster, Node, SshTarget

UNATTENDED = ("-oBatchMode=yes", "-oConnectTimeout=5", "-oServerAliveInterval=5")


def nodes_of(cluster: Cluster) -> Sequence[Node]:
    """A record may know only the gateway's login. The other hosts are then tried through it."""
    if cluster.nodes:
        return cluster.nodes
    master = cluster.namenode_http.rpartition(":")[0]
    groups: dict[str, tuple[str, ...]] = dict.fromkeys(cluster.workers, ("workers",))
    groups[master] = ("master", *groups.get(master, ()))
    return [_behind_gateway(cluster, name, found) for name, found in groups.items()]


def find(cluster: Cluster, name: str) -> Node:
    """By its name in the inventory, or in Hadoop."""
    for node in nodes_of(cluster):
        if name in (node.name, node.hostname):
            return node
    if not cluster.nodes:
        return _behind_gateway(cluster, name, ("workers",))
    raise UsageError(
        f"cluster {cluster.name} has no host named {name}",
        next_step=f"name one of these: {', '.join(node.name for node in cluster.nodes)}",
    )


def argv(target: SshTarget, line: str, options: Sequence[str] = ()) -> list[str]:
    """What runs the shell command `line` there; without one, a login shell."""
    if target.local:
        return ["sh", "-c", line or 'exec "${SHELL:-sh}" -l']
    return ["ssh", *options, *target.args, "--", target.host, *([line] if line else [])]


def key_options(accept_new_host_keys: bool) -> list[str]:
    return ["-oStrictHostKeyChecking=accept-new"] if accept_new_host_keys else []


def _behind_gateway(cluster: Cluster, name: str, groups: tuple[str, ...]) -> Node:
    gateway = cluster.gateway
    if name == gateway.host.rpartition("@")[2]:
        return Node(name, name, groups, gateway)
    hop = shlex.join(["ssh", *gateway.args, "-W", f"{name}:22", "--", gateway.host]).replace("%", "%%")
    args = ("-l", cluster.user, "-p", "22", f"-oProxyCommand={hop}", *gateway.args)  # the first value counts
    return Node(name, name, groups, SshTarget(name, args))
