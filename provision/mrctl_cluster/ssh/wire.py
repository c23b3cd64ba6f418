"""The byte stream under an SSH connection: a TCP socket, or a process that carries it through jump hosts."""

import os
import shlex
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError
from mrctl_cluster.record import SshTarget
from mrctl_cluster.ssh.config import HostConfig
from mrctl_cluster.ssh.prompts import Prompts

_PING_AFTER_S = 10.0
_PROXY_WAIT_S = 120.0  # time for a person to answer a jump host's questions
_MAX_JUMPS = 16
_READ_BYTES = 1 << 18


class Wire:
    """A socket for paramiko that reads ahead, and gives up on a peer that no longer answers a ping."""

    def __init__(self, config: HostConfig, prompts: Prompts) -> None:
        self.dead = False
        self.ping: Callable[[], None] | None = None  # makes the peer say something; must not block
        self.greeting_timeout_s = config.timeout_s
        self._config = config
        self._ping_after_s = float(config.get("serveraliveinterval") or 0) or _PING_AFTER_S
        self._patience_s = self._ping_after_s * max(int(config.get("serveralivecountmax")) - 1, 1)
        self._heard_at = time.monotonic()
        self._pinged_at: float | None = None
        self._buffer = b""
        self._position = 0
        self._proxy: subprocess.Popen[bytes] | None = None
        command = _proxy_command(config, prompts)
        self._socket = self._spawn(command) if command else self._dial()
        if command:
            self.greeting_timeout_s = _PROXY_WAIT_S if prompts.ask_secret else 2 * config.timeout_s

    def recv(self, size: int) -> bytes:
        if self._position >= len(self._buffer):
            try:
                self._buffer, self._position = self._socket.recv(_READ_BYTES), 0
            except OSError as error:
                self._after_failure(error)
                raise
            self.dead = self.dead or not self._buffer
            self._heard_at, self._pinged_at = time.monotonic(), None
        data = self._buffer[self._position : self._position + size]
        self._position += size
        return data

    def send(self, data: bytes) -> int:
        try:
            return self._socket.send(data)
        except OSError as error:
            self._after_failure(error)
            raise

    def settimeout(self, timeout_s: float | None) -> None:
        self._socket.settimeout(timeout_s)

    @property
    def _closed(self) -> bool:  # paramiko reads this attribute of a socket
        return self.dead

    def close(self) -> None:
        self.dead = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()
        if self._proxy and self._proxy.poll() is None:
            self._proxy.kill()
            self._proxy.wait()

    def explain(self, reason: str) -> MrctlError:
        """Why no SSH server spoke on this wire, with the last words of the process that carried it."""
        said = ""
        if self._proxy and self._proxy.stderr:
            os.set_blocking(self._proxy.stderr.fileno(), False)
            said = (self._proxy.stderr.read() or b"").decode(errors="replace").replace("\r", "")
        host = self._config.target.host
        if "HOST IDENTIFICATION HAS CHANGED" in said:
            what, advice = "has changed", "if it was reinstalled, remove the old key as shown above"
        elif "Host key verification failed" in said:
            what, advice = (
                "is not known",
                "run this in a terminal to check it, or pass --accept-new-host-keys",
            )
        else:
            return (MrctlError if "Permission denied (" in said else UnreachableError)(
                f"cannot reach {host} over SSH ({'the way to it failed' if said else reason})",
                where=f"{self._config.hostname} port {self._config.port}",
                detail=said,
                next_step=f"check that the host is up and that `{self._config.ssh_command}` works",
            )
        return MrctlError(
            f"the key of a jump host on the way to {host} {what}", detail=said, next_step=advice
        )

    def _after_failure(self, error: OSError) -> None:
        now = time.monotonic()
        if not isinstance(error, TimeoutError):
            self.dead = True
        elif self._pinged_at is not None:
            if now - self._pinged_at > self._patience_s:
                self.close()
        elif self.ping and now - self._heard_at > self._ping_after_s:
            self._pinged_at = now
            self.ping()

    def _dial(self) -> socket.socket:
        config = self._config
        source = (config.get("bindaddress"), 0) if config.get("bindaddress") else None
        family = {"inet": socket.AF_INET, "inet6": socket.AF_INET6}.get(config.get("addressfamily"))
        try:
            host = (
                str(socket.getaddrinfo(config.hostname, None, family)[0][4][0]) if family else config.hostname
            )
            sock = socket.create_connection((host, config.port), config.timeout_s, source)
        except (OSError, UnicodeError) as error:
            raise self.explain(getattr(error, "strerror", None) or str(error)) from error
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return sock

    def _spawn(self, command: str) -> socket.socket:
        ours, theirs = socket.socketpair()
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _READ_BYTES)
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _READ_BYTES)
        with theirs:
            # Ctrl-C reaches the whole process group, and the connection must outlive it to kill the job.
            argv = ["sh", "-c", f"trap '' INT; exec {command}"]
            self._proxy = subprocess.Popen(
                argv, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=subprocess.PIPE
            )
        return ours


def _proxy_command(config: HostConfig, prompts: Prompts, depth: int = 0) -> str:
    """The shell command whose stdin and stdout lead to the host, or "" if it is dialled directly.

    A chain of jumps is spelled out hop by hop, because ssh would pass our options to the last one only.
    """
    if not config.get("proxyjump"):
        return config.expand(config.get("proxycommand"))
    if depth == _MAX_JUMPS:
        raise UsageError(
            f"the jump hosts for {config.target.host} form a loop",
            next_step="in the SSH configuration, leave the jump host out of the pattern that sets ProxyJump",
        )
    *earlier, last = config.expand(config.get("proxyjump")).split(",")
    route = ["-J", ",".join(earlier)] if earlier else []
    name, colon, port = last.removeprefix("ssh://").rpartition(":")
    if colon and port.isdigit():
        last, login = name, ["-p", port]
    else:
        last, login = last.removeprefix("ssh://"), []
    last = last.replace("[", "").replace("]", "")
    hop = HostConfig(SshTarget(last, (*config.file_args, *login, *route)))
    options = [f"ConnectTimeout={hop.timeout_s:.0f}"]
    if prompts.accept_new_host_keys:
        options.append("StrictHostKeyChecking=accept-new")
    if not prompts.ask_secret:
        options.append("BatchMode=yes")
    if hop.get("proxyjump"):
        options.append("ProxyCommand=" + _proxy_command(hop, prompts, depth + 1).replace("%", "%%"))
    argv = ["ssh", *config.file_args, *login, *(f"-o{option}" for option in options)]
    return shlex.join([*argv, "-W", f"[{config.hostname}]:{config.port}", "--", last])
