"""Serves a guarded application, on loopback only."""

from __future__ import annotations

import logging
import socket

from waitress.server import create_server

from mrctl.web.guard import Guard
from mrctl_cluster.errors import UsageError

_THREADS = 12  # twice what a browser opens to one server


class Server:
    """It listens at once, and answers once `run` is called. Port 0 is any free one."""

    def __init__(self, guard: Guard, port: int = 0) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise UsageError(
                f"cannot listen on port {port}: {(error.strerror or '').partition(' (')[0]}",
                next_step="choose another --port, or leave it out to get a free one",
            ) from error
        self.url = f"http://{guard.host}:{listener.getsockname()[1]}/?token={guard.token}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits is no news
        self._server = create_server(
            guard,
            sockets=[listener],
            threads=_THREADS,
            ident="mrctl",
            max_request_body_size=1 << 20,
            log_socket_errors=False,  # a browser may leave at any moment
        )

    def run(self) -> None:
        """Returns at Ctrl-C."""
        self._server.run()
        logging.disable()  # what is still being fetched now fails, as the connection closes and Python ends
