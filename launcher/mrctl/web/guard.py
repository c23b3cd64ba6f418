"""Lets only the user's own browser through to a WSGI application on loopback.

Other users of the machine can connect to a loopback port, and any page that the user has open can send
requests there. The token keeps out the first; the checks of Host and Origin keep out the second.
"""

from __future__ import annotations

import copy
import re
import secrets
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response

STRICT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Guard:
    """The first request brings `?token=`, and trades it for a cookie and an address without it.

    A browser sends a cookie to every port of a host. So that no other server on loopback gets this one, it
    is bound to a random path, under which the application then lives. An application that must stay
    `at_root` gets a random name for loopback instead.
    """

    def __init__(self, app: WSGIApplication, *, policy: str = STRICT_POLICY, at_root: bool = False) -> None:
        self.token = secrets.token_urlsafe(24)
        self._app = app
        self._pass = secrets.token_urlsafe(24)
        self._cookie = f"mrctl-{secrets.token_hex(4)}"
        self._base = "" if at_root else f"/{secrets.token_hex(6)}"
        self.host = f"{secrets.token_hex(8)}.localhost" if at_root else "127.0.0.1"
        self._names = (self.host,) if at_root else (self.host, "localhost")
        self._headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "same-origin",  # under no-referrer, forms would send `Origin: null`
            "X-Content-Type-Options": "nosniff",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
        }

    def sharing(self, app: WSGIApplication) -> Guard:
        """For an application on another port, which the same token and cookie open."""
        other = copy.copy(self)
        other._app = app
        return other

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(status, [*headers, *self._headers.items()], *error)

        if answer := self._intercept(Request(environ)):
            answer.cache_control.no_store = True
            return answer(environ, start)
        environ["SCRIPT_NAME"] = self._base
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(self._base)
        environ.pop("HTTP_COOKIE")  # they are ours or other servers', and must not travel on
        return self._app(environ, start)

    def _intercept(self, request: Request) -> Response | None:
        host = request.headers.get("Host", "")
        if re.sub(r":\d+\Z", "", host) not in self._names:  # any port, since the user may forward it
            return _refusal("This page answers only under the name that mrctl printed.")
        if _is_foreign(request, f"http://{host}"):
            return _refusal("This page takes no requests from other pages.")
        if request.method == "GET" and _equal(request.args.get("token", ""), self.token):
            return self._welcome(request)
        admitted = any(_equal(value, self._pass) for value in request.cookies.getlist(self._cookie))
        if admitted and request.path.startswith(f"{self._base}/"):
            return None
        return _refusal("Open the address that mrctl printed in your terminal. It changes with each start.")

    def _welcome(self, request: Request) -> Response:
        path = quote(request.path.removeprefix(self._base).lstrip("/"))
        query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        answer = Response(status=303, headers={"Location": f"{self._base}/{path}{query and '?'}{query}"})
        answer.set_cookie(self._cookie, self._pass, path=f"{self._base}/", httponly=True, samesite="Lax")
        return answer


def _is_foreign(request: Request, own_origin: str) -> bool:
    """Another page may link here, and do nothing else."""
    reads = request.method in ("GET", "HEAD")
    if request.headers.get("Origin", own_origin if reads else None) != own_origin:
        return True
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return from_elsewhere and request.headers.get("Sec-Fetch-Dest") != "document"


def _equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(text: str) -> Response:
    return Response(f"{text}\n", 403, mimetype="text/plain")
