"""A look at a file, or at several in a row. However large they are, only a little is read."""

from __future__ import annotations

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from mrctl.storage.store import Entry, Store
from mrctl.task.compression import DamagedError, codec_of, unpack
from mrctl.task.faults import TaskError
from mrctl.task.lines import ended, peek
from mrctl.units import KB, MB

END = -1  # as an offset
WINDOW_BYTES = 64 * KB
MAX_LINES = 200
MAX_PACKED_BYTES = 2 * MB  # bzip2 gives nothing before the end of its first block
_MAX_FILES = 20
_MAX_CELL = 2000
_MAX_COLUMNS = 60
_HEX_BYTES = 512
_FORMATS = {
    b"SEQ": "a Hadoop SequenceFile",
    b"PAR1": "Parquet",
    b"Obj\x01": "Avro",
    b"ORC": "ORC",
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b": "gzip, under a name that does not end in .gz",
    b"\x89PNG": "a PNG image",
    b"%PDF": "a PDF",
}


@dataclass(frozen=True)
class Preview:
    rows: Sequence[Sequence[str]] = ()
    form: str = "text"  # text, table or binary
    note: str = ""
    more: bool = False  # something follows
    offset: int = 0
    next_offset: int | None = None  # where a file can be read on


def preview_file(store: Store, file: Entry, offset: int = 0, name: str = "") -> Preview:
    """A plain file can be entered anywhere; the preview then starts with the next whole line."""
    if codec_of(file.name):
        return preview_files(store, [file], name)
    offset = _last_offset(store, file) if offset == END else min(offset, file.size)
    start = max(offset - 1, 0)
    data = b"".join(store.read(file.path, start, WINDOW_BYTES))
    more = start + len(data) < file.size
    if offset:
        skipped = 1 if _is_binary(data) else data.find(b"\n", 0, -1) + 1 or 1
        start, data = start + skipped, data[skipped:]
    shown, used = _preview(data, name or file.name, more)
    return replace(shown, offset=start, next_offset=start + used if shown.more else None)


def _last_offset(store: Store, file: Entry) -> int:
    """Where the preview starts that reaches the file's end."""
    start = max(file.size - WINDOW_BYTES + 1, 0)
    data = b"".join(store.read(file.path, start, WINDOW_BYTES))
    if _is_binary(data):
        return max(file.size - _HEX_BYTES, 0)
    return file.size - sum(map(len, data.splitlines(keepends=True)[-MAX_LINES:]))


def preview_files(store: Store, files: Sequence[Entry], name: str = "") -> Preview:
    """The start of them all, unpacked. `name` is what the user calls the first, if not by its path."""
    filled = [file for file in files if file.size]
    if not filled:
        return Preview()
    data, note, more, rest = b"", "", False, list(reversed(filled))
    while rest and not more and len(filled) - len(rest) < _MAX_FILES:
        file = rest.pop()
        head, more, trouble = _head(store, file, WINDOW_BYTES - len(data))
        data += b"".join(ended([head])) if head and rest and not more else head
        note = trouble or (f"unpacked from {codec_of(file.name)}" if codec_of(file.name) else "")
        more = more or bool(trouble) or (bool(rest) and data.count(b"\n") >= MAX_LINES)
    name = name or filled[0].name
    shown, _ = _preview(data, name.removesuffix(codec_of(name)), more or bool(rest))
    return replace(shown, note="; ".join(filter(None, (shown.note, note))))


def preview_chunks(chunks: Iterable[bytes], name: str) -> Preview:
    data, _ = peek(chunks, WINDOW_BYTES + 1)
    return _preview(data[:WINDOW_BYTES], name, len(data) > WINDOW_BYTES)[0]


def _head(store: Store, file: Entry, size: int) -> tuple[bytes, bool, str]:
    """Up to `size` unpacked bytes, whether more follow, and what went wrong."""
    read = 0

    def ranges() -> Iterator[bytes]:
        nonlocal read
        while read < min(file.size, MAX_PACKED_BYTES):
            length = max(read, WINDOW_BYTES)
            chunk = b"".join(store.read(file.path, read, length))
            if len(chunk) < min(length, file.size - read):
                yield chunk
                raise DamagedError("it is shorter than when it was listed")
            read += length
            yield chunk

    data = b""
    try:
        for chunk in unpack(ranges(), codec_of(file.name)):
            data += chunk
            if len(data) >= size:
                return data[:size], len(data) > size or read < file.size, ""
    except DamagedError as error:
        cut_by_us = MAX_PACKED_BYTES <= read < file.size
        return data, True, "" if cut_by_us else f"{file.name} is damaged: {error}"
    except TaskError:
        return data, True, f"{file.name} needs the program zstd on this machine"
    return data, False, ""


def _preview(data: bytes, name: str, more: bool) -> tuple[Preview, int]:
    """Also how many of the bytes it shows."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        shown, _ = _preview(data.decode("utf-16", "replace").encode(), name, more)
        return replace(shown, note="UTF-16, which jobs refuse; convert it to UTF-8"), len(data)
    if _is_binary(data):
        known = next((f", {kind}" for magic, kind in _FORMATS.items() if data.startswith(magic)), "")
        head = data[:_HEX_BYTES]
        return Preview(_hex_rows(head), "binary", f"binary{known}", more or data != head), len(head)
    lines = data.splitlines(keepends=True)
    if more and len(lines) > 1 and not lines[-1].endswith(b"\n"):
        lines.pop()  # cut by the window
    used = b"".join(lines[:MAX_LINES])
    texts = [
        line.decode(errors="backslashreplace") for line in used.removeprefix(codecs.BOM_UTF8).splitlines()
    ]
    table = _table(texts, name)
    rows = [[_short(cell) for cell in row] for row in table or ([text] for text in texts)]
    return Preview(rows, "table" if table else "text", more=more or len(used) < len(data)), len(used)


def _table(lines: list[str], name: str) -> list[list[str]] | None:
    """Lines are a table if all that are not empty have the same few fields."""
    rows = [line.split("\t") if line else [] for line in lines]
    if name.lower().endswith(".csv"):
        with suppress(csv.Error):
            rows = list(csv.reader(io.StringIO("\n".join(lines))))
    widths = {len(row) for row in rows if row}
    return rows if len(widths) == 1 and 1 < min(widths) <= _MAX_COLUMNS else None


def _is_binary(data: bytes) -> bool:
    head = data[: 4 * KB]
    controls = len(head) - len(head.translate(None, bytes([*range(2, 8), *range(14, 27)])))
    return b"\0" in head or controls > len(head) // 20 + 2


def _hex_rows(data: bytes) -> list[tuple[str, str]]:
    lines = (data[i : i + 16] for i in range(0, len(data), 16))
    return [(line.hex(" "), "".join(chr(b) if 32 <= b < 127 else "·" for b in line)) for line in lines]


def _short(text: str) -> str:
    return text if len(text) <= _MAX_CELL else f"{text[:_MAX_CELL]}… (cut)"
