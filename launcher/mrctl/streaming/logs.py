"""The end of a container's log: from its worker, or from the history server once the logs have moved."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from mrctl.hadoop.access import Access
from mrctl.units import KB
from mrctl_cluster.errors import UnreachableError
from mrctl_cluster.rest import Http, HttpError

_TAIL_BYTES = 256 * KB
# What the JVM around a script writes to the same file.
_JVM_NOISE = re.compile(
    r"^(?:log4j:(?:WARN|ERROR) |SLF4J(?:\(\w\))?: |OpenJDK .*VM warning|Picked up \w*JAVA\w*_OPTIONS"
    r"|WARNING: .*(?:reflective access|illegal-access|illegal access|reporting this to the maintainers)).*\n"
    r"|^Error while trying to clean up previous job.*\n(?:(?:\t|Caused by: ).*\n|\n)*"
    r"|^\w{3} \d+, \d{4} [\d:]+\s[AP]M (?:com\.(?:sun|google)|org\.(?:glassfish|apache))\..*\n.*\n(?:\s*\n)?",
    re.MULTILINE,
)


class Container(NamedTuple):
    id: str
    node_http: str

    @property
    def node(self) -> str:
        return self.node_http.rpartition(":")[0]


class Logs:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._http = Http(timeout_s=10)
        self._silent: set[str] = set()  # servers that are not worth another wait

    def stderr(self, container: Container) -> str:
        """What the scripts wrote."""
        return without_noise(self.tail(container, "stderr"))

    def tail(self, container: Container, name: str) -> str:
        """Empty if nobody has it."""
        params = {"user.name": self._access.user, "size": -_TAIL_BYTES}
        for address, path in (
            (container.node_http, f"/ws/v1/node/containers/{container.id}/logs/{name}"),
            (self._access.history_http, f"/ws/v1/history/containerlogs/{container.id}/{name}"),
        ):
            if address and address not in self._silent:
                try:
                    with suppress(HttpError):
                        return content_of(self._http.text("GET", address, path, params), name)
                except UnreachableError:
                    self._silent.add(address)
        return ""


def without_noise(stderr: str) -> str:
    return _JVM_NOISE.sub("", stderr)


def content_of(answer: str, name: str) -> str:
    """While the logs move, a worker answers with both copies."""
    body = answer.partition("LogContents:\n")[2]
    text = re.split(rf"End of LogType:{re.escape(name)}.*\n\*{{50}}", body, maxsplit=1)[0].rstrip("\n")
    return text and f"{text}\n"
