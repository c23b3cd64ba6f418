"""A bad link in front of a lab host's port: it delays, and on request it breaks or falls silent."""

import queue
import socket
import threading
import time
from contextlib import suppress
from typing import Self


class Relay:
    def __init__(self, address: str, port: int = 22, *, delay_s: float = 0.0) -> None:
        self.carried = 0  # bytes, in both directions
        self.refusing = False
        self._peer = (address, port)
        self._delay_s = delay_s
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets: list[socket.socket] = []
        self._silenced: set[socket.socket] = set()
        self._triggers: list[tuple[int, str]] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
        for sock in self._sockets:
            sock.close()

    def cut(self) -> None:
        """Both ends of each connection see it close."""
        for sock in self._sockets:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def silence(self) -> None:
        """Neither end hears another byte, nor learns that the other has left. New connections work."""
        self._silenced.update(self._sockets)

    def after(self, count: int, action: str) -> None:
        """`cut` or `silence` once `count` bytes have been carried."""
        self._triggers.append((count, action))

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self.refusing:
                    near.close()
                    continue
                far = socket.create_connection(self._peer)
                self._sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    in_flight: queue.Queue[tuple[float, bytes]] = queue.Queue(32)
                    threading.Thread(target=self._take, args=(source, in_flight), daemon=True).start()
                    threading.Thread(target=self._deliver, args=(sink, in_flight), daemon=True).start()

    def _take(self, source: socket.socket, in_flight: queue.Queue[tuple[float, bytes]]) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 18):
                in_flight.put((time.monotonic() + self._delay_s, data))
        in_flight.put((0.0, b""))

    def _deliver(self, sink: socket.socket, in_flight: queue.Queue[tuple[float, bytes]]) -> None:
        while True:
            due, data = in_flight.get()
            time.sleep(max(due - time.monotonic(), 0))
            if sink not in self._silenced:
                self.carried += len(data)
                with suppress(OSError):
                    sink.sendall(data) if data else sink.shutdown(socket.SHUT_WR)
                with suppress(IndexError):
                    if self.carried >= self._triggers[0][0]:
                        getattr(self, self._triggers.pop(0)[1])()
            if not data:
                return


def quick_to_give_up(request) -> list[str]:
    """SSH's options for a test that silences the link. Any other must outlast a busy moment."""
    return ["ServerAliveInterval=1"] if "silen" in request.node.name else []
