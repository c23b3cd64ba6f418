"""Compressed files. The suffix alone says which kind, as in Hadoop."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain
from typing import Any

from mrctl.task.lines import BLOCK_BYTES, peek
from mrctl.task.monitor import Monitor
from mrctl.task.pipeline import run_tool
from mrctl.units import KB

_UNPACKERS: dict[str, Callable[[], Any]] = {
    ".gz": lambda: zlib.decompressobj(wbits=31),
    ".deflate": zlib.decompressobj,
    ".bz2": lambda: import_module("bz2").BZ2Decompressor(),
    ".xz": lambda: import_module("lzma").LZMADecompressor(),
}
OUTPUT_SUFFIXES = {"gzip": ".gz", "bzip2": ".bz2"}
_STEP_BYTES = 32 * KB  # what follows a member is copied, so a file of tiny members needs small steps


class DamagedError(Exception):
    """The bytes are not what their suffix says."""


def codec_of(name: str) -> str:
    return next((suffix for suffix in (*_UNPACKERS, ".zst") if name.lower().endswith(suffix)), "")


def unpack(chunks: Iterable[bytes], codec: str, monitor: Monitor | None = None) -> Iterator[bytes]:
    """All members of the file. One of no bytes is empty, whatever its suffix."""
    head, rest = peek(chunks)
    if not head:
        return
    packed = chain([head], rest)
    if codec == ".zst":
        yield from run_tool(["zstd", "-dcq", "--long=31"], packed, monitor or Monitor(), fault=DamagedError)
    else:
        yield from _members(packed, _UNPACKERS[codec]) if codec else packed


def _members(chunks: Iterable[bytes], new_unpacker: Callable[[], Any]) -> Iterator[bytes]:
    """`bz2.open` and `lzma.open` take a damaged later member for the file's end, and drop the rest."""
    unpacker = new_unpacker()
    for data in (chunk[i : i + _STEP_BYTES] for chunk in chunks for i in range(0, len(chunk), _STEP_BYTES)):
        while True:
            if unpacker.eof:
                if not (data := data.lstrip(b"\0")):  # padding
                    break
                unpacker = new_unpacker()
            try:
                text = unpacker.decompress(data, 2 * BLOCK_BYTES)
            except Exception as fault:  # each module has its own kinds
                raise DamagedError(str(fault)) from fault
            data = unpacker.unused_data if unpacker.eof else getattr(unpacker, "unconsumed_tail", b"")
            if text:
                yield text
            elif not data:
                break
    if not unpacker.eof:
        raise DamagedError("it ends too early")


def pack(chunks: Iterable[bytes], suffix: str) -> Iterator[bytes]:
    if not suffix:
        yield from chunks
        return
    packer = zlib.compressobj(wbits=31) if suffix == ".gz" else import_module("bz2").BZ2Compressor()
    yield from filter(None, map(packer.compress, chunks))
    yield packer.flush()
