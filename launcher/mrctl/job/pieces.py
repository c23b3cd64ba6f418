"""Cuts the input into mapper calls. The cuts depend on the files alone, so both engines make the same."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from mrctl.job.diagnosis import explain
from mrctl.job.spec import JobSpec
from mrctl.storage.store import Store
from mrctl.task.compression import DamagedError, unpack
from mrctl.task.faults import TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Piece, Source
from mrctl.task.source import file_bytes
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

SPLIT_BYTES = 32 * MB
MAX_PIECES = 500_000
# Each piece of a compressed file unpacks all that comes before it, so there are few.
_MAX_COMPRESSED_PIECES = 16
_LINE_END = re.compile(rb"\r\n?|\n")


def cut(sources: Sequence[Source], spec: JobSpec, store_of: Callable[[Source], Store]) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    for source in sources:
        try:
            starts = [0, *islice(_later_starts(source, spec, store_of(source)), MAX_PIECES)]
        except TaskError as error:
            raise explain(error.failure) from error
        ends: list[int | None] = [*starts[1:], None]
        pieces += [Piece(n, source, *span) for n, span in enumerate(zip(starts, ends), len(pieces))]
        if len(pieces) > MAX_PIECES:
            raise UsageError(
                f"the job would call its mapper more than {MAX_PIECES:,} times",
                next_step="raise --lines-per-map" if spec.lines_per_map else "raise --split-size",
            )
    return tuple(pieces)


def _later_starts(source: Source, spec: JobSpec, store: Store) -> Iterator[int]:
    if spec.lines_per_map:
        lines = _line_starts(file_bytes(store, source, Monitor()))
        return islice(lines, spec.lines_per_map + spec.skip_header, None, spec.lines_per_map)
    count, size = math.ceil(source.size / (spec.split_size or SPLIT_BYTES)), source.size
    if spec.no_split or count < 2 or (source.codec and not spec.split_size):
        return iter(())
    if source.codec:
        count, size = min(count, _MAX_COMPRESSED_PIECES), _unpacked_size(source, store)
    return (size * i // count for i in range(1, count) if size * i // count)


def _line_starts(chunks: Iterator[bytes]) -> Iterator[int]:
    offset, start, after_cr = 0, 0, False
    for chunk in chunks:
        skip = int(after_cr and chunk.startswith(b"\n"))
        start += skip
        for end in _LINE_END.finditer(chunk, skip):
            yield start
            start = offset + end.end()
        offset, after_cr = offset + len(chunk), chunk.endswith(b"\r")
    if start < offset:
        yield start


def _unpacked_size(source: Source, store: Store) -> int:
    """A guess from how well its start unpacks. A poor one makes uneven pieces, never wrong ones."""
    head = min(source.size, 4 * MB)
    size = 0
    with suppress(DamagedError):  # it ends where we cut it
        for chunk in unpack(store.read(source.path, source.offset, head), source.codec):
            size += len(chunk)
    return size * source.size // head
