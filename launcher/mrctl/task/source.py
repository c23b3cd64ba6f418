"""From a piece of a file to the bytes that its mapper reads."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from mrctl.storage.store import Store
from mrctl.task.compression import DamagedError, unpack
from mrctl.task.faults import Failure, TaskError
from mrctl.task.lines import after_first_line, ended, peek, with_lf
from mrctl.task.monitor import MAP_DONE, Monitor
from mrctl.task.plan import Piece, Source
from mrctl.units import KB, MB

BOM = b"\xef\xbb\xbf"
_LINE_END = re.compile(rb"[\r\n]")
# A UTF-16 byte order mark, then four Latin letters or a first line that ends as UTF-16's do.
UTF_16 = re.compile(
    rb"\xff\xfe(?:(?:[^\0]\0){4}|(?:[^\n].){0,999}?\n\0)|\xfe\xff(?:(?:\0[^\0]){4}|(?:.[^\n]){0,999}?\0\n)"
)


def piece_text(store: Store, piece: Piece, skip_header: bool, monitor: Monitor) -> Iterator[bytes]:
    """Whole lines, each ended by LF."""
    # A line belongs to the piece in which it starts, so both ends look from one byte earlier.
    first = max(piece.start - 1, 0)
    length = None if piece.end is None else piece.end - 1 - first
    chunks = file_bytes(store, piece.source, monitor, first, length)
    if length is not None:
        chunks = _through_line_end(chunks, length, must_start_line=piece.start > 0)
    chunks = with_lf(chunks if piece.start else _without_bom(chunks, piece.source))
    return ended(after_first_line(chunks) if piece.start or skip_header else chunks)


def file_bytes(
    store: Store, source: Source, monitor: Monitor, start: int = 0, expected: int | None = None
) -> Iterator[bytes]:
    """The unpacked file from `start` on. Little more than `expected` is fetched unless it is asked for."""
    if not source.codec:
        yield from _stored_bytes(store, source, monitor, start, expected)
        return
    try:
        for chunk in unpack(_stored_bytes(store, source, monitor, 0, None), source.codec, monitor):
            if start < len(chunk):
                yield chunk[start:]
            start = max(start - len(chunk), 0)
    except DamagedError as damage:
        text = f"{source.shown} is not a whole {source.codec} file: {damage}"
        next_step = "get a sound copy of it, or drop the suffix if it is not compressed"
        raise TaskError(Failure("input", text, next_step=next_step)) from damage


def _stored_bytes(
    store: Store, source: Source, monitor: Monitor, start: int, expected: int | None
) -> Iterator[bytes]:
    window = source.size if expected is None else expected + 16 * KB
    while start < source.size:
        stop = min(start + window, source.size)
        try:
            for chunk in store.read(source.path, source.offset + start, stop - start):
                start += len(chunk)
                monitor.advance(MAP_DONE, len(chunk))
                yield chunk
        except (FileNotFoundError, PermissionError) as error:
            text = f"cannot read {source.shown}: {error.strerror}"
            raise TaskError(Failure("input", text, next_step="check the file, then run again")) from error
        if start < stop:
            text = f"{source.shown} became shorter while the job ran"
            raise TaskError(Failure("input", text, next_step="run again once nothing writes to it"))
        window = 4 * MB


def _through_line_end(chunks: Iterable[bytes], length: int, *, must_start_line: bool) -> Iterator[bytes]:
    """`length` bytes, and on to the next line end."""
    for chunk in chunks:
        must_start_line = must_start_line and not _LINE_END.search(chunk, 0, length)
        if length < len(chunk):
            if must_start_line:
                return  # all of this piece lies inside a line that an earlier one owns
            end = _LINE_END.search(chunk, length)
            if end:
                yield chunk[: end.end()]
                return
        length = max(length - len(chunk), 0)
        yield chunk


def _without_bom(chunks: Iterable[bytes], source: Source) -> Iterator[bytes]:
    head, rest = peek(chunks, 2 * KB)
    if UTF_16.match(head):
        next_step = "save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8"
        raise TaskError(Failure("input", f"{source.shown} is UTF-16 text", next_step=next_step))
    yield from filter(None, chain([head.removeprefix(BOM)], rest))
