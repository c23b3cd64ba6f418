"""One live SSH connection, and its channels. Importing this module imports paramiko."""

import io
import logging
import threading
from contextlib import suppress
from typing import Any

import paramiko
from paramiko.common import OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED

from mrctl_cluster.errors import MrctlError
from mrctl_cluster.ssh.config import HostConfig
from mrctl_cluster.ssh.host_keys import KnownHost
from mrctl_cluster.ssh.login import Login
from mrctl_cluster.ssh.prompts import Prompts
from mrctl_cluster.ssh.wire import Wire

# What a channel may have in flight: the cap on one download's speed over a long link, and on its memory.
_WINDOW_BYTES = 4 << 20
_PACKET_BYTES = 1 << 17
_OPEN_TIMEOUT_S = 10.0
_FAILURES = (paramiko.SSHException, EOFError, OSError)

logging.getLogger("paramiko").addHandler(logging.NullHandler())  # or its errors would land on stderr


class LinkDownError(Exception):
    """The connection was gone before the request had any effect."""


class Link:
    def __init__(self, wire: Wire, config: HostConfig, login: Login, prompts: Prompts) -> None:
        self._wire = wire
        self._host = config.target.host
        self._had_session = False
        self._transport = transport = paramiko.Transport(wire, _WINDOW_BYTES, _PACKET_BYTES)  # type: ignore[arg-type]
        transport.banner_timeout = transport.handshake_timeout = wire.greeting_timeout_s
        transport.auth_timeout = None  # type: ignore[assignment]  # a person may be typing a code
        known = KnownHost(config)
        options = transport.get_security_options()
        options.key_types = known.prefer(tuple(options.key_types))
        options.ciphers = sorted(options.ciphers, key=lambda name: "gcm" not in name)  # by far the fastest
        try:
            transport.start_client(timeout=wire.greeting_timeout_s)
            known.verify(transport.get_remote_server_key(), prompts)
            login.authenticate(transport)
        except _FAILURES as error:
            reason = str(error) if transport.remote_version else "no SSH server answers there"
            raise wire.explain(reason or "the connection was closed") from error
        wire.ping = lambda: threading.Thread(target=self._ping, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._transport.is_active() and not self._wire.dead

    def start(self, command: bytes) -> paramiko.Channel:
        self._had_session = True
        try:
            channel = self._transport.open_session()
        except _FAILURES as error:
            self._check_alive()
            raise self._no_commands() from error
        try:
            channel.exec_command(command)
        except _FAILURES as error:
            if self.alive:
                raise self._no_commands() from error
            # The command may have started. Its reader will find the connection gone.
        return channel

    def forward(self, host: str, port: int) -> "ChannelSocket":
        if not self._had_session:
            self._had_session = True
            threading.Thread(target=self._end_nagle_delays, daemon=True).start()
        try:
            return ChannelSocket(
                self._transport.open_channel(
                    "direct-tcpip", (host, port), ("127.0.0.1", 0), timeout=_OPEN_TIMEOUT_S
                )
            )
        except _FAILURES as error:
            self._check_alive()
            if getattr(error, "code", None) == OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED:
                raise MrctlError(
                    f"the SSH server on {self._host} does not forward connections to {host}:{port}",
                    next_step="ask its administrator to allow that (AllowTcpForwarding and PermitOpen)",
                ) from error
            raise ConnectionError(f"{self._host} cannot connect to it") from error

    def close(self) -> None:
        self._transport.close()
        self._wire.close()

    def _no_commands(self) -> MrctlError:
        return MrctlError(
            f"the SSH server on {self._host} refused to run a command",
            next_step="ask its administrator whether this login may run commands, and about MaxSessions",
        )

    def _end_nagle_delays(self) -> None:
        """sshd sets TCP_NODELAY only when a command starts. Until then, many an answer is 40 ms late."""
        with suppress(MrctlError, LinkDownError, *_FAILURES), self.start(b"true") as channel:
            channel.recv_exit_status()

    def _ping(self) -> None:
        """Returns with the answer, or when the wire has given up."""
        with suppress(*_FAILURES):
            self._transport.global_request("keepalive@openssh.com")

    def _check_alive(self) -> None:
        self._ping()
        if not self.alive:
            raise LinkDownError


class ChannelSocket:
    """A channel with the manners of a socket: a buffered reader, and no errors but `OSError`."""

    def __init__(self, channel: paramiko.Channel) -> None:
        self._channel = channel

    def sendall(self, data: bytes) -> None:
        rest: Any = memoryview(data)  # paramiko's own sendall copies all the rest after each packet
        try:
            while rest:
                sent = self._channel.send(bytes(rest[: self._channel.out_max_packet_size]))
                if not sent:
                    raise EOFError
                rest = rest[sent:]
        except TimeoutError:
            raise
        except _FAILURES as error:
            raise BrokenPipeError from error

    def recv(self, size: int) -> bytes:
        try:
            return self._channel.recv(size)
        except (paramiko.SSHException, EOFError) as error:
            raise ConnectionResetError from error

    def makefile(self, mode: str = "rb") -> io.BufferedReader:
        return io.BufferedReader(_Reader(self))

    def settimeout(self, timeout_s: float | None) -> None:
        self._channel.settimeout(timeout_s)

    def close(self) -> None:
        with suppress(*_FAILURES):
            self._channel.close()


class _Reader(io.RawIOBase):
    def __init__(self, source: ChannelSocket) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.recv(len(buffer))
        buffer[: len(data)] = data
        return len(data)
