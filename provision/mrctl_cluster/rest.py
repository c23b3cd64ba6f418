"""HTTP for Hadoop's REST services, over any kind of socket.

It also runs on the nodes, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

import json
import socket
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import quote, urlencode

from mrctl_cluster.errors import MrctlError, UnreachableError

if TYPE_CHECKING:
    from http.client import HTTPResponse

CONNECT_TIMEOUT_S = 10.0
STALL_TIMEOUT_S = 120.0  # longer than a DataNode waits for a silent peer before it turns to another
CHUNK_BYTES = 1 << 17  # a larger buffer would be mapped anew for each read, and fault on every page
CHECK_CLUSTER = "see which services are up with `mrctl cluster status`"
# What Hadoop's filter against forged requests asks for: by default, and on a cluster that mrctl built.
CSRF_HEADERS = {"X-XSRF-HEADER": "mrctl", "Proxy-Hadoop-Client": "mrctl"}


class Socket(Protocol):
    def sendall(self, data: bytes, /) -> None: ...
    def makefile(self, mode: Any, /) -> Any: ...
    def settimeout(self, timeout_s: float | None, /) -> None: ...
    def close(self) -> None: ...


class HttpError(MrctlError):
    """An answer other than 2xx. `location` is where a redirect points."""

    def __init__(self, status: int, body: str, *, where: str = "", location: str = "") -> None:
        super().__init__(
            f"Hadoop answered with HTTP status {status}",
            where=where,
            next_step=CHECK_CLUSTER,
            detail=body[:2000],
        )
        self.status = status
        self.body = body
        self.location = location


class NotJsonError(HttpError):
    """A page in place of the answer. YARN's proxy sends one if a job ends just as it is asked about."""

    def __init__(self, address: str, body: str) -> None:
        super().__init__(200, body[:500])
        self.what = f"{address} did not answer with JSON"


class NoConnectionError(UnreachableError):
    """The peer took no connection, so it has seen nothing of the request."""


class BrokenConnectionError(UnreachableError):
    """The exchange broke off, so the request may or may not have had its effect."""


class StalledError(BrokenConnectionError):
    """The peer fell silent."""


def as_list(value: Any) -> list[Any]:
    """A list, from any of the ways Hadoop's versions write one: null, "", {}, a bare element or a list."""
    if isinstance(value, list):
        return value
    return [] if value in (None, "", {}) else [value]


def open_tcp(host: str, port: int) -> Socket:
    sock = socket.create_connection((host, port), CONNECT_TIMEOUT_S)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


class Http:
    """A keep-alive client for many threads. It never follows a redirect.

    An `address` is `host:port`. A `path` is sent as it is, so the caller quotes it; `params` are quoted here.
    """

    def __init__(
        self, opener: Callable[[str, int], Socket] | None = None, *, timeout_s: float = STALL_TIMEOUT_S
    ) -> None:
        self._opener = opener or open_tcp
        self._timeout_s = timeout_s
        self._idle: dict[str, list[Socket]] = {}
        self._lock = threading.Lock()

    def json(
        self, method: str, address: str, path: str, params: Mapping[str, Any] | None = None, body: Any = None
    ) -> Any:
        """The decoded answer, or None for an empty one. `body` is sent as JSON."""
        text = self.text(method, address, path, params, body, accept="application/json")
        try:
            return json.loads(text) if text else None
        except ValueError:
            raise NotJsonError(address, text) from None

    def text(
        self,
        method: str,
        address: str,
        path: str,
        params: Mapping[str, Any] | None = None,
        body: Any = None,
        *,
        accept: str = "*/*",
    ) -> str:
        payload = b"" if body is None else json.dumps(body).encode()
        headers = {"Accept": accept, "Content-Length": str(len(payload))}
        if payload:
            headers["Content-Type"] = "application/json"
        request = _head(method, address, path, params, headers) + payload
        repeats_left = 2 if method == "GET" else 0
        while True:
            idle = self._take_idle(address)
            try:
                return b"".join(self._exchange(idle, address, path, [request])).decode(errors="replace")
            except StalledError:
                raise
            except BrokenConnectionError:
                if idle is None:  # an idle one may just have been closed by the server
                    if not repeats_left:
                        raise
                    repeats_left -= 1

    def download(self, address: str, path: str) -> Iterator[bytes]:
        """The body of a GET, as it comes."""
        return self._exchange(None, address, path, [_head("GET", address, path, None, {})])

    def upload(self, method: str, address: str, path: str, chunks: Iterable[bytes]) -> None:
        """Send a body of any length. After a `NoConnectionError`, `chunks` is still untouched."""
        headers = {"Content-Type": "application/octet-stream", "Transfer-Encoding": "chunked"}
        head = _head(method, address, path, None, headers)
        for _ in self._exchange(None, address, path, _chunked(head, chunks)):
            pass

    def close(self) -> None:
        with self._lock:
            pools, self._idle = self._idle, {}
        for pool in pools.values():
            for sock in pool:
                sock.close()

    def _take_idle(self, address: str) -> Socket | None:
        with self._lock:
            pool = self._idle.get(address)
            return pool.pop() if pool else None

    def _connect(self, address: str) -> Socket:
        host, _, port = address.rpartition(":")
        try:
            sock = self._opener(host.strip("[]"), int(port))
        except OSError as error:
            raise NoConnectionError(
                f"{address} does not answer ({error.strerror or error})", next_step=CHECK_CLUSTER
            ) from error
        sock.settimeout(self._timeout_s)
        return sock

    def _exchange(
        self, idle: Socket | None, address: str, path: str, request: Iterable[bytes]
    ) -> Iterator[bytes]:
        from http.client import HTTPResponse  # slow to import, and many tasks never get here

        sock = idle or self._connect(address)
        reusable = False
        try:
            with HTTPResponse(sock) as response:  # type: ignore[arg-type]
                sent = _send(sock, address, request)
                with _on_the_wire(address):
                    response.begin()
                    if 200 <= response.status < 300:
                        if not sent:
                            raise ConnectionError("closed early")
                        yield from _body(response)
                        reusable = not response.will_close
                        return
                    text = b"".join(_body(response)).decode(errors="replace")
                reusable = sent and not response.will_close
                where = address + path.partition("?")[0]
                raise HttpError(
                    response.status, text, where=where, location=response.getheader("Location", "")
                )
        finally:
            if reusable:
                with self._lock:
                    self._idle.setdefault(address, []).append(sock)
            else:
                sock.close()


def _head(
    method: str, address: str, path: str, params: Mapping[str, Any] | None, headers: Mapping[str, str]
) -> bytes:
    target = quote(path, safe="%/?&=:@!$'()*+,;")  # leaves a quoted path as it is
    query = urlencode({k: v for k, v in (params or {}).items() if v is not None}, quote_via=quote)
    if query:
        target += ("&" if "?" in target else "?") + query
    lines = [f"{method} {target} HTTP/1.1", f"Host: {address}", "User-Agent: mrctl"]
    lines += [f"{name}: {value}" for name, value in {**CSRF_HEADERS, **headers}.items()]
    return "\r\n".join([*lines, "", ""]).encode()


def _chunked(head: bytes, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Frames a body so that a small one leaves in one piece with its head, and a large one is not copied."""
    pending = bytearray(head)
    for chunk in filter(None, chunks):
        pending += b"%x\r\n" % len(chunk)
        if len(pending) + len(chunk) < 1 << 16:
            pending += chunk
        else:
            yield bytes(pending)
            yield chunk
            pending.clear()
        pending += b"\r\n"
    yield bytes(pending) + b"0\r\n\r\n"


def _send(sock: Socket, address: str, request: Iterable[bytes]) -> bool:
    """False if the peer hung up first. Its reason for that may be waiting to be read."""
    for piece in request:  # an error of the caller's iterator is not the network's, and passes through
        with _on_the_wire(address):
            try:
                sock.sendall(piece)
            except ConnectionError:
                return False
    return True


def _body(response: HTTPResponse) -> Iterator[bytes]:
    while chunk := response.read1(CHUNK_BYTES):
        yield chunk
    if response.length:
        raise ConnectionError("closed early")


@contextmanager
def _on_the_wire(address: str) -> Iterator[None]:
    from http.client import HTTPException

    try:
        yield
    except socket.timeout as error:  # noqa: UP041 (Python 3.9 does not make it a TimeoutError)
        raise StalledError(f"{address} stopped answering", next_step=CHECK_CLUSTER) from error
    except (OSError, HTTPException) as error:
        raise BrokenConnectionError(f"the connection to {address} broke", next_step=CHECK_CLUSTER) from error
