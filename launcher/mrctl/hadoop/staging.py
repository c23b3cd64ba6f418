"""Brings a job's local input to HDFS.

A staged file is named after the SHA-256 of its content, so unchanged input is found again, and changed
input never is. Small files travel many to a staged file.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import cast

from mrctl.storage.local import LocalStore
from mrctl.storage.store import Entry, Store
from mrctl.storage.transfer import copy
from mrctl.task.plan import Source
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UnreachableError

_SMALL_BYTES = 4 * MB
_PACK_BYTES = 32 * MB


@dataclass
class Pack:
    sources: list[Source]
    size: int = 0
    digest: str = ""
    suffix: str = ""  # of its staged name
    versions: tuple[str, ...] = ()

    def read(self, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        end = self.size if length is None else offset + length
        for source in self.sources:
            if offset < source.size and end > 0:
                start = max(offset, 0)
                yield from LocalStore().read(source.path, start, min(end, source.size) - start)
            offset, end = offset - source.size, end - source.size

    def measure(self, on_bytes: Callable[[int], None]) -> None:
        self.versions = self._versions()
        self.digest = self._digest(on_bytes)

    def check(self) -> None:
        """A log that has only grown is still good, so a file that was touched is read again."""
        if self._versions() != self.versions and self._digest(lambda _: None) != self.digest:
            raise self._changed()

    def _versions(self) -> tuple[str, ...]:
        return tuple(entry.version if (entry := LocalStore().stat(s.path)) else "" for s in self.sources)

    def _digest(self, on_bytes: Callable[[int], None]) -> str:
        digest, size = hashlib.sha256(), 0
        for chunk in self.read():
            digest.update(chunk)
            size += len(chunk)
            on_bytes(len(chunk))
        if size != self.size:
            raise self._changed()
        return digest.hexdigest()

    def _changed(self) -> MrctlError:
        name = self.sources[0].shown + (" or a file near it" if len(self.sources) > 1 else "")
        return MrctlError(
            f"{name} changed while it was uploaded", next_step="run again once nothing writes to it"
        )


class _PackStore:
    """As much of a `Store` as a copy needs of its source. A path is that of the copy."""

    def __init__(self, packs: Mapping[str, Pack]) -> None:
        self._packs = packs

    def show(self, path: str) -> str:
        return path

    def entry(self, path: str) -> Entry:
        return Entry(path, False, self._packs[path].size, 0, version=self._packs[path].digest)

    def stat(self, path: str) -> Entry:
        self._packs[path].check()
        return self.entry(path)

    def read(self, path: str, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        return self._packs[path].read(offset, length)


def measure(packs: Sequence[Pack], on_bytes: Callable[[int], None]) -> None:
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pack: pack.measure(on_bytes), packs))


def send(packs: Mapping[str, Pack], hdfs: Store, on_bytes: Callable[[int], None]) -> None:
    """Each to its path, once it has been measured."""
    store = _PackStore(packs)
    copy(cast(Store, store), hdfs, [(store.entry(path), path) for path in packs], on_bytes=on_bytes)


class Staging:
    def __init__(self, sources: Sequence[Source], hdfs: Store, folder: str) -> None:
        self._hdfs = hdfs
        self._folder = folder
        local = dict.fromkeys(source for source in sources if not source.in_hdfs)
        self._packs = _packed([source for source in local if source.size])
        self.total_bytes = sum(pack.size for pack in self._packs)

    def survey(self, on_bytes: Callable[[int], None]) -> int:
        """Read the input, to learn what is there already. Returns the bytes that are not."""
        measure(self._packs, on_bytes)
        return sum(pack.size for pack in self._missing())

    def upload(self, on_bytes: Callable[[int], None]) -> dict[Source, Source]:
        """Returns each file's place in HDFS."""
        try:
            self._send(self._missing(), on_bytes)
        except UnreachableError:
            raise
        except (OSError, MrctlError):
            # Another run may be sending the same files. Any other cause will show itself again.
            missing = {pack.digest for pack in self._missing()}
            suffix = os.urandom(4).hex()
            for pack in self._packs:
                pack.suffix = f"-{suffix}" if pack.digest in missing else ""
            self._send(self._missing(), on_bytes)
        staged = {}
        for pack in self._packs:
            offset = 0
            for source in pack.sources:
                staged[source] = source._replace(path=self._path(pack), offset=offset, in_hdfs=True)
                offset += source.size
        return staged

    def _send(self, packs: list[Pack], on_bytes: Callable[[int], None]) -> None:
        send({self._path(pack): pack for pack in packs}, self._hdfs, on_bytes)

    def _path(self, pack: Pack) -> str:
        return f"{self._folder}/{pack.digest}{pack.suffix}"

    def _missing(self) -> list[Pack]:
        def is_missing(pack: Pack) -> bool:
            try:
                self._hdfs.touch(self._path(pack))  # it is kept for a while after its last use
            except FileNotFoundError:
                return True
            return False

        packs = list({pack.digest: pack for pack in self._packs}.values())
        with ThreadPoolExecutor(8) as pool:
            return [pack for pack, missing in zip(packs, pool.map(is_missing, packs)) if missing]


def _packed(sources: Sequence[Source]) -> list[Pack]:
    packs: list[Pack] = []
    small = None
    for source in sources:
        if source.size > _SMALL_BYTES:
            packs.append(Pack([source], source.size))
            continue
        if small is None or small.size > _PACK_BYTES:
            small = Pack([])
            packs.append(small)
        small.sources.append(source)
        small.size += source.size
    return packs
