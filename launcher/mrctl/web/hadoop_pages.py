"""Hadoop's own web pages on loopback, for reading only.

Each service gets a port, since its pages assume that they stand at the root. Links between the services are
rewritten, and a worker's port opens when the first link to it is seen.
"""

from __future__ import annotations

import http.client
import json
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from urllib.parse import quote, urlencode, urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request, Response

from mrctl.web.guard import Guard
from mrctl.web.server import Server
from mrctl_cluster.errors import MrctlError
from mrctl_cluster.record import Cluster
from mrctl_cluster.rest import CHUNK_BYTES, CSRF_HEADERS, STALL_TIMEOUT_S, Socket

_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; frame-ancestors 'none'"
# Some of Hadoop's addresses act on a mere GET (/fsck, /logLevel), so only those known to be harmless pass.
_HARMLESS = re.compile(
    r"/([\w-]+\.(html|js|ico))?"
    r"|/(static|jmx|conf|stacks|logs|startupProgress|topology|webhdfs|ws|cluster|proxy|node|jobhistory)(/.*)?",
    re.DOTALL,
)
_WORKER_PORTS = (8042, 9864)
_LINK = re.compile(rb"(//|\\/\\/)([A-Za-z0-9.-]+:\d+)")
_PASSED_BACK = ("Content-Type", "Content-Length", "Last-Modified", "Location", "Refresh")
_VIA = "/mrctl-via/"
# The NameNode's page puts its links to the DataNodes together in the browser.
_DATANODE_LINK = (b"href='{dnWebAddress}'", b"href='" + _VIA.encode() + b"{dnWebAddress}'")


class HadoopPages:
    def __init__(
        self, cluster: Cluster, workers: Iterable[str], opener: Callable[[str, int], Socket], port: int = 0
    ) -> None:
        """With a `port`, the master's services get it and the next two."""
        self._cluster, self._opener = cluster, opener
        services = {
            "namenode": cluster.namenode_http,
            "resourcemanager": cluster.resourcemanager_http,
            "historyserver": cluster.history_http,
        }
        masters = {name: address for name, address in services.items() if address}
        self._known = {*masters.values(), *(f"{host}:{each}" for host in workers for each in _WORKER_PORTS)}
        self._guard = Guard(Response(status=404), policy=_POLICY, at_root=True)
        self._servers: dict[str, Server] = {}
        self._lock = threading.Lock()
        self.urls = {
            name: self._server(address, port and port + index).url
            for index, (name, address) in enumerate(masters.items())
        }

    def _server(self, address: str, port: int = 0) -> Server:
        with self._lock:
            if address not in self._servers:
                self._servers[address] = Server(self._guard.sharing(partial(self._serve, address)), port)
                threading.Thread(target=self._servers[address].run, daemon=True).start()
            return self._servers[address]

    def _serve(
        self, address: str, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        try:
            answer = self._answer(address, Request(environ))
        except (OSError, http.client.HTTPException, MrctlError) as error:
            answer = _plain(502, f"{address} does not answer ({error}). See `mrctl cluster doctor`.")
        return answer(environ, start_response)

    def _answer(self, address: str, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            return _plain(
                405, "These pages are for reading only. Use `mrctl fs` and `mrctl jobs` for changes."
            )
        if request.path.startswith(_VIA) and (wanted := request.path.rpartition("/")[2]) in self._known:
            return Response(
                status=302, headers={"Location": self._relink(request, f"//{wanted}/".encode()).decode()}
            )
        path = request.path
        is_file = path.startswith("/webhdfs/")
        if (
            not _HARMLESS.fullmatch(path)
            or re.search(r"/\.\.?([/;]|$)", path)
            or (is_file and address != self._cluster.namenode_http)
        ):
            return _plain(403, "mrctl does not pass this address on, since it may change the cluster.")
        query = [
            pair for pair in request.args.items(multi=True) if pair[0].lower() not in ("user.name", "doas")
        ]
        if (
            is_file and request.args.get("noredirect") == "true"
        ):  # the file browser's preview asks where to read
            query = [pair for pair in query if pair[0] != "noredirect"]
            return Response(
                json.dumps({"Location": f"{quote(path)}?{urlencode(query)}"}), mimetype="application/json"
            )
        query.append(("user.name", self._cluster.user))
        reply, sock = self._get(address, f"{quote(path, safe='/:,=@')}?{urlencode(query)}", request)
        if (
            is_file and reply.status == 307
        ):  # a DataNode lets any page read its answers, so it stays out of sight
            sock.close()
            source = urlsplit(reply.getheader("Location", ""))
            reply, sock = self._get(source.netloc, f"{source.path}?{source.query}", request)
        return self._pass_back(request, reply, sock)

    def _get(self, address: str, target: str, request: Request) -> tuple[http.client.HTTPResponse, Socket]:
        host, _, port = address.rpartition(":")
        connection = http.client.HTTPConnection(host, int(port))
        connection.sock = sock = self._opener(host, int(port))
        try:
            sock.settimeout(STALL_TIMEOUT_S)
            connection.request(
                "GET", target, headers={"Accept": request.headers.get("Accept", "*/*"), **CSRF_HEADERS}
            )
            reply = http.client.HTTPResponse(sock)  # type: ignore[arg-type]
            reply.begin()
        except BaseException:
            sock.close()
            raise
        return reply, sock

    def _pass_back(self, request: Request, reply: http.client.HTTPResponse, sock: Socket) -> Response:
        def chunks() -> Iterator[bytes]:
            while chunk := reply.read1(CHUNK_BYTES):
                yield chunk

        headers = {
            name: self._relink(request, value.encode("latin-1")).decode("latin-1")
            for name in _PASSED_BACK
            if (value := reply.getheader(name))
        }
        answer = Response(chunks(), reply.status, headers)
        answer.call_on_close(sock.close)
        if answer.mimetype == "text/html":
            with closing(sock):
                answer.set_data(self._relink(request, reply.read().replace(*_DATANODE_LINK)))
        return answer

    def _relink(self, request: Request, text: bytes) -> bytes:
        here = request.host.rpartition(":")[0]  # the cookie belongs to this spelling of loopback

        def local(link: re.Match[bytes]) -> bytes:
            if (address := link[2].decode()) not in self._known:
                return link[0]
            return link[1] + f"{here}:{urlsplit(self._server(address).url).port}".encode()

        return _LINK.sub(local, text)


def _plain(status: int, text: str) -> Response:
    return Response(f"{text}\n", status, mimetype="text/plain")
