"""Where a cluster's hosts come from. Each way ends in an inventory, which is all that the playbooks see."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mrctl_cluster import registry
from mrctl_cluster.bundled import bundled
from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import state_dir, write_whole
from mrctl_cluster.record import Cluster, Source

_LOGIN = re.compile(r"(?:(?P<user>\w[\w.@-]*)@)?(?P<host>\w[\w.-]*)(?::(?P<port>[1-9]\d{0,4}))?", re.ASCII)
Document = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Hosts:
    name: str  # the cluster's
    source: Source
    inventory: Path
    document: Document | None = None  # what mrctl is to write there, once the hosts have passed the checks


def recorded(cluster: Cluster) -> Hosts:
    return Hosts(name=cluster.name, source=cluster.source, inventory=inventory_of(cluster))


def known(name: str | None) -> Hosts:
    """Those of the cluster with that name, or of the current one."""
    cluster = registry.find(name) if name else registry.current()
    if cluster is None:
        raise UsageError(
            f"there is no cluster named {name} yet" if name else "there is no current cluster",
            next_step=f"list your hosts as in {bundled('inventories') / 'three-nodes.yml'}, and pass that "
            "file with -i; or use --master and --workers, --vagrant or --here",
        )
    return recorded(cluster)


def from_file(inventory: Path, name: str | None) -> Hosts:
    inventory = Path(os.path.abspath(inventory))
    if not inventory.exists():
        raise UsageError(
            f"there is no inventory at {inventory}",
            next_step=f"check the path; there are examples in {bundled('inventories')}",
        )
    earlier = [each for each in registry.readable() if each.inventory == str(inventory)]
    if name is None:
        name = earlier[0].name if earlier else _name_from(inventory.stem)
    registry.check_name(name)
    source: Source = next((each.source for each in earlier if each.name == name), "inventory")
    return Hosts(name=name, source=source, inventory=inventory)


def from_names(
    master: str, workers: Sequence[str], *, gateway: str | None, ssh_config: Path | None, name: str | None
) -> Hosts:
    """Each host is `[USER@]HOST[:PORT]`."""
    groups = {"master": [master], "workers": workers, "gateway": [gateway] if gateway else []}
    document: Document = {"all": {"hosts": {}}}
    for group, logins in groups.items():
        for login in logins:
            _enter(document, group, login)
    if ssh_config:
        if not ssh_config.is_file():
            raise UsageError(f"there is no file {ssh_config}", next_step="check the path after --ssh-config")
        args = shlex.join(["-F", os.path.abspath(ssh_config)])
        document["all"]["vars"] = {"ansible_ssh_common_args": f"{{% raw %}}{args}{{% endraw %}}"}
    return _generated(name or _name_from(*document["master"]["hosts"]), "names", document)


def with_master(hosts: Hosts, login: str) -> Hosts:
    """Hosts that came from `from_names`, with another master. The old one stays only in its other groups."""
    document = json.loads(hosts.inventory.read_bytes())
    name, given = parse_login(login)
    document["master"] = {"hosts": {name: None}}
    listed = {host for group, members in document.items() if group != "all" for host in members["hosts"]}
    logins = document["all"]["hosts"]
    logins[name] = {**logins.get(name, {}), **given}
    document["all"]["hosts"] = {host: variables for host, variables in logins.items() if host in listed}
    return replace(hosts, document=document)


def this_machine(name: str | None) -> Hosts:
    if sys.platform != "linux":
        raise UsageError(
            "--here needs Linux", next_step="use --vagrant, which makes Linux machines on this one"
        )
    # The system's Python, and not that of a virtual environment that happens to be active.
    variables = {"ansible_connection": "local", "ansible_python_interpreter": "/usr/bin/python3"}
    document = {"master": {"hosts": {"here": variables}}, "workers": {"hosts": {"here": None}}}
    earlier = (each.name for each in registry.readable() if each.source == "here")
    return _generated(name or next(earlier, "here"), "here", document)


def write(hosts: Hosts, path: Path | None = None) -> None:
    if hosts.document is not None:
        write_whole(path or hosts.inventory, json.dumps(hosts.document, indent=2))


def is_written(hosts: Hosts) -> bool:
    try:
        return bool(json.loads(hosts.inventory.read_bytes()) == hosts.document)
    except (FileNotFoundError, ValueError):
        return False


def inventory_of(cluster: Cluster) -> Path:
    if cluster.inventory is None:
        raise not_ours(cluster)
    if not os.path.exists(cluster.inventory):
        raise UsageError(
            f"the inventory of cluster {cluster.name} is gone from {cluster.inventory}",
            next_step=f"put it back, or name its hosts again: mrctl cluster up --name {cluster.name} ...",
        )
    return Path(cluster.inventory)


def folder_of(name: str) -> Path:
    """Where mrctl writes a cluster's inventory. Ansible reads `group_vars` there, which are the user's."""
    registry.check_name(name)
    return state_dir() / "inventories" / name


def discard(name: str) -> None:
    """Delete what mrctl wrote for a cluster that is gone. The user's `group_vars` stay."""
    folder = folder_of(name)
    for file in ("hosts.json", "hosts.ini", "settings.json", "Vagrantfile"):
        (folder / file).unlink(missing_ok=True)
    for inner in (".vagrant", "docker"):
        shutil.rmtree(folder / inner, ignore_errors=True)
    with suppress(OSError):
        folder.rmdir()


def parse_login(login: str) -> tuple[str, dict[str, str]]:
    """From `[USER@]HOST[:PORT]` to a name for the inventory, and its variables."""
    found = _LOGIN.fullmatch(login)
    if not found or int(found["port"] or 22) > 65535:
        raise UsageError(
            f"{login!r} is not a host",
            next_step="write HOST, USER@HOST or USER@HOST:PORT, with a name or an IPv4 address",
        )
    given = {"ansible_user": found["user"], "ansible_port": found["port"]}
    return found["host"], {name: value for name, value in given.items() if value}


def not_ours(cluster: Cluster) -> UsageError:
    return UsageError(
        f"cluster {cluster.name} is attached: mrctl did not build it, and does not change it",
        next_step="build another with -i and a new --name, or forget it with `mrctl cluster detach`",
    )


def _generated(name: str, source: Source, document: Document) -> Hosts:
    return Hosts(name=name, source=source, inventory=folder_of(name) / "hosts.json", document=document)


def _enter(document: Document, group: str, login: str) -> None:
    host, given = parse_login(login)
    variables = document["all"]["hosts"].setdefault(host, {})
    if any(variables.setdefault(name, value) != value for name, value in given.items()):
        raise UsageError(
            f"{host} is named with two different logins or ports",
            next_step="give each host one; hosts that share an address need an inventory (-i)",
        )
    document.setdefault(group, {"hosts": {}})["hosts"][host] = None


def _name_from(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", text).strip("-._")[:63] or "cluster"
