"""Compressed files. The suffix alone says which kind, as in Hadoop."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain
from typing import Any

from mrctl.task.lines import BLOCK_BYTES, peek
from mrctl.task.monitor import Monitor
from mrctl.task.pipeline import run_tool

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
OUTPUT_SUFFIXES = {"gzip": ".gz", "bzip2": ".bz2"}


class DamagedError(Exception):
    """The bytes are not what their suffix says."""


def codec_of(name: str) -> str:
    return next((suffix for suffix in (*_MODULES, ".zst") if name.lower().endswith(suffix)), "")


class _ChunkFile(io.RawIOBase):
    def __init__(self, head: bytes, rest: Iterator[bytes]) -> None:
        self._held = memoryview(head)
        self._rest = rest
        self.fault: Exception | None = None  # the source's own, which must not pass for damage

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._held = self._held or memoryview(next(self._rest, b""))
        except Exception as fault:
            self.fault = fault
            raise
        size = min(len(buffer), len(self._held))
        buffer[:size], self._held = self._held[:size], self._held[size:]
        return size


def unpack(chunks: Iterable[bytes], codec: str, monitor: Monitor | None = None) -> Iterator[bytes]:
    """All members of the file. One of no bytes is empty, whatever its suffix."""
    head, rest = peek(chunks)
    if not head:
        return
    if codec in _MODULES:
        raw = _ChunkFile(head, rest)
        with import_module(_MODULES[codec]).open(io.BufferedReader(raw)) as unpacked:
            try:
                yield from iter(lambda: unpacked.read(2 * BLOCK_BYTES), b"")
            except Exception as fault:  # each module has its own kinds
                if raw.fault:
                    raise
                raise DamagedError(str(fault)) from fault
    elif codec:
        argv = ["zstd", "-dcq", "--long=31"]
        yield from run_tool(argv, chain([head], rest), monitor or Monitor(), fault=DamagedError)
    else:
        yield from chain([head], rest)


def pack(chunks: Iterable[bytes], suffix: str) -> Iterator[bytes]:
    if not suffix:
        yield from chunks
        return
    packer = zlib.compressobj(wbits=31) if suffix == ".gz" else import_module("bz2").BZ2Compressor()
    yield from filter(None, map(packer.compress, chunks))
    yield packer.flush()
