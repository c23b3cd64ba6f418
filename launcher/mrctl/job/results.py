"""Brings a finished job's result to the user: onto stdout, or into a folder on this machine."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from zlib import crc32

from mrctl.job.engine import Watcher
from mrctl.job.events import Finished
from mrctl.job.output import PART, Output, commit, stamp_of
from mrctl.job.record import Record, lock_folder
from mrctl.storage.local import LocalStore
from mrctl.storage.sequence import read_in_order
from mrctl.storage.store import Entry, Store
from mrctl.storage.walk import walk
from mrctl.task.compression import codec_of, unpack
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

KEPT_RESULT_BYTES = 64 * MB  # a printed result up to this size stays with the job's record


def check_still_there(store: Store, record: Record, finished: Finished) -> None:
    if not (finished.result and finished.stamp):
        return
    stamp = stamp_of(store, finished.result)
    if stamp != finished.stamp and (stamp or record.output):  # one that mrctl moved is explained later
        raise _gone(record, f"{store.show(finished.result)} has since been changed or removed")


def _gone(record: Record, why: str) -> MrctlError:
    next_step = f"make it again: mrctl jobs rerun {record.id}"
    return MrctlError(f"the result of job {record.id} is gone: {why}", next_step=next_step)


def place_now(store: Store, record: Record, result: str) -> tuple[Store, str]:
    """Where the result lies: in the folder on this machine that it was delivered to, or else in the store."""
    fetched = record.deliver_to if record.client == os.uname().nodename else None
    if fetched and os.path.isdir(fetched.path) and not store.stat(result):
        return LocalStore(), fetched.path
    return store, result


def result_files(store: Store, record: Record, result: str) -> list[Entry]:
    try:
        return list(store.list(result))
    except FileNotFoundError:
        if record.deliver_to:
            raise MrctlError(
                f"the result of job {record.id} was moved to {record.deliver_to.path} on {record.client}",
                next_step="read it there",
            ) from None
        printed = result == record.parts_dir and record.kind == "run"
        why = (
            "it was printed, and too large to keep" if printed else f"{store.show(result)} is no longer there"
        )
        raise _gone(record, why) from None


def stream(store: Store, record: Record, result: str, watcher: Watcher) -> Iterator[bytes]:
    """The parts, unpacked and in order."""
    parts = [
        entry for entry in result_files(store, record, result) if PART.fullmatch(entry.name) and entry.size
    ]
    total = sum(part.size for part in parts)
    if any(part.name.endswith((".snappy", ".lz4")) for part in parts):
        next_step = "copy the parts with --output FOLDER, or print them on a node with `hdfs dfs -text`"
        raise MrctlError("the result is compressed in a format of Hadoop's own", next_step=next_step)

    def counted(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            watcher.add_bytes("result", len(chunk), total)
            yield chunk

    for part, chunks in read_in_order(store, parts):
        yield from unpack(counted(chunks), codec_of(part.name))
    if (
        result == record.parts_dir
        and not record.output
        and not record.deliver_to
        and total > KEPT_RESULT_BYTES
    ):
        store.delete(result)


def deliver(store: Store, record: Record, result: str, output: Output, watcher: Watcher) -> None:
    """A download that is cut off leaves what has arrived, and the next one goes on from there."""
    if output.tag:
        raise UsageError(
            "a finished job's result is copied only to a folder",
            next_step=f"pipe it there: mrctl jobs results {record.id} | mrctl data chunk {output.tag} -",
        )
    disk, prefix = LocalStore(), output.draft(f"fetch-{crc32(os.fsencode(output.path)):08x}-")
    fetched = prefix + record.id
    disk.mkdir(fetched)
    with lock_folder(fetched):  # `jobs wait` may run beside `run`
        try:
            _download(store, result_files(store, record, result), result, f"{fetched}/parts", watcher)
            disk.rename(f"{fetched}/parts", output.draft(record.id))
        except UnreachableError as error:
            error.next_step = f"the result is safe on the cluster; go on with: mrctl jobs wait {record.id}"
            raise
        except (OSError, MrctlError) as error:
            disk.delete(fetched)
            if isinstance(error, MrctlError):
                raise
            raise MrctlError(
                f"cannot write {output.path}: {error.strerror}",
                next_step=f"the result is safe; get it with: mrctl jobs results {record.id} --output FOLDER",
            ) from error
        try:
            commit(disk, output, record.id)
            if output == record.deliver_to:
                store.delete(result)
        finally:
            disk.delete(fetched)  # with the lock, so not before the result has moved
    for entry in disk.list(os.path.dirname(fetched)):
        if entry.path.startswith(prefix):  # a killed run's, whose place is now taken
            with suppress(OSError), lock_folder(entry.path, wait=False):
                disk.delete(entry.path)


def _download(store: Store, entries: list[Entry], result: str, folder: str, watcher: Watcher) -> None:
    from mrctl.storage.transfer import copy

    disk = LocalStore()
    files = [file for entry in entries for file in walk(store, entry)]
    pairs = [(file, folder + file.path.removeprefix(result)) for file in files]
    wanted = [(file, path) for file, path in pairs if not disk.stat(path)]
    disk.mkdir(folder)
    copy(
        store,
        disk,
        wanted,
        on_bytes=partial(watcher.add_bytes, "download", total=sum(f.size for f, _ in wanted)),
    )
    for _, path in pairs:
        os.stat(path)  # nothing was removed in the meantime
