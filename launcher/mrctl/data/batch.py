"""Writes files as a new batch of blobs, compressing on all cores while it uploads."""

from __future__ import annotations

import os
import posixpath
import re
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from mrctl.job.diagnosis import explain
from mrctl.storage.hdfs_errors import DataNodeError
from mrctl.storage.local import LocalStore
from mrctl.storage.parallel import run_all
from mrctl.storage.store import Store
from mrctl.storage.tags.holds import Hold
from mrctl.storage.tags.manifest import Blob, new_id
from mrctl.storage.tags.shelf import OPEN_FILE, OPEN_FOLDER, Shelf
from mrctl.storage.webhdfs import WebHdfs
from mrctl.task.compression import codec_of
from mrctl.task.faults import TaskError
from mrctl.task.lines import peek
from mrctl.task.monitor import MAP_DONE, Monitor
from mrctl.task.plan import Source
from mrctl.task.records import Cursor, parse_rule
from mrctl.task.source import file_bytes, stored_bytes
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.rest import BrokenConnectionError

_LEVEL = 2  # a few times as fast as gzip's 6, for files about a tenth larger
_MEMBER_BYTES = MB  # each is compressed by itself; members in a row are one gzip file
_SMALL_BYTES = MB  # such a blob costs round trips rather than bytes
_WORKERS = 24
_LARGE_STREAMS = 4
_TRIES = 5
_BREAKS = (BrokenConnectionError, DataNodeError)


class Packing(NamedTuple):
    chunk_bytes: int | None = None  # None keeps each file whole, and a compressed one as it is
    compress: bool = True
    replicas: int | None = None


class _StoppedError(Exception):
    """Another file has failed, or the user has interrupted."""


class _Meter(Monitor):
    def __init__(self, on_bytes: Callable[[int], None]) -> None:
        super().__init__()
        self._on_bytes = on_bytes

    def advance(self, figure: str, amount: int) -> None:
        if figure == MAP_DONE:
            self._on_bytes(amount)


@contextmanager
def new_batch(
    shelf: Shelf,
    sources: Sequence[Source],
    packing: Packing,
    hdfs: Store | None,
    on_bytes: Callable[[int], None],
) -> Iterator[list[Blob]]:
    """The blobs, each named as its source is shown. They are held until the block ends."""
    batch = new_id()
    folder = f"{shelf.blobs_dir}/{batch}"
    with Hold.take(shelf, [batch]) as hold:
        try:
            shelf.store.mkdir(folder, OPEN_FOLDER)
            shelf.open_batch(folder)
            blobs = _Writer(shelf.store, folder, packing, hdfs, on_bytes).write(sources)
            hold.check()
        except BaseException as error:
            if type(error) is not UnreachableError:
                with suppress(OSError, MrctlError):
                    shelf.store.delete(folder)
            if isinstance(error, TaskError):
                raise explain(error.failure) from error
            raise
        yield blobs


class _Writer:
    def __init__(
        self, store: Store, folder: str, packing: Packing, hdfs: Store | None, on_bytes: Callable[[int], None]
    ) -> None:
        self._store = store.creating(OPEN_FILE, packing.replicas) if isinstance(store, WebHdfs) else store
        self._folder = folder
        self._packing = packing
        self._hdfs = hdfs
        self._on_bytes = on_bytes
        self._cores = os.cpu_count() or 1
        self._pool = ThreadPoolExecutor(self._cores)
        self._stop = threading.Event()
        self._streams = threading.BoundedSemaphore(_LARGE_STREAMS)
        self._numbers = count()
        self._written: dict[tuple[int, int], Blob] = {}  # by the source's number and the chunk's origin
        self._hasty = isinstance(store, WebHdfs)

    def write(self, sources: Sequence[Source]) -> list[Blob]:
        """Small blobs are sent unchecked, since one listing checks them all. What fails that goes again."""
        workers = _WORKERS if self._hasty else self._cores
        numbers: Iterable[int] = range(len(sources))
        try:
            while numbers:
                run_all((partial(self._write_file, n, sources[n]) for n in numbers), workers, self._stop)
                sizes = {entry.path: entry.size for entry in self._store.list(self._folder)}
                numbers = {n for (n, _), blob in self._written.items() if sizes.get(blob.path) != blob.size}
                if numbers and not self._hasty:
                    raise MrctlError(
                        f"something removed blobs from {self._store.show(self._folder)}",
                        next_step="try again",
                    )
                self._hasty = False
        finally:
            self._pool.shutdown(wait=False, cancel_futures=True)
        return [blob for _, blob in sorted(self._written.items())]

    def _write_file(self, number: int, source: Source) -> None:
        store = self._hdfs if source.in_hdfs and self._hdfs else LocalStore()
        before = None if source.in_hdfs else store.stat(source.path)
        meter, size = _Meter(self._on_bytes), self._packing.chunk_bytes
        if size and (source.codec or source.size > size):
            read = partial(file_bytes, store, source, meter)
            run_all(self._chunks(number, Blob("", source.shown, 0, 0, source.records), read), 8, self._stop)
        else:
            blob = Blob("", source.shown, 0, None if source.codec else 0, source.records, source.origin)
            read = partial(stored_bytes, store, source, meter)
            if source.size <= _SMALL_BYTES:
                self._send_small(number, blob, b"".join(read()), source.codec)
            else:
                with self._streams:
                    self._send(number, blob, read, source.codec)
        after = before and store.stat(source.path)
        # A log that has only grown is still good.
        if before and after and after.version != before.version and after.size <= before.size:
            raise MrctlError(
                f"{source.shown} changed while it was read", next_step="try again once nothing writes to it"
            )

    def _chunks(
        self, number: int, blob: Blob, read: Callable[[int], Iterator[bytes]]
    ) -> Iterator[Callable[[], None]]:
        """Small chunks are handed out, to travel side by side. A large one streams from here."""
        rule, size = parse_rule(blob.records), self._packing.chunk_bytes or 0
        cursor = Cursor(read(0), rule)

        def tries(origin: int, begun: Iterator[bytes]) -> Iterator[Iterator[bytes]]:
            nonlocal cursor
            yield begun
            while True:  # an upload broke off
                cursor = Cursor(read(origin), rule, origin)
                yield cursor.until(origin + size)

        while not (cursor.at_end or self._stop.is_set()):
            chunk = blob._replace(origin=cursor.offset)
            head, rest = peek(cursor.until(chunk.origin + size), _SMALL_BYTES)
            if len(head) < _SMALL_BYTES:
                yield partial(self._send_small, number, chunk, head, "")
            else:
                with self._streams:
                    self._send(number, chunk, tries(chunk.origin, chain([head], rest)).__next__, "")

    def _send_small(self, number: int, blob: Blob, data: bytes, codec: str) -> None:
        if self._hasty and isinstance(self._store, WebHdfs):
            packs = self._packing.compress and not codec
            stored, path = _member(data) if packs else data, self._new_path(blob, codec)
            try:
                self._store.create_unchecked(path, stored)
            except (OSError, MrctlError) as error:  # the careful way mends it, or tells what it is
                if type(error) is UnreachableError:
                    raise
            else:
                self._note(number, blob, path, len(stored), len(data))
                return
        self._send(number, blob, lambda: iter([data] if data else []), codec)

    def _send(self, number: int, blob: Blob, read: Callable[[], Iterator[bytes]], codec: str) -> None:
        taken = 0

        def chunks() -> Iterator[bytes]:
            nonlocal taken
            taken = 0
            for chunk in read():
                if self._stop.is_set():
                    raise _StoppedError
                taken += len(chunk)
                yield chunk

        packs = self._packing.compress and not codec
        for tries_left in reversed(range(_TRIES)):
            path = self._new_path(blob, codec)  # a request that was cut off may still land
            try:
                size = self._store.write(path, self._packed(chunks()) if packs else chunks())
            except _BREAKS:
                if not tries_left:
                    raise
            else:
                self._note(number, blob, path, size, taken)
                return

    def _note(self, number: int, blob: Blob, path: str, size: int, taken: int) -> None:
        unpacked = None if blob.unpacked is None else taken
        self._written[number, blob.origin] = blob._replace(path=path, size=size, unpacked=unpacked)

    def _packed(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        block, _ = peek(chunks, _MEMBER_BYTES)
        if len(block) < _MEMBER_BYTES:
            yield _member(block)
            return
        ahead: deque[Future[bytes]] = deque()
        while block:
            ahead.append(self._pool.submit(_member, block))
            if len(ahead) > self._cores + 1:
                yield ahead.popleft().result()
            block, _ = peek(chunks, _MEMBER_BYTES)
        yield from (member.result() for member in ahead)

    def _new_path(self, blob: Blob, codec: str) -> str:
        """A name that Hadoop takes as it is, and whose suffix tells the truth about its compression."""
        suffix = codec or (".gz" if self._packing.compress else "")
        stem = re.sub(r"[^\w.-]", "_", posixpath.basename(blob.name)[-100:], flags=re.ASCII)
        while packed_as := codec_of(stem):
            stem = stem[: -len(packed_as)]
        return f"{self._folder}/{next(self._numbers):05d}-{stem}{suffix}"


def _member(data: bytes) -> bytes:
    return zlib.compress(data, _LEVEL, wbits=31)
