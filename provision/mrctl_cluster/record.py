"""What mrctl knows about a cluster. No other code assumes which host runs which service."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# How `cluster up` got the hosts: -i, --master and --workers, --vagrant or --here.
Source = Literal["inventory", "names", "vagrant", "here"]


@dataclass(frozen=True)
class SshTarget:
    """A login, as `ssh ARGS... HOST` would reach it."""

    host: str
    args: tuple[str, ...] = ()  # OpenSSH's own options, such as ("-l", "ops", "-p", "2222")
    local: bool = False  # it is this machine, and SSH plays no part


@dataclass(frozen=True)
class Node:
    name: str  # in the inventory
    hostname: str  # in Hadoop
    groups: tuple[str, ...]
    ssh: SshTarget


@dataclass(frozen=True)
class Cluster:
    """Addresses are `host:port`, and paths are the gateway's: both as the gateway sees them."""

    name: str
    gateway: SshTarget
    user: str  # the login on the gateway, which is also the name in HDFS and YARN
    namenode_http: str
    resourcemanager_http: str
    history_http: str | None
    hadoop_command: str  # the `hadoop` launcher
    hadoop_conf_dir: str
    streaming_jar: str
    inventory: str | None = None  # on the user's machine; None for a cluster that mrctl did not build
    hdfs_home: str | None = None  # None is /user/USER
    hadoop_env: tuple[str, ...] = ()  # NAME=value, for a `hadoop` that relies on the user's profile
    cluster_id: str | None = None  # marks the hosts that mrctl built it on
    workers: tuple[str, ...] = ()  # those that should be there; empty if that is not known
    source: Source = "inventory"  # for all others, mrctl wrote the inventory
    hadoop_archive: str | None = None  # mrctl's copy of --hadoop-archive; None is the usual download
    nodes: tuple[Node, ...] = ()  # empty if they are not known
