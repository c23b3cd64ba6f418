"""Reading many files in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from mrctl.storage.store import Entry, Store
from mrctl.storage.webhdfs import WebHdfs
from mrctl.units import MB

_AT_ONCE = 8
_BATCH = 32  # files of under 1 MB that are held in memory


def read_in_order(store: Store, files: Iterable[Entry]) -> Iterator[tuple[Entry, Iterator[bytes]]]:
    """Small files are fetched ahead, so that they do not cost their round trips one after another."""

    def fetch(file: Entry) -> Iterator[bytes]:
        if isinstance(store, WebHdfs) and 0 < file.size < MB:
            return iter([store.read_small(file)])
        return store.read(file.path)

    rest = iter(files)
    while batch := list(islice(rest, _BATCH)):
        if len(batch) == 1:
            yield batch[0], store.read(batch[0].path)
            continue
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        with ThreadPoolExecutor(_AT_ONCE) as pool:
            yield from zip(batch, pool.map(fetch, batch))
