"""The logs of Hadoop's services, from several hosts at once."""

from __future__ import annotations

import os
import queue
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import IO, NamedTuple

from mrctl_cluster import node_shell
from mrctl_cluster.errors import UsageError
from mrctl_cluster.record import Cluster, Node

GROUPS = {
    "namenode": "master",
    "secondarynamenode": "master",
    "resourcemanager": "master",
    "historyserver": "master",
    "datanode": "workers",
    "nodemanager": "workers",
}
# Each line gets its service's name in front. A service that died before it could log has only its journal.
# Without a terminal, no signal tells `tail` that the reader has gone; the end of stdin does.
_SCRIPT = """
lines=$1 follow=$2; shift 2
show() {
  file=$(echo /var/log/hadoop/*/"$1".log)
  if [ -s "$file" ]; then tail -n "$lines" ${follow:+-F --pid=$$} "$file"
  else journalctl -q -o cat -n "$lines" -u "hadoop-$1"; fi 2>/dev/null | sed -u "s/^/$1 /"
}
for service; do if [ "$follow" ]; then show "$service" & else show "$service"; fi; done
[ -z "$follow" ] || cat >/dev/null
"""
_SUDO = 'exec sudo -n "$@"'
# The password is tried once by itself: after a wrong one, sudo would wait for another.
_SUDO_WITH_PASSWORD = r"""
IFS= read -r word; tell() { printf '%s\n' "$word"; }
tell | sudo -S -p '' true && { tell; cat; } | sudo -S -p '' "$@"
"""


class Line(NamedTuple):
    host: str
    service: str
    text: str


class Failure(NamedTuple):
    host: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Request:
    lines: int
    follow: bool
    sudo_password: str | None
    ssh_options: Sequence[str]


def select(cluster: Cluster, service: str | None, hosts: Sequence[str]) -> dict[Node, list[str]]:
    """No service means all that the hosts have. No host means all that have the service, or the master."""
    if service and service not in GROUPS:
        raise UsageError(
            f"there is no service named {service}",
            next_step=f"name one of {', '.join(GROUPS)}; for a job's logs, use `mrctl jobs logs`",
        )
    if not cluster.inventory:
        raise UsageError(
            f"cluster {cluster.name} is attached, so mrctl does not know where its services log",
            next_step="ask its administrator; for a job's logs, use `mrctl jobs logs`",
        )
    nodes = [node_shell.find(cluster, name) for name in hosts] or [
        node for node in node_shell.nodes_of(cluster) if GROUPS[service or "namenode"] in node.groups
    ]
    chosen = {
        node: [name for name, group in GROUPS.items() if group in node.groups and service in (None, name)]
        for node in nodes
    }
    for node in (node for node, services in chosen.items() if not services):
        raise UsageError(f"{node.name} runs no {service or 'service'}", next_step="leave --host out")
    return chosen


def read(chosen: dict[Node, list[str]], request: Request) -> Generator[Line | Failure]:
    """Followed logs mix as they come. Otherwise each host's lines stay together."""
    batches: queue.Queue[Sequence[Line | Failure] | None] = queue.Queue(1000)
    with ExitStack() as stack:
        for node, services in chosen.items():
            errors = stack.enter_context(tempfile.TemporaryFile())
            process = _start(node, services, request, errors)
            stack.callback(process.wait)
            stack.callback(process.terminate)
            args = (node.name, process, errors, request.follow, batches)
            threading.Thread(target=_pass_on, args=args, daemon=True).start()
        for _ in chosen:
            while (batch := batches.get()) is not None:
                yield from batch


def _start(node: Node, services: list[str], request: Request, errors: IO[bytes]) -> subprocess.Popen[bytes]:
    sudo = _SUDO if request.sudo_password is None else _SUDO_WITH_PASSWORD
    command = ["sh", "-c", _SCRIPT, "sh", str(request.lines), "yes" * request.follow, *services]
    line = shlex.join(["sh", "-c", f'[ "$(id -u)" != 0 ] || exec "$@"; {sudo}', "sh", *command])
    argv = node_shell.argv(node.ssh, line, [*request.ssh_options, *node_shell.UNATTENDED])
    process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
    assert process.stdin
    with suppress(BrokenPipeError):
        process.stdin.write(os.fsencode(f"{request.sudo_password or ''}\n"))
        (process.stdin.flush if request.follow else process.stdin.close)()
    return process


def _pass_on(
    host: str,
    process: subprocess.Popen[bytes],
    errors: IO[bytes],
    follow: bool,
    batches: queue.Queue[Sequence[Line | Failure] | None],
) -> None:
    assert process.stdout
    parts = (raw.decode(errors="replace").rstrip("\r\n").partition(" ") for raw in process.stdout)
    lines = (Line(host, service, text) for service, _, text in parts if service in GROUPS)
    for batch in ([line] for line in lines) if follow else [list(lines)]:
        batches.put(batch)
    if process.wait() and not errors.closed:
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip().splitlines()
        batches.put([Failure(host, said[-1] if said else "the connection was closed")])
    batches.put(None)
