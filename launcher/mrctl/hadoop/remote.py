"""Asks the ledger on a cluster's gateway, and installs mrctl's runtime there when it is missing."""

from __future__ import annotations

import hashlib
import json
import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from mrctl.hadoop.access import Access
from mrctl.hadoop.runtime import ANSWER, ARCHIVES_DIR, sources, zipped
from mrctl.job.events import error_from
from mrctl.job.ledger import Document
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.ssh import Gateway

_PYTHON = "python3 -I -S -X utf8"
_NOT_INSTALLED = b"mrctl: not installed"
_ASK = f'if [ -f "$HOME/$0" ]; then exec {_PYTHON} "$HOME/$0" ask; fi; echo; echo "{_NOT_INSTALLED.decode()}"'
_INSTALL = (
    f'set -e; umask 077; mkdir -p "$HOME/{ARCHIVES_DIR}"; new="$HOME/$0.new$$"; trap \'rm -f "$new"\' EXIT; '
    f'cat >"$new"; {_PYTHON} "$new" install "$HOME/$0"'
)
_TRIES = 5


class RemoteLedger:
    def __init__(self, gateway: Gateway, access: Access) -> None:
        self._gateway = gateway
        self._access = access
        self._sources = sources()
        version = hashlib.sha256(b"\0".join(self._sources.values())).hexdigest()[:16]
        self._archive = f"{ARCHIVES_DIR}/{version}.zip"

    def ask(self, question: str, *args: Any) -> Iterator[Document]:
        request = self._request(question, args)
        return self._answers(lambda: self._gateway.lines(["sh", "-c", _ASK, self._archive], stdin=request))

    def start(self, *args: Any, bundle: Callable[[], Iterable[bytes]]) -> None:
        """Safe to repeat when the connection drops, since the gateway starts each job once."""

        def lines() -> list[bytes]:
            return self._run(_ASK, chain([self._request("start", args)], bundle())).splitlines()

        for tries_left in reversed(range(_TRIES)):
            try:
                list(self._answers(lines))
                return
            except UnreachableError:
                if not tries_left:
                    raise
                self._gateway.connect()

    def _request(self, question: str, args: tuple[Any, ...]) -> bytes:
        return pickle.dumps((self._access, question, args), protocol=4)

    def _answers(
        self, lines: Callable[[], Iterable[bytes]], *, installed: bool = False
    ) -> Iterator[Document]:
        for line in lines():
            if line.startswith(_NOT_INSTALLED):
                if installed:
                    raise self._failed("")
                self._run(_INSTALL, [zipped(self._sources)])
                yield from self._answers(lines, installed=True)
            elif line.startswith(ANSWER):
                document = json.loads(line[len(ANSWER) :])
                if "fault" in document:
                    raise error_from(document["fault"])
                yield document

    def _run(self, script: str, stdin: Iterable[bytes]) -> bytes:
        done = self._gateway.run(["sh", "-c", script, self._archive], stdin=stdin)
        if done.status:
            raise self._failed(done.stderr)
        return done.stdout

    def _failed(self, stderr: str) -> MrctlError:
        return MrctlError(
            "mrctl could not run its driver on the gateway",
            where=self._gateway.target.host,
            detail=stderr[-2000:],
            next_step="check that the gateway has python3 (3.9 or later), and room in your home folder",
        )
