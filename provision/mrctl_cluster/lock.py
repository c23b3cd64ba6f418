"""One change to a cluster at a time. Both locks end with the process that holds them, however it ends."""

from __future__ import annotations

import fcntl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from mrctl_cluster import registry
from mrctl_cluster.errors import MrctlError
from mrctl_cluster.folders import state_dir
from mrctl_cluster.record import Cluster, SshTarget
from mrctl_cluster.ssh import Prompts, gateway_to

# A folder that every host has, so that locking needs no sudo and leaves nothing behind. If the connection
# breaks without a word, the signs of life stop, and so the lock ends too.
_HOLD = "exec 9</opt || exit; flock -n 9 || { echo busy; exit; }; echo held; while read -rt 60; do :; done"
_SIGN_OF_LIFE_S = 10


@contextmanager
def exclusive(cluster: Cluster) -> Iterator[None]:
    with on_this_machine(cluster.name), on_gateway(cluster.name, cluster.gateway):
        yield


@contextmanager
def on_this_machine(name: str) -> Iterator[None]:
    registry.check_name(name)
    folder = state_dir() / "locks"
    folder.mkdir(exist_ok=True)
    with (folder / name).open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _busy(name, "this machine") from None
        yield


@contextmanager
def on_gateway(name: str, target: SshTarget, *, accept_new_host_keys: bool = False) -> Iterator[None]:
    """Keeps out other people's mrctl. A gateway that cannot be reached is left for the playbook to report."""
    ended = threading.Event()

    def signs_of_life() -> Iterator[bytes]:
        while not ended.wait(_SIGN_OF_LIFE_S):
            yield b"\n"

    with ExitStack() as stack:
        gateway = stack.enter_context(gateway_to(target, Prompts(accept_new_host_keys)))
        lines = stack.enter_context(closing(gateway.lines(["bash", "-c", _HOLD], stdin=signs_of_life())))
        stack.callback(ended.set)
        answer = None
        with suppress(MrctlError):
            answer = next((line for line in lines if line in (b"held\n", b"busy\n")), None)
        if answer == b"busy\n":
            raise _busy(name, f"{target.host}, where `lslocks` shows who holds /opt")
        yield


def _busy(name: str, where: str) -> MrctlError:
    return MrctlError(
        f"another mrctl command is changing cluster {name}",
        where=where,
        next_step="wait until it has ended, then run this one again",
    )
