"""The gateway as its users see it: commands and sockets, on a connection that mends itself."""

from __future__ import annotations

import os
import shlex
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.record import SshTarget
from mrctl_cluster.ssh.config import HostConfig
from mrctl_cluster.ssh.prompts import Prompts
from mrctl_cluster.ssh.wire import Wire

if TYPE_CHECKING:
    from socket import socket

    from mrctl_cluster.ssh.command import Command
    from mrctl_cluster.ssh.link import ChannelSocket, Link
    from mrctl_cluster.ssh.local import LocalCommand
    from mrctl_cluster.ssh.login import Login

RECONNECT_S = 300.0
_MAX_PAUSE_S = 10.0
_MAX_COMMANDS = 8  # sshd allows 10 at a time, and counts one for a moment after its end
_T = TypeVar("_T")


class Completed(NamedTuple):
    status: int  # -1 if a signal ended it
    stdout: bytes
    stderr: str


def gateway_to(target: SshTarget, prompts: Prompts | None = None) -> Gateway:
    """The way to a recorded cluster, be it far or on this machine."""
    if target.local:
        from mrctl_cluster.ssh.local import LocalGateway

        return LocalGateway(target)
    return Gateway(target, prompts=prompts)


class Gateway:
    """Connects on first use, and is safe to use from several threads.

    A call that the loss of the connection interrupts raises `UnreachableError`, since only the caller knows
    whether it may be repeated. The next call reconnects, and keeps trying for `reconnect_s`.
    """

    def __init__(
        self, target: SshTarget, *, prompts: Prompts | None = None, reconnect_s: float = RECONNECT_S
    ) -> None:
        self.target = target
        self.reconnect_s = reconnect_s
        self._prompts = prompts or Prompts()
        self._config: HostConfig | None = None
        self._login: Login | None = None
        self._link: Link | None = None
        self._failure: tuple[float, MrctlError] | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._command_slots = threading.BoundedSemaphore(_MAX_COMMANDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        if link := self._link:
            link.close()

    def connect(self) -> None:
        """Connect now, so that a question or an error comes before any work."""
        self._live_link()

    def run(self, argv: Sequence[str], *, stdin: bytes | Iterable[bytes] = b"") -> Completed:
        with self._command(argv, [stdin] if isinstance(stdin, bytes) else stdin) as command:
            stdout = command.stdout.read()
            status, stderr = command.wait()
        return Completed(status, stdout, stderr)

    def lines(
        self, argv: Sequence[str], *, stdin: bytes | Iterable[bytes] = b""
    ) -> Generator[bytes, None, None]:
        """Each line of stdout as it comes, with its line end. A command that fails is a `MrctlError`."""
        with self._command(argv, [stdin] if isinstance(stdin, bytes) else stdin) as command:
            for line in command.stdout:
                if not line.endswith(b"\n"):
                    command.check_link()  # half a line is worse than none
                yield line
            status, stderr = command.wait()
        if status:
            raise MrctlError(
                f"{argv[0]} ended with status {status}",
                where=self.target.host,
                detail=stderr[-2000:],
                next_step="try again; if it fails again, check the cluster with `mrctl cluster status`",
            )

    def open_socket(self, host: str, port: int) -> ChannelSocket | socket:
        """A connection from the gateway, which also resolves `host`. An `OSError` if nothing answers."""
        return self._on_link(lambda link: link.forward(host, port))

    @contextmanager
    def _command(self, argv: Sequence[str], stdin: Iterable[bytes]) -> Iterator[Command | LocalCommand]:
        self.connect()
        from mrctl_cluster.ssh.command import Command

        line = os.fsencode(shlex.join(argv))
        with self._command_slots, closing(self._on_link(lambda link: Command(link, line, stdin))) as command:
            try:
                yield command
            except ConnectionResetError as error:
                raise self._lost() from error

    def _lost(self) -> UnreachableError:
        return UnreachableError(
            f"the connection to {self.target.host} was lost", next_step="check your network, then try again"
        )

    def _on_link(self, start: Callable[[Link], _T]) -> _T:
        for _ in range(3):
            link = self._live_link()
            from mrctl_cluster.ssh.link import LinkDownError

            try:
                return start(link)
            except LinkDownError:
                continue
        raise self._lost()

    def _live_link(self) -> Link:
        asked_at = time.monotonic()
        with self._lock:
            if self._closed.is_set():
                raise self._lost()
            if self._link and self._link.alive:
                return self._link
            if self._failure and self._failure[0] > asked_at:
                raise self._failure[1]  # threads that waited for an attempt share its outcome
            lost, self._link = self._link, None
            try:
                self._link = self._reconnect(lost) if lost else self._connect()
            except MrctlError as error:
                self._failure = (time.monotonic(), error)
                raise
            return self._link

    def _connect(self) -> Link:
        self._config = self._config or HostConfig(self.target)
        wire = Wire(self._config, self._prompts)
        try:
            # Only now, so that the server and the jump hosts do their part while paramiko loads.
            from mrctl_cluster.ssh.link import Link
            from mrctl_cluster.ssh.login import Login

            self._login = self._login or Login(self._config, self._prompts)
            return Link(wire, self._config, self._login, self._prompts)
        except BaseException:
            wire.close()
            raise

    def _reconnect(self, lost: Link) -> Link:
        lost.close()
        self._prompts.notify(f"The connection to {self.target.host} was lost. Reconnecting...")
        deadline, pause_s = time.monotonic() + self.reconnect_s, 0.25
        while True:
            try:
                link = self._connect()
            except UnreachableError:
                if time.monotonic() + pause_s > deadline or self._closed.wait(pause_s):
                    raise
                pause_s = min(2 * pause_s, _MAX_PAUSE_S)
            else:
                self._prompts.notify(f"Connected to {self.target.host} again.")
                return link
