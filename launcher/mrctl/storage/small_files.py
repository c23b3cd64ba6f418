"""A short cut for many small files that go into a hidden folder in HDFS.

A careful copy costs the NameNode three web requests a file: a redirect, a length check and a rename. In a
folder that nobody reads yet, a file needs no draft, and one listing checks a thousand lengths.
"""

from __future__ import annotations

import posixpath
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from mrctl.storage.parallel import run_all
from mrctl.storage.store import Entry, Store
from mrctl.storage.webhdfs import WebHdfs
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UnreachableError

_SMALL_BYTES = MB // 2
_WORKERS = 24


def send_small(
    source: Store, hdfs: WebHdfs, pairs: list[tuple[Entry, str]], on_bytes: Callable[[int], None]
) -> list[tuple[Entry, str]]:
    """Returns the pairs that are left. The first trouble ends it; a careful copy mends or reports that."""
    sent: dict[str, int] = {}
    stop, reporting = threading.Event(), threading.Lock()

    def send(entry: Entry, path: str) -> None:
        try:
            data = b"".join(source.read(entry.path, 0, entry.size))
            if source.stat(entry.path) == entry:
                hdfs.create_unchecked(path, data)
                with reporting:
                    sent[path] = entry.size
                    on_bytes(entry.size)
        except (OSError, MrctlError) as error:
            if type(error) is UnreachableError:  # reconnecting has failed
                raise
            stop.set()

    run_all(
        (partial(send, entry, path) for entry, path in pairs if entry.size < _SMALL_BYTES), _WORKERS, stop
    )
    whole: set[str] = set()
    for folder in {posixpath.dirname(path) for path in sent}:
        with suppress(FileNotFoundError):
            whole.update(found.path for found in hdfs.list(folder) if sent.get(found.path) == found.size)
    on_bytes(-sum(size for path, size in sent.items() if path not in whole))
    return [(entry, path) for entry, path in pairs if path not in whole]
