"""What a task leaves for the engine. It needs neither Hadoop's logs nor its history server."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from mrctl.storage.store import Store
from mrctl.task.faults import Failure

UNFINISHED = "_unfinished-"


class Report(NamedTuple):
    task: str  # such as map-3 or reduce-0
    node: str
    started: float
    seconds: float
    counters: list[tuple[str, str, int]]
    status: str
    log: str
    log_lines: int
    failure: Failure | None
    usage: dict[str, float]
    side_results: list[str]  # the files in which it saved them

    def encode(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def decode(cls, data: bytes) -> Report:
        report = cls(*json.loads(data))
        return report._replace(failure=report.failure and Failure(*report.failure))


def publish(store: Store, path: str, chunks: Iterable[bytes]) -> None:
    """The file appears whole or not at all, and a second attempt replaces the first one's."""
    unfinished = f"{os.path.dirname(path)}/{UNFINISHED}{os.urandom(8).hex()}"
    store.write(unfinished, chunks)
    store.rename(unfinished, path, replace=True)
