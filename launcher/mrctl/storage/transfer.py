"""Copying files between stores, so that a name appears only when its file is whole.

A large file is gathered in a hidden folder beside its target, in pieces named after the source's version. A
later copy of the same version finds them there and goes on. In HDFS a piece is one block: the pieces travel
side by side and are joined without copying, and a writer that a dead link left hanging blocks only its own.
"""

from __future__ import annotations

import errno
import hashlib
import os
import posixpath
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from mrctl.storage.hdfs_errors import DataNodeError, path_error
from mrctl.storage.parallel import run_all
from mrctl.storage.store import Entry, Store
from mrctl.storage.walk import walk
from mrctl.storage.webhdfs import WebHdfs
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.rest import BrokenConnectionError

RESUMABLE_BYTES = 8 * MB
PIECE_BYTES = 128 * MB  # HDFS's usual block size
_WORKERS = 16  # small files spend their time waiting for answers
_LARGE_STREAMS = 4  # large ones fill the link, and each holds buffers
_TRIES = 5
_BREAKS = (BrokenConnectionError, DataNodeError)
_ABANDONED_S = 7 * 86400
_CLOCK_TICK_S = 2.0  # the coarsest file times in use


class _StoppedError(Exception):
    """Another file has failed, or the user has interrupted."""


def copy(
    source: Store,
    target: Store,
    pairs: Iterable[tuple[Entry, str]],
    *,
    on_bytes: Callable[[int], None] | None = None,
    replace: bool = False,
) -> None:
    """Copy each file to its path in `target`, making folders as needed.

    `on_bytes` gets increments, from several threads but one at a time. They add up to the files' sizes: bytes
    that an earlier call left count too, and bytes that must travel again are taken back with a negative one.
    """
    copier = _Copier(source, target, on_bytes, replace)
    run_all((partial(copier.copy_file, entry, path) for entry, path in pairs), _WORKERS, copier.stop)
    for draft in copier.abandoned:
        _insist(partial(target.delete, draft))


def write_whole(target: Store, path: str, chunks: Iterable[bytes], *, replace: bool = False) -> int:
    """Store a stream that cannot be read twice, such as stdin. Returns its size."""
    draft = _draft_beside(path)
    target.mkdir(posixpath.dirname(path))
    try:
        size = target.write(draft, chunks)
        publish(target, draft, path, replace)
    except BaseException as error:
        _discard(target, draft, error)
        _blame(error, target.show(path))
        raise
    return size


def partial_folder(parent: str, purpose: str) -> str:
    """Where unfinished work waits for the next try."""
    return posixpath.join(parent, f".mrctl-partial-{_digest(purpose)}")


def is_unfinished(entry: Entry) -> bool:
    return bool(re.fullmatch(r"\.mrctl-(partial-[0-9a-f]{16}|[0-9a-f]{16}\.tmp)", entry.name))


def sweep_unfinished(store: Store, folder: str) -> None:
    """Remove what transfers left here that nobody has gone on with for a week."""
    with suppress(OSError, MrctlError):
        for entry in filter(is_unfinished, store.list(folder)):
            with suppress(OSError):  # another user's
                if all(time.time() - e.mtime > _ABANDONED_S for e in walk(store, entry, folders=True)):
                    store.delete(entry.path)


def proven_version(entry: Entry) -> str:
    """Equal in two calls only if the file has not changed between them.

    A file written a moment ago could change again within the same tick of its clock, and keep its version.
    """
    settled = entry.version and abs(time.time() - entry.mtime) > _CLOCK_TICK_S
    return entry.version if settled else os.urandom(8).hex()


class _Copier:
    def __init__(
        self, source: Store, target: Store, on_bytes: Callable[[int], None] | None, replace: bool
    ) -> None:
        self.stop = threading.Event()
        self.abandoned: list[str] = []
        self._source = source
        self._target = target
        self._on_bytes = on_bytes
        self._replace = replace
        self._folders: set[str] = set()
        self._reporting = threading.Lock()
        self._streams = threading.BoundedSemaphore(_LARGE_STREAMS)

    def copy_file(self, entry: Entry, path: str) -> None:
        try:
            if entry.size < RESUMABLE_BYTES:
                self._copy_in_one(entry, path)
            else:
                self._copy_in_pieces(entry, path)
        except (OSError, MrctlError) as error:
            _blame(error, self._target.show(path))
            raise

    def _copy_in_one(self, entry: Entry, path: str) -> None:
        folder = posixpath.dirname(path)
        if folder not in self._folders:
            _insist(partial(self._target.mkdir, folder))
            self._folders.add(folder)
        for tries_left in reversed(range(_TRIES)):
            # A new name for each try, because a request that was cut off may still land.
            draft = _draft_beside(path)
            try:
                self._send(entry, 0, entry.size, draft, append=False)
                self._check_unchanged(entry)
                publish(self._target, draft, path, self._replace)
                return
            except BaseException as error:
                if not tries_left or not isinstance(error, _BREAKS):
                    _discard(self._target, draft, error)
                    raise
                self.abandoned.append(draft)

    def _copy_in_pieces(self, entry: Entry, path: str) -> None:
        target = self._target
        folder = partial_folder(*posixpath.split(path))
        version = _digest(f"{self._source.show(entry.path)} {proven_version(entry)}")
        joinable = isinstance(target, WebHdfs) and "," not in folder  # CONCAT parts its paths by commas
        step = PIECE_BYTES if joinable else entry.size
        pieces = {f"{folder}/{version}-{step}-{start}": start for start in range(0, entry.size, step)}

        _insist(partial(target.mkdir, folder))
        kept = {old.path: old for old in target.list(folder)}
        for outdated in kept.keys() - pieces.keys():
            target.delete(outdated)

        def fill(piece: str, start: int) -> None:
            with self._streams:
                self._fill(entry, start, min(step, entry.size - start), piece, kept.get(piece))

        run_all((partial(fill, *item) for item in pieces.items()), _LARGE_STREAMS, self.stop)
        if self.stop.is_set():
            raise _StoppedError
        try:
            self._check_unchanged(entry)
            whole = self._join(entry, list(pieces), _draft_beside(f"{folder}/whole"))
            if whole:
                publish(target, whole, path, self._replace)
        except BaseException as error:
            if not isinstance(error, (KeyboardInterrupt, UnreachableError)):
                _discard(target, folder, error)
            raise
        _insist(partial(target.delete, folder))
        if not whole:
            self._report(-entry.size)
            self._copy_in_one(entry, path)

    def _join(self, entry: Entry, pieces: list[str], whole: str) -> str | None:
        """One file of the pieces, under a name that no other copy uses. None where HDFS joins no files."""
        target = self._target
        publish(target, pieces[0], whole, replace=False)
        if isinstance(target, WebHdfs):
            try:
                target.concat(whole, pieces[1:])
            except UnreachableError:
                raise
            except MrctlError:  # as in an encryption zone
                return None
        joined = target.stat(whole)
        if joined is None or joined.size != entry.size:
            raise path_error(errno.EBUSY, target.show(whole))
        return whole

    def _fill(self, entry: Entry, start: int, size: int, piece: str, kept: Entry | None) -> None:
        """Make `piece` hold a range of the source. After a break, go on from what has arrived."""
        target = self._target
        failures = 0
        while not self.stop.is_set():
            held = kept.size if kept and kept.size <= size else 0
            self._report(held)
            if held == size:
                return
            try:
                self._send(entry, start + held, start + size, piece, append=held > 0)
            except _BREAKS:
                kept = target.stat(piece)
                failures = 1 if kept and kept.size > held else failures + 1
                if failures == _TRIES:
                    raise
            except (OSError, MrctlError) as error:
                # HDFS may still hold the piece open for the writer that was cut off, so write it anew.
                if not held or isinstance(error, UnreachableError) or not isinstance(target, WebHdfs):
                    raise
                kept = None
            else:
                if not held or ((kept := target.stat(piece)) and kept.size == size):
                    return
                self._report(held - size)  # the last bytes of that writer landed after all
                kept = None
            self._report(-held)
        raise _StoppedError

    def _send(self, entry: Entry, start: int, end: int, draft: str, *, append: bool) -> None:
        sent = 0

        def chunks() -> Iterator[bytes]:
            nonlocal sent
            for chunk in self._source.read(entry.path, start, end - start):
                if self.stop.is_set():
                    raise _StoppedError
                yield chunk
                sent += len(chunk)
                self._report(len(chunk))
            if start + sent != end:
                raise self._changed(entry)

        try:
            self._target.write(draft, chunks(), append=append)
        except (OSError, MrctlError):
            self._report(-sent)
            raise

    def _check_unchanged(self, entry: Entry) -> None:
        if entry.version:
            now = self._source.stat(entry.path)
            if now is None or now.version != entry.version:
                raise self._changed(entry)

    def _changed(self, entry: Entry) -> MrctlError:
        return MrctlError(
            f"{self._source.show(entry.path)} changed while it was being copied",
            next_step="try again when nothing writes to it, or use a copy of it",
        )

    def _report(self, count: int) -> None:
        if count and self._on_bytes:
            with self._reporting:
                self._on_bytes(count)


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _draft_beside(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), f".mrctl-{os.urandom(8).hex()}.tmp")


def _insist(action: Callable[[], None]) -> None:
    """For an action that may be done twice."""
    try:
        action()
    except BrokenConnectionError:
        action()


def publish(target: Store, draft: str, path: str, replace: bool) -> None:
    """A rename that survives a dropped connection."""
    try:
        _insist(partial(target.rename, draft, path, replace=replace))
    except (FileNotFoundError, FileExistsError):
        # If the answer to a rename was lost, its repetition finds the work done.
        if target.stat(draft) is not None or target.stat(path) is None:
            raise


def _discard(target: Store, draft: str, cause: BaseException) -> None:
    out_of_reach = type(cause) is UnreachableError and isinstance(target, WebHdfs)
    if not out_of_reach:
        with suppress(OSError, MrctlError):
            target.delete(draft)


def _blame(error: BaseException, shown: str) -> None:
    """Name the file that the user asked for, not its draft."""
    if isinstance(error, OSError) and "/.mrctl-" in str(error.filename):
        error.filename = shown
    elif isinstance(error, MrctlError) and "/.mrctl-" in error.where:
        error.where = shown
