"""A Docker engine for Vagrant, in a network namespace that leads nowhere but to the apt mirror."""

import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from tests.lab.cgroup import Cgroup
from tests.lab.image import RELAY_PORT, apt_conf, base_image, mirror_socket
from tests.lab.lab import LABS
from tests.lab.shell import LabError, run

NAME = "mrlab-docker"
FOLDER = LABS / "docker"
_NAMESPACE = Path("/run/netns", NAME)
_BRIDGE_ADDRESS = "172.17.0.1"
# The engine's own mounts hide what it would otherwise write on this machine.
_HIDDEN = 'for each in /run /opt /etc/docker; do mount -t tmpfs none $each; done; exec "$@"'


def inside(*argv: str | Path) -> list[str | Path]:
    """The command as it reaches the engine and its containers, with the client that came with the engine."""
    environment = [f"DOCKER_HOST=unix://{FOLDER}/docker.sock", f"VAGRANT_HOME={FOLDER}/home"]
    path = f"PATH={os.defpath}:/usr/sbin:{os.environ['PATH']}"
    return [
        "nsenter",
        f"--net={_NAMESPACE}",
        "env",
        *environment,
        "VAGRANT_CHECKPOINT_DISABLE=1",
        path,
        *argv,
    ]


def wrapped(command: Path) -> Path:
    """A program that runs `command` inside."""
    script = FOLDER / command.name
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, inside(command)))} "$@"\n')
    script.chmod(0o755)
    return script


def containers() -> list[str]:
    return run(*inside("docker", "ps", "--all", "--quiet")).split()


def up() -> None:
    """Start an engine that has the lab's Debian 12 as `debian:12`, since it can pull nothing."""
    down()
    FOLDER.mkdir(parents=True)
    run("ip", "netns", "add", NAME)
    run(*inside("ip", "link", "set", "lo", "up"))
    engine, log, relay = Cgroup(f"{NAME}.engine"), FOLDER / "log", FOLDER / "apt.sock"
    engine.start(["socat", f"UNIX-LISTEN:{relay},fork", mirror_socket()], log=log)
    engine.start(inside("socat", f"TCP-LISTEN:{RELAY_PORT},fork,reuseaddr", f"UNIX-CONNECT:{relay}"), log=log)
    dockerd = [
        *("dockerd", f"--host=unix://{FOLDER}/docker.sock", f"--data-root={FOLDER}/data", "--iptables=false"),
        *(f"--bip={_BRIDGE_ADDRESS}/16", f"--cgroup-parent={NAME}"),
    ]
    engine.start(inside("unshare", "--mount", "sh", "-c", _HIDDEN, "sh", *dockerd), log=log)
    deadline = time.monotonic() + 120
    while subprocess.run(inside("docker", "info"), capture_output=True).returncode:
        if time.monotonic() > deadline:
            raise LabError(f"Docker did not start:\n{log.read_text(errors='replace')[-2000:]}")
        time.sleep(0.5)

    (FOLDER / "etc/apt/apt.conf.d").mkdir(parents=True)
    (FOLDER / "etc/apt/apt.conf.d/lab").write_text(apt_conf(_BRIDGE_ADDRESS))
    tar = FOLDER / "debian.tar"
    run(
        "tar",
        "--numeric-owner",
        "-cf",
        tar,
        "-C",
        base_image("bookworm"),
        ".",
        "-C",
        FOLDER,
        "etc/apt/apt.conf.d/lab",
    )
    run(*inside("docker", "import", tar, "debian:12"))
    tar.unlink()


def down() -> None:
    Cgroup(NAME).kill()
    Cgroup(f"{NAME}.engine").kill()
    for procs in sorted(
        Path("/sys/fs/cgroup").glob(f"*/{NAME}/**/cgroup.procs"), key=lambda path: -len(path.parts)
    ):
        procs.parent.rmdir()
    if _NAMESPACE.exists():
        run("ip", "netns", "delete", NAME)
    if FOLDER.exists():
        shutil.rmtree(FOLDER)
