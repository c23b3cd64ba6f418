"""What tags hold, as one stream or as files on this machine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from mrctl.job.output import DRAFT_PREFIX
from mrctl.storage.local import LocalStore
from mrctl.storage.paths import inside_name
from mrctl.storage.sequence import read_in_order
from mrctl.storage.store import Store
from mrctl.storage.tags.manifest import Blob
from mrctl.task.compression import DamagedError, codec_of, unpack
from mrctl_cluster.errors import MrctlError, UsageError


def contents(store: Store, blobs: Sequence[Blob], *, raw: bool = False) -> Iterator[bytes]:
    for blob, chunks in _stored(store, blobs):
        yield from chunks if raw else _unpacked(blob, chunks)


def download(store: Store, blobs: Sequence[Blob], folder: str, on_bytes: Callable[[int], None]) -> int:
    """Each file as it was pushed, with its chunks joined, into a new folder. Returns how many there are."""
    disk, folder = LocalStore(), os.path.abspath(folder)
    if os.path.lexists(folder):
        raise UsageError(f"{folder} already exists", next_step="name a new folder")
    draft = f"{os.path.dirname(folder)}/{DRAFT_PREFIX}{os.urandom(4).hex()}"
    paths: dict[str, str] = {}  # by name, the latest
    copies: dict[str, int] = {}
    disk.mkdir(draft)
    try:
        for blob, chunks in _stored(store, blobs):
            codec = codec_of(blob.name)
            came_packed = blob.unpacked is None and codec and codec == codec_of(blob.path)
            if not (blob.origin and blob.name in paths):
                name = blob.name[: -len(codec)] if codec and not came_packed else blob.name
                paths[blob.name] = _free_path(draft, inside_name(name), copies)
            disk.write(paths[blob.name], chunks if came_packed else _unpacked(blob, chunks), append=True)
            on_bytes(blob.size)
        disk.rename(draft, folder)
    finally:
        disk.delete(draft)
    return sum(not blob.origin for blob in blobs)


def _free_path(folder: str, name: str, copies: dict[str, int]) -> str:
    """A name that is taken gets a number, as in `2-access.log`. `copies` has the last one of each."""
    *parents, own = name.split("/")
    for parent in parents:
        path, number = f"{folder}/{parent}", 1
        while os.path.isfile(path):
            number += 1
            path = f"{folder}/{number}-{parent}"
        folder = path
    wanted = path = f"{folder}/{own}"
    while os.path.lexists(path):
        copies[wanted] = copies.get(wanted, 1) + 1
        path = f"{folder}/{copies[wanted]}-{own}"
    return path


def _stored(store: Store, blobs: Sequence[Blob]) -> Iterator[tuple[Blob, Iterator[bytes]]]:
    def whole(blob: Blob, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        try:
            for chunk in chunks:
                size += len(chunk)
                yield chunk
        except FileNotFoundError:
            raise _damaged(blob, "its blob is gone") from None
        if size < blob.size:
            raise _damaged(blob, "it has become shorter")

    for blob, (_, chunks) in zip(blobs, read_in_order(store, (blob.entry for blob in blobs)), strict=True):
        yield blob, whole(blob, chunks)


def _unpacked(blob: Blob, chunks: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from unpack(chunks, codec_of(blob.path))
    except DamagedError as damage:
        raise _damaged(blob, str(damage)) from damage


def _damaged(blob: Blob, how: str) -> MrctlError:
    return MrctlError(
        f"{blob.name} is damaged: {how}", where=blob.path, next_step="push a sound copy of it with --update"
    )
