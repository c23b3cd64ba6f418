"""One file of pairs, as people read it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from dumbo.formats import is_typed, load_line, write_code, write_text
from dumbo.hints import Pair
from dumbo.records import read_batches
from dumbo.streams import LENIENT, blocks, lines_of


def as_text(chunks: Iterable[bytes], kind: str = "auto", *, may_be_code: bool = True) -> Iterator[bytes]:
    """Typed lines and code become text. A file of anything else stays as it is."""
    rest = blocks(chunks)
    first = next(rest, b"")
    lines = [line for line in lines_of(first) if line]
    text = filter(None, chain([first], rest))
    if kind == "code" or (lines and is_typed(lines[0])):
        yield from (_written(zip(*batch), write_text) for _, batch in read_batches(text, kind))
    elif may_be_code and _are_code(lines):
        yield from (b"".join(map(_decoded_or_kept, lines_of(block))) for block in text)
    else:
        yield from text


def _decoded_or_kept(line: str) -> bytes:
    """That the file is code is only a guess, so no line is dropped."""
    try:
        return _written([load_line(line)], write_text)
    except ValueError:
        return f"{line}\n".encode("utf-8", LENIENT)


def as_code(chunks: Iterable[bytes], kind: str = "auto", path: str | None = None) -> Iterator[bytes]:
    """With `path`, each key becomes (path, key)."""
    for _, (keys, values) in read_batches(chunks, kind):
        yield _written(zip(keys if path is None else [(path, key) for key in keys], values), write_code)


def _written(pairs: Iterable[Pair], writer: Callable[[Iterable[Pair], Callable[[str], None]], None]) -> bytes:
    lines: list[str] = []
    writer(pairs, lines.append)
    return "".join(lines).encode("utf-8", LENIENT)


def _are_code(lines: list[str]) -> bool:
    """As Dumbo left a local job's output. Lines of numbers alone read the same either way."""
    try:
        for line in lines:
            load_line(line)
    except ValueError:
        return False
    return any(field.startswith(("'", "u'", "(")) for line in lines for field in line.split("\t"))
