"""The gateway of a cluster on this machine: the same commands and sockets, with no SSH server between."""

from __future__ import annotations

import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import IO

from mrctl_cluster.record import SshTarget
from mrctl_cluster.ssh.gateway import Gateway

_CONNECT_TIMEOUT_S = 10.0
# Like a login, a command gets little of the caller's environment: no virtualenv, no HADOOP_CONF_DIR.
_PATH = "/usr/local/bin:/usr/bin:/bin"
_KEPT = ("HOME", "USER", "LOGNAME", "LANG")


class LocalGateway(Gateway):
    def __init__(self, target: SshTarget) -> None:
        super().__init__(target)
        self._running: set[LocalCommand] = set()

    def connect(self) -> None:
        pass

    def close(self) -> None:
        for command in self._running.copy():
            command.close()

    def open_socket(self, host: str, port: int) -> socket.socket:
        connection = socket.create_connection((host, port), _CONNECT_TIMEOUT_S)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(None)
        return connection

    @contextmanager
    def _command(self, argv: Sequence[str], stdin: Iterable[bytes]) -> Iterator[LocalCommand]:
        with tempfile.TemporaryFile() as stderr, closing(LocalCommand(argv, stdin, stderr)) as command:
            self._running.add(command)
            try:
                yield command
            finally:
                self._running.discard(command)


class LocalCommand:
    def __init__(self, argv: Sequence[str], stdin: Iterable[bytes], stderr: IO[bytes]) -> None:
        self._stderr = stderr
        self._stdin_error: Exception | None = None
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@"', "sh", *argv],  # a missing program is a status, as over SSH
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=os.path.expanduser("~"),
            env={"PATH": _PATH, **{name: os.environ[name] for name in _KEPT if name in os.environ}},
            start_new_session=True,  # Ctrl-C is for mrctl, which then asks the gateway to kill the job
        )
        assert self._process.stdout
        self.stdout = self._process.stdout
        threading.Thread(target=self._feed, args=(stdin,), daemon=True).start()

    def wait(self) -> tuple[int, str]:
        status = self._process.wait()
        if self._stdin_error:
            raise self._stdin_error
        self._stderr.seek(0)
        return max(status, -1), self._stderr.read().decode(errors="replace")

    def check_link(self) -> None:
        pass

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _feed(self, stdin: Iterable[bytes]) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            try:
                for chunk in stdin:
                    pipe.write(chunk)
                    pipe.flush()
            except BrokenPipeError:
                return  # the command has stopped reading, and its status tells the rest
            except Exception as error:
                self._stdin_error = error
                self.close()
