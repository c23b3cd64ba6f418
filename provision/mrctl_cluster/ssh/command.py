"""A command that runs on the gateway, with its three streams kept moving so that none blocks another."""

import threading
from collections.abc import Iterable
from contextlib import suppress

from mrctl_cluster.ssh.link import ChannelSocket, Link

_STDERR_BYTES = 1 << 20  # the end is kept


class Command:
    def __init__(self, link: Link, line: bytes, stdin: Iterable[bytes]) -> None:
        self._link = link
        self._channel = link.start(line)
        self._socket = ChannelSocket(self._channel)
        self._stderr = bytearray()
        self._stdin_error: Exception | None = None
        self.stdout = self._socket.makefile()
        threading.Thread(target=self._feed, args=(stdin,), daemon=True).start()
        self._drainer = threading.Thread(target=self._drain, daemon=True)
        self._drainer.start()

    def wait(self) -> tuple[int, str]:
        """The exit status (-1 after a signal) and stderr. A `ConnectionError` if the link broke first."""
        status = self._channel.recv_exit_status()
        self._drainer.join()
        if self._stdin_error:
            raise self._stdin_error
        if status == -1 and not self._link.alive:
            raise ConnectionResetError
        return status, self._stderr.decode(errors="replace")

    def check_link(self) -> None:
        if not self._link.alive and self._channel.exit_status == -1:
            raise ConnectionResetError

    def close(self) -> None:
        self._socket.close()

    def _feed(self, stdin: Iterable[bytes]) -> None:
        try:
            for chunk in stdin:
                try:
                    self._socket.sendall(chunk)
                except OSError:
                    return  # the command has stopped reading, and its status tells the rest
        except Exception as error:
            self._stdin_error = error
            self.close()
        else:
            with suppress(OSError, EOFError):
                self._channel.shutdown_write()

    def _drain(self) -> None:
        with suppress(OSError, EOFError):
            while chunk := self._channel.recv_stderr(_STDERR_BYTES):
                self._stderr += chunk
                del self._stderr[:-_STDERR_BYTES]
