"""Carries sorted runs from the map half to the reduce half: through a folder, or through Hadoop."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, Protocol

# Hadoop sorts by the whole key and partitions by its first three bytes, so a reducer gets each run's blocks
# together and in order. The other fields: the map's first piece, its run, the block, whether it is folded.
_KEY = struct.Struct(">3sIIQ?")
_LENGTH = struct.Struct(">I")
PARTITION_BYTES = 3
MAX_REDUCERS = 10_000
_VALUE_BYTES = 512 * 1024  # a block with a very long line is cut, to spare the JVM's heap


class RunId(NamedTuple):
    first_piece: int
    number: int
    folded: bool


# Every reducer's last record. A JVM that fails in mid-shuffle closes the stream as if it were complete.
_END = RunId(0xFFFFFFFF, 0, False)


class Sink(Protocol):
    def add(self, reducer: int, run: RunId, block: bytes) -> None: ...


class RunFolder:
    """A file for each run and reducer. Name order is the order of the input."""

    def __init__(self, path: str) -> None:
        self._path = path

    def add(self, reducer: int, run: RunId, block: bytes) -> None:
        name = f"{self._path}/{reducer}/{run.first_piece:07d}-{run.number:06d}{'f' if run.folded else 'p'}"
        os.makedirs(os.path.dirname(name), exist_ok=True)
        with open(name, "ab") as file:
            file.write(block)

    def files(self, reducer: int) -> tuple[list[str], list[str]]:
        """The plain runs and the folded ones."""
        folder = f"{self._path}/{reducer}"
        paths = [f"{folder}/{name}" for name in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
        return [path for path in paths if path[-1] == "p"], [path for path in paths if path[-1] == "f"]


class FrameWriter:
    """Writes blocks as the `rawbytes` records of Hadoop Streaming."""

    def __init__(self, stream: BinaryIO, reducers: int) -> None:
        self._stream = stream
        self._reducers = reducers
        self._written = 0

    def add(self, reducer: int, run: RunId, block: bytes) -> None:
        prefix = partition_prefix(reducer, self._reducers)
        for start in range(0, len(block) or 1, _VALUE_BYTES):
            key = _KEY.pack(prefix, run.first_piece, run.number, self._written, run.folded)
            value = block[start : start + _VALUE_BYTES]
            self._stream.write(_LENGTH.pack(len(key)) + key + _LENGTH.pack(len(value)))
            self._stream.write(value)
            self._written += 1

    def mark_ends(self) -> None:
        """For one map to call. It also gives each reducer a record: Hadoop ignores one that gets none."""
        for reducer in range(self._reducers):
            self.add(reducer, _END, b"")


def partition_prefix(reducer: int, reducers: int) -> bytes:
    """Three base-31 digits. Hadoop hashes digits that spell n, each plus 48, to 77455 + n."""
    n = (reducer - 77455) % reducers
    return bytes(48 + digit for digit in (n // 961, n // 31 % 31, n % 31))


def read_frames(stream: BinaryIO) -> Iterator[tuple[RunId, bytes]]:
    def exactly(size: int, start: bytes = b"") -> bytes:
        data = start + stream.read(size - len(start))
        if len(data) < size:
            raise EOFError("Hadoop's shuffle ended inside a block")
        return data

    for first in iter(lambda: stream.read(1), b""):
        head = exactly(2 * _LENGTH.size + _KEY.size, first)
        _, first_piece, number, _, folded = _KEY.unpack_from(head, _LENGTH.size)
        (size,) = _LENGTH.unpack_from(head, _LENGTH.size + _KEY.size)
        if _LENGTH.unpack_from(head) != (_KEY.size,) or size > _VALUE_BYTES:
            raise EOFError("Hadoop's shuffle delivered a record that is no block")
        if first_piece == _END.first_piece:
            return
        yield RunId(first_piece, number, folded), exactly(size)
    raise EOFError("Hadoop's shuffle ended early")
