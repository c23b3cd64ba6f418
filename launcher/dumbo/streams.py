"""A task's bytes, in and out, as text. Bytes that are no UTF-8 come out as they went in."""

from __future__ import annotations

import codecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedIOBase
    from typing import TextIO

    from dumbo.hints import Iterable, Iterator

BLOCK_BYTES = 64 * 1024
LENIENT = "dumbo.lenient"


def _lenient(error: UnicodeError) -> tuple[str | bytes, int]:
    """`surrogateescape`, which also writes the surrogates that stand for no byte."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    character = error.object[error.start]
    handler = "surrogateescape" if "\udc80" <= character <= "\udcff" else "backslashreplace"
    return character.encode("utf-8", handler), error.start + 1


codecs.register_error(LENIENT, _lenient)


def chunks_of(stream: BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read(BLOCK_BYTES), b"")


def blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole lines, with their own ends."""
    held: list[bytes] = []
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1  # a last CR may be half a CRLF
        if end:
            yield b"".join([*held, chunk[:end]])
            held.clear()
        held.append(chunk[end:])
    if any(held):
        yield b"".join(held)


def text_of(block: bytes) -> str:
    text = block.decode("utf-8", "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_of(block: bytes) -> list[str]:
    lines = text_of(block).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def open_output(descriptor: int, errors: str = LENIENT) -> TextIO:
    return open(descriptor, "w", BLOCK_BYTES, "utf-8", errors, "\n", closefd=False)
