"""The files inside a tar file, which is taken only if all of it is sound."""

from __future__ import annotations

import re
import tarfile
from collections.abc import Callable, Iterator
from io import BufferedReader, RawIOBase
from itertools import chain
from typing import Any, NamedTuple

from mrctl.job.diagnosis import explain
from mrctl.storage.paths import inside_name
from mrctl.storage.store import Store
from mrctl.task.compression import DamagedError, codec_of, unpack
from mrctl.task.faults import TaskError
from mrctl.task.lines import peek
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Source
from mrctl.task.source import file_bytes
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

# For a `.tgz` or stdin. tarfile would unpack those by itself, but as a stream it checks no checksum.
_STARTS = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh\d1AY&SY",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd",
}
_FOLDER_DUMP = b"D"


class Members(NamedTuple):
    files: list[Source]
    others: list[str]  # such as symbolic links


def members(archive: Source, store: Store, wants: Callable[[str], bool], spool: str) -> Members:
    """All are copied into one file, so no name in the archive ever meets this machine's disk."""
    files: dict[str, Source] = {}  # as with `tar -x`, a later one of the same name replaces the earlier
    others: list[str] = []
    copied: dict[str, Source] = {}
    try:
        stream = _Stream(_unpacked(file_bytes(store, archive, Monitor())))
        with BufferedReader(stream) as reader, open(spool, "wb") as file:
            tar = tarfile.open(fileobj=reader, mode="r|")  # noqa: SIM115 (it holds nothing open)
            for member in tar:
                if member.type == _FOLDER_DUMP:  # tarfile takes the times in such an archive for names
                    raise UsageError(
                        f"{archive.shown} is an incremental tar file",
                        next_step="unpack it with tar, and push the folder",
                    )
                name = inside_name(member.name)
                uri = f"{archive.uri}/{name}"
                if content := member.isfile() and tar.extractfile(member):  # a later hard link may need it
                    copied[name] = Source(uri, name, spool, member.size, codec_of(name), offset=file.tell())
                    while chunk := content.read(MB):
                        file.write(chunk)
                if member.isdir() or not wants(name):
                    continue
                source = copied.get(inside_name(member.linkname) if member.islnk() else name)
                if source and (member.isfile() or member.islnk()):
                    files[name] = source._replace(uri=uri, shown=name, codec=codec_of(name))
                else:
                    others.append(name)
            stream.check_end(tar.offset)
    except TaskError as error:
        raise explain(error.failure) from error
    except (tarfile.TarError, EOFError, DamagedError) as error:
        raise UsageError(
            f"{archive.shown} is not a whole tar file: {error}", next_step="check it, or leave out --untar"
        ) from error
    return Members(list(files.values()), others)


def _unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    head, rest = peek(chunks, 16)
    codec = next((codec for codec, start in _STARTS.items() if re.match(start, head)), "")
    return unpack(chain([head], rest), codec)


class _Stream(RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._held = memoryview(b"")
        self._size = self._filled = 0  # so far; the latter up to the last byte that is not zero

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or memoryview(self._next())
        size = min(len(buffer), len(held))
        buffer[:size], self._held = held[:size], held[size:]
        return size

    def check_end(self, offset: int) -> None:
        """tarfile takes a cut or a broken header for the end, after which only zeros may follow."""
        while self._next():
            pass
        if self._filled > offset or self._size <= offset:
            raise tarfile.ReadError(f"there is neither a sound header nor its end at byte {offset:,}")

    def _next(self) -> bytes:
        chunk = next(self._chunks, b"")
        if filled := len(chunk.rstrip(b"\0")):
            self._filled = self._size + filled
        self._size += len(chunk)
        return chunk
