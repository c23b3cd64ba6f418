"""From a mapper's input to batches of its keys and values."""

from __future__ import annotations

import os
from itertools import accumulate, chain

from dumbo.errors import Error
from dumbo.formats import is_typed, load_typed
from dumbo.streams import blocks, lines_of
from dumbo.util import loadcode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedIOBase

    from dumbo.hints import Any, Batch, Callable, Iterable, Iterator

_BOM = b"\xef\xbb\xbf"


def read_batches(
    stream: BufferedIOBase, kind: str = "auto", *, offset: int = 0, rule: str = "", strict: bool = False
) -> Iterator[tuple[bool, Batch]]:
    """With each batch, whether it is text. There a key is an offset in the file, which is at `offset` now."""
    rest = blocks(stream)
    first = next(rest, b"")
    if not offset and first.startswith(_BOM):
        first, offset = first[len(_BOM) :], len(_BOM)
    elif not offset and first.startswith((b"\xff\xfe", b"\xfe\xff")) and b"\0" in first[:2000]:
        raise Error("the input is UTF-16 text: save it as UTF-8, or use: iconv -f UTF-16 -t UTF-8")
    rest = chain([first], rest)
    if kind == "code":
        for block in rest:
            pairs = list(loadcode(lines_of(block), strict=strict))
            yield False, ([key for key, _ in pairs], [value for _, value in pairs])
    elif kind == "auto" and is_typed(next(filter(None, lines_of(first)), "")):
        yield from ((False, load_typed(lines_of(block))) for block in rest)
    else:
        lines = _lines(rest, offset)
        yield from ((True, batch) for batch in (_by_rule(lines, rule) if rule else lines))


def _lines(text: Iterable[bytes], offset: int) -> Iterator[Batch]:
    for block in text:
        offsets = list(accumulate(map(len, block.splitlines(True)), initial=offset))
        offset = offsets.pop()
        yield offsets, lines_of(block)


def _by_rule(batches: Iterator[Batch], rule: str) -> Iterator[Batch]:
    """Records that span lines. The runtime has seen to it that the input holds only whole ones."""
    kind, _, argument = rule.partition(":")
    lines = chain.from_iterable(zip(*batch) for batch in batches)
    if kind == "delimiter":
        records = _delimited(lines, argument)
    elif kind == "start":
        import re

        records = _started(lines, re.compile(argument).search, lambda line: False)
    else:
        records = _started(lines, lambda line: False, lambda line: kind == "paragraph" and not line)
    return (([offset], [record]) for offset, record in records)


def _started(
    lines: Iterable[tuple[int, str]], starts: Callable[[str], object], separates: Callable[[str], bool]
) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    start = 0
    for offset, line in lines:
        between = separates(line)
        if held and (between or starts(line)):
            yield start, "\n".join(held)
            held.clear()
        if not between:
            start = start if held else offset
            held.append(line)
    if held:
        yield start, "\n".join(held)


def _delimited(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, str]]:
    """The delimiter may lie inside a line, or span several."""
    held: list[str] = []
    tail, start = "", None  # what a delimiter that is not whole yet may start in
    for offset, line in lines:
        start = offset if start is None else start
        text = f"{tail}{line}\n"
        *ended, rest = text.split(delimiter)
        position, counted = 0, len(tail)
        for part in ended:
            yield start, "".join([*held, part])
            held.clear()
            position += len(part) + len(delimiter)
            offset += len(text[counted:position].encode("utf-8", "surrogateescape"))
            start, counted = offset, position
        if ended and not rest:
            start = None
        cut = max(len(rest) - len(delimiter) + 1, 0)
        held.append(rest[:cut])
        tail = rest[cut:]
    last = "".join([*held, tail]).removesuffix("\n")
    if last and start is not None:
        yield start, last


def by_reader(stream: BufferedIOBase, reader: Callable[..., Any], url: str, params: Any) -> Iterator[Batch]:
    """The file is copied first: only so is the size of a packed one known, and can the reader seek."""
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as file:
        shutil.copyfileobj(stream, file)
        size = file.tell()
        file.seek(0, os.SEEK_SET)
        for number, item in enumerate(reader(file, size, url, params) or ()):
            yield [number], [item]
