"""Machines from Vagrant. Each cluster has its own copy of the Vagrantfile, which writes the inventory."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from mrctl_cluster import registry, roster, sources
from mrctl_cluster.bundled import bundled
from mrctl_cluster.errors import MrctlError, UsageError
from mrctl_cluster.folders import write_whole
from mrctl_cluster.playbook import Change
from mrctl_cluster.sources import Hosts

PROVIDERS = ("virtualbox", "libvirt", "docker")
_DEFAULT_NODES = 3
# What VirtualBox allows, less the one that the Vagrantfile takes on its own.
_NETWORKS = [f"192.168.{number}" for number in range(57, 64)]


def hosts(name: str | None) -> Hosts:
    earlier = [each.name for each in registry.readable() if each.source == "vagrant"]
    current = registry.current_name()
    name = name or (current if current in earlier else earlier[0] if len(earlier) == 1 else "vagrant")
    if name not in earlier and registry.find(name):
        raise UsageError(
            f"cluster {name} is not one that --vagrant made", next_step="choose another name with --name"
        )
    return Hosts(name=name, source="vagrant", inventory=sources.folder_of(name) / "hosts.ini")


def machines(name: str) -> list[str]:
    """Those that Vagrant has created."""
    return sorted(path.parts[-3] for path in sources.folder_of(name).glob(".vagrant/machines/*/*/id"))


def outside_hosts(name: str) -> list[str]:
    """The workers that `add-node` brought in, and that Vagrant knows nothing of."""
    return sorted(set(roster.load(name).joined) - set(machines(name)))


def missing(name: str, nodes: int | None, provider: str | None) -> list[Change]:
    """The machines that `start` would create."""
    wanted = ["master", *(f"worker{n}" for n in range(1, _settings_for(name, nodes, provider)["nodes"]))]
    lacking = sorted(set(wanted) - set(machines(name)))
    return [
        Change(host=host, task="Create the machine, and install all on it", details={}) for host in lacking
    ]


def start(name: str, nodes: int | None, provider: str | None, *, verbose: bool) -> None:
    """Create the machines that are missing, and boot those that are off."""
    settings = _settings_for(name, nodes, provider)
    _require_vagrant()
    folder = sources.folder_of(name)
    write_whole(folder / "settings.json", json.dumps(settings, indent=2))
    for file in ("Vagrantfile", "docker/Dockerfile"):
        write_whole(folder / file, (bundled("vagrant") / file).read_text().rstrip("\n"))
    provider = provider or _provider_of(name)
    _run(folder, ["up", *([f"--provider={provider}"] if provider else [])], verbose=verbose)


def destroy(name: str, *, verbose: bool) -> list[str]:
    """Returns the machines that were removed."""
    folder, removed = sources.folder_of(name), machines(name)
    if removed:
        _require_vagrant()
        _run(folder, ["destroy", "--force"], verbose=verbose)
    if left := machines(name):  # without Vagrant's files, nothing could find them again
        raise MrctlError(
            f"Vagrant did not remove {', '.join(left)}",
            where=str(folder / "settings.json"),
            next_step="set `nodes` there back to what it was, and run this again",
        )
    sources.discard(name)
    return removed


def _settings_for(name: str, nodes: int | None, provider: str | None) -> dict[str, Any]:
    folder, present = sources.folder_of(name), len(machines(name))
    if provider and provider not in PROVIDERS:
        raise UsageError(
            f"there is no provider {provider}", next_step=f"choose one of {', '.join(PROVIDERS)}"
        )
    if provider and (in_use := _provider_of(name)) and in_use != provider:
        raise UsageError(
            f"the machines of cluster {name} run on {in_use}, not on {provider}",
            next_step="leave out --provider, or build another cluster with --name",
        )
    settings = {"nodes": _DEFAULT_NODES, **_read(folder / "settings.json"), "name": name}
    settings["nodes"] = nodes or settings["nodes"]
    if settings["nodes"] < present:
        raise UsageError(
            f"cluster {name} has {present} machines, and cutting them to {settings['nodes']} may lose data",
            next_step="destroy the cluster, and build a smaller one",
        )
    if "network" not in settings:
        taken = {_read(other).get("network") for other in folder.parent.glob("*/settings.json")}
        settings["network"] = next((each for each in _NETWORKS if each not in taken), None)
        if not settings["network"]:
            raise UsageError(
                f"all {len(_NETWORKS)} networks for Vagrant clusters are taken",
                next_step="destroy one of them",
            )
    return settings


def _provider_of(name: str) -> str | None:
    return next((path.parent.name for path in sources.folder_of(name).glob(".vagrant/machines/*/*/id")), None)


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = dict(json.loads(path.read_bytes()))
        if not isinstance(settings.get("nodes", 1), int):
            raise TypeError("nodes is not a whole number")
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"the Vagrant settings cannot be read ({error})", where=str(path), next_step="correct that file"
        ) from error
    return settings


def _require_vagrant() -> None:
    if not shutil.which("vagrant"):
        raise UsageError(
            "Vagrant is not installed",
            next_step="install it, with VirtualBox, libvirt or Docker; --here needs none of them",
        )


def _run(folder: Path, args: list[str], *, verbose: bool) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "VAGRANT_DOTFILE_PATH"}
    done = subprocess.run(
        ["vagrant", *args],
        env={**environment, "VAGRANT_CWD": str(folder), "MRCTL_DRIVES_VAGRANT": "1"},
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr if verbose else subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise MrctlError(
            f"`vagrant {args[0]}` failed",
            where=str(folder),
            detail="\n".join((done.stdout or "").splitlines()[-25:]),
            next_step="fix what Vagrant reports above and run this again; "
            f"`mrctl cluster destroy --cluster {folder.name}` removes the machines",
        )
