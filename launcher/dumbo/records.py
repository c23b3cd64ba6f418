"""From a mapper's input to batches of its keys and values."""

from __future__ import annotations

import os
from itertools import accumulate, chain

from dumbo.errors import Error
from dumbo.formats import is_typed, load_typed
from dumbo.streams import blocks, lines_of, text_of
from dumbo.util import loadcode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedIOBase

    from dumbo.hints import Any, Batch, Callable, Iterable, Iterator

_BOM = b"\xef\xbb\xbf"


def read_batches(
    chunks: Iterable[bytes],
    kind: str = "auto",
    *,
    offset: int = 0,
    after_bom: bool = False,
    rule: str = "",
    strict: bool = False,
) -> Iterator[tuple[bool, Batch]]:
    """With each batch, whether it is text. There a key is an offset in the file, which is at `offset` now."""
    rest = blocks(chunks)
    first = next(rest, b"")
    if not offset and first.startswith(_BOM):
        first, offset, after_bom = first[len(_BOM) :], len(_BOM), True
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
        found = _lines(rest, offset) if rule in ("", "line") else _by_rule(rest, rule, offset)
        for keys, values in found:
            if after_bom and keys[:1] == [len(_BOM)]:  # programs know a header by its key of 0
                keys = [0, *keys[1:]]
            yield True, (keys, values)


def _lines(text: Iterable[bytes], offset: int) -> Iterator[Batch]:
    for block in text:
        offsets = list(accumulate(map(len, block.splitlines(True)), initial=offset))
        offset = offsets.pop()
        yield offsets, lines_of(block)


def _by_rule(chunks: Iterable[bytes], rule: str, offset: int) -> Iterator[Batch]:
    """Records that span lines, without what parts them. mrctl ships its module of rules with this package."""
    from mrctl.task.records import FILE, Cursor, parse_rule

    cursor = Cursor(filter(None, chunks), parse_rule(rule), offset)
    escaped = rule.removeprefix("delimiter:") if rule.startswith("delimiter:") else ""
    ending = text_of(os.fsencode(escaped).decode("unicode_escape").encode("latin-1"))
    while not cursor.at_end:
        start = cursor.offset
        data = b"".join(cursor.until(start + 1))
        if rule == FILE and b"\0" in data[:2048]:  # no text, such as an image
            yield [start], [data]
            continue
        text = text_of(data)
        if rule == "paragraph":
            start += len(data) - len(data.lstrip(b"\r\n"))
            text = text.strip("\n")
        if text or rule == FILE:
            ended = ending and text.endswith(ending)
            record = text.removesuffix(ending if ended else "\n")
            if record or ended or rule == FILE:
                yield [start], [record]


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
