"""Streams of bytes, seen as lines. Nothing here handles one line at a time, which is slow in Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mrctl.task.faults import Failure, TaskError
from mrctl.units import KB, MB, show_size

BLOCK_BYTES = 128 * KB
MAX_LINE_BYTES = 256 * MB


def with_lf(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Turn CRLF and CR into LF."""
    after_cr = False
    for chunk in chunks:
        if after_cr and chunk.startswith(b"\n"):
            chunk = chunk[1:]
        after_cr = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if chunk:
            yield chunk


def ended(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """End the last line, if it is open."""
    last = b"\n"
    for last in chunks:
        yield last
    if not last.endswith(b"\n"):
        yield b"\n"


def peek(chunks: Iterable[bytes], size: int = 1) -> tuple[bytes, Iterator[bytes]]:
    """At least `size` bytes from the start, where there are that many, and the chunks after them."""
    rest = iter(chunks)
    held = []
    for chunk in rest:
        held.append(chunk)
        size -= len(chunk)
        if size <= 0:
            break
    return b"".join(held), rest


def blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Regroup into blocks of whole lines, of about `BLOCK_BYTES` each."""
    held: list[bytes] = []
    size = 0
    for chunk in ended(chunks):
        size += len(chunk)
        end = chunk.rfind(b"\n") + 1 if size >= BLOCK_BYTES else 0
        if end:
            held.append(chunk[:end])
            block, held, size = b"".join(held), [chunk[end:]], len(chunk) - end
            yield block
        elif size > MAX_LINE_BYTES + BLOCK_BYTES:
            raise TaskError(
                Failure(
                    "limit",
                    f"a script printed a line of more than {show_size(MAX_LINE_BYTES)}",
                    next_step="check that the mapper and the combiner end each record with a newline",
                )
            )
        else:
            held.append(chunk)
    if size:
        yield b"".join(held)
