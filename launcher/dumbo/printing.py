"""One file of pairs, as people read it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from dumbo.formats import is_typed, load_line, write_code, write_text
from dumbo.hints import Pair
from dumbo.records import read_batches
from dumbo.streams import LENIENT, blocks, lines_of


def as_text(chunks: Iterable[bytes], kind: str = "auto") -> Iterator[bytes]:
    """Typed lines and code become text. A file of anything else stays as it is."""
    rest = blocks(chunks)
    first = next(rest, b"")
    lines = [line for line in lines_of(first) if line]
    if kind == "auto" and not (lines and is_typed(lines[0])):
        kind = "code" if _are_code(lines) else "text"
    if kind == "text":
        yield from filter(None, chain([first], rest))
        return
    for _, batch in read_batches(chain([first], rest), kind):
        yield _written(zip(*batch), write_text)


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
