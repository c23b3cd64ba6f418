"""From a piece of a file to the bytes that its mapper reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from mrctl.storage.store import Store
from mrctl.task.compression import DamagedError, unpack
from mrctl.task.faults import Failure, TaskError
from mrctl.task.lines import ended, peek, with_lf
from mrctl.task.monitor import MAP_DONE, Monitor
from mrctl.task.plan import Piece, Source
from mrctl.task.records import FILE, LINE, Cursor, parse_rule
from mrctl.units import KB, MB

BOM = b"\xef\xbb\xbf"
# A UTF-16 byte order mark, then four Latin letters or a first line that ends as UTF-16's do.
UTF_16 = re.compile(
    rb"\xff\xfe(?:(?:[^\0]\0){4}|(?:[^\n].){0,999}?\n\0)|\xfe\xff(?:(?:\0[^\0]){4}|(?:.[^\n]){0,999}?\0\n)"
)
_TYPED_LINE_END = re.compile(rb"\t#dumbo\d+\s*\Z")  # the mark of `dumbo.formats`


def piece_text(store: Store, piece: Piece, skip_header: bool, monitor: Monitor) -> Iterator[bytes]:
    yield from open_piece(store, piece, skip_header, monitor)[1]


def open_piece(
    store: Store, piece: Piece, skip_header: bool, monitor: Monitor
) -> tuple[int, Iterator[bytes]]:
    """Where its first record starts in the unpacked file, and its records, with LF for each line end."""
    _, source, start, end = piece
    rule = parse_rule(source.records)
    first = max(start - rule.behind, 0)
    chunks = file_bytes(store, source, monitor, first, None if end is None else end - first)
    at_top, verbatim = not (start or source.origin), source.verbatim
    if at_top and not verbatim:
        head, rest = peek(chunks, 2 * KB)
        _refuse_utf_16(head, source)
        verbatim = source.records == FILE and b"\0" in head[: 2 * KB]  # no text, such as an image
        first = len(BOM) if head.startswith(BOM) and not verbatim else 0
        chunks = filter(None, chain([head[first:]], rest))
    cursor = Cursor(chunks, rule, first, agreeing=True)
    if at_top and skip_header:
        _drop_header(cursor.until(first + 1, rule=parse_rule(LINE)), source)
    for _ in cursor.until(start) if start else ():
        if end is not None and cursor.offset >= end:
            return source.origin + end, iter(())  # all of it lies inside a record that an earlier piece owns
    text = cursor.rest() if end is None else cursor.until(end)
    if not verbatim:
        text = ended(with_lf(text)) if rule.whole_lines else with_lf(text)
    return source.origin + cursor.offset, text


def file_bytes(
    store: Store, source: Source, monitor: Monitor, start: int = 0, expected: int | None = None
) -> Iterator[bytes]:
    """The unpacked file from `start` on. Little more than `expected` is fetched unless it is asked for."""
    if not source.codec:
        yield from stored_bytes(store, source, monitor, start, expected)
        return
    source, start = _from_chunk_at(source, start)
    try:
        for chunk in unpack(stored_bytes(store, source, monitor), source.codec, monitor):
            if start < len(chunk):
                yield chunk[start:]
            start = max(start - len(chunk), 0)
    except DamagedError as damage:
        text = f"{source.shown} is not a whole {source.codec} file: {damage}"
        next_step = "get a sound copy of it, or drop the suffix if it is not compressed"
        raise TaskError(Failure("input", text, next_step=next_step)) from damage


def _from_chunk_at(source: Source, start: int) -> tuple[Source, int]:
    """Without the joined chunks that end before `start`, which need not be unpacked; and `start` in that."""
    passed, length = 0, source.unpacked
    while passed < len(source.more) and 0 < length <= start:
        start, length, passed = start - length, source.more[passed].unpacked, passed + 1
    if passed:
        first, *rest = left = source.more[passed - 1 :]
        size = sum(sequel.size for sequel in left)
        source = source._replace(path=first.path, offset=0, size=size, more=tuple(rest), unpacked=length)
    return source, start


def stored_bytes(
    store: Store, source: Source, monitor: Monitor, start: int = 0, expected: int | None = None
) -> Iterator[bytes]:
    own = source.size - sum(sequel.size for sequel in source.more)
    for path, offset, size in [
        (source.path, source.offset, own),
        *((s.path, 0, s.size) for s in source.more),
    ]:
        try:
            for chunk in _range(store, path, offset + start, offset + size, expected):
                monitor.advance(MAP_DONE, len(chunk))
                yield chunk
        except (FileNotFoundError, PermissionError) as error:
            text = f"cannot read {source.shown}: {error.strerror}"
            raise TaskError(Failure("input", text, next_step="check the file, then run again")) from error
        except EOFError:
            text = f"{source.shown} became shorter while the job ran"
            raise TaskError(Failure("input", text, next_step="run again once nothing writes to it")) from None
        start = max(start - size, 0)


def _range(store: Store, path: str, start: int, end: int, expected: int | None) -> Iterator[bytes]:
    window = end if expected is None else expected + 16 * KB
    while start < end:
        stop = min(start + window, end)
        for chunk in store.read(path, start, stop - start):
            start += len(chunk)
            yield chunk
        if start < stop:
            raise EOFError
        window = 4 * MB


def _drop_header(line: Iterator[bytes], source: Source) -> None:
    end = b""
    for stretch in line:
        end = (end + stretch)[-32:]
    if _TYPED_LINE_END.search(end):
        text = f"--skip-header would drop data: {source.shown} is a program's typed output, and has no header"
        raise TaskError(Failure("input", text, next_step="leave out --skip-header"))


def _refuse_utf_16(head: bytes, source: Source) -> None:
    if UTF_16.match(head):
        next_step = "save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8"
        raise TaskError(Failure("input", f"{source.shown} is UTF-16 text", next_step=next_step))
