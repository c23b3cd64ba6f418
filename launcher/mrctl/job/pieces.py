"""Cuts the input into mapper calls. The cuts depend on the files alone, so both engines make the same."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from mrctl.job.diagnosis import explain
from mrctl.job.order import order_of
from mrctl.job.spec import JobSpec
from mrctl.job.steps import PlannedStep
from mrctl.job.workload import unpacked_bytes
from mrctl.storage.store import Store
from mrctl.task.compression import DamagedError, unpack
from mrctl.task.faults import TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Piece, Source
from mrctl.task.records import FILE, LINE, Cursor, parse_rule
from mrctl.task.source import file_bytes
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

SPLIT_BYTES = 32 * MB
MAX_PIECES = 500_000
# Each piece of a compressed file unpacks all that comes before it, so there are few.
_MAX_COMPRESSED_PIECES = 16
StoreOf = Callable[[Source], Store]


def with_input(step: PlannedStep, sources: Sequence[Source], store_of: StoreOf) -> PlannedStep:
    """With what depends on its input: its pieces, and the number of its reducers."""
    order = order_of(step.spec, step.plan.order.sort_args, unpacked_bytes(sources))
    return step.changed(pieces=cut(sources, step.spec, store_of), order=order)


def cut(sources: Sequence[Source], spec: JobSpec, store_of: StoreOf) -> tuple[Piece, ...]:
    if spec.maps and not (spec.no_split or spec.split_size or spec.lines_per_map):
        share = math.ceil(sum(source.size for source in sources) / spec.maps)
        spec = replace(spec, split_size=min(max(share, 1), SPLIT_BYTES))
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
    rule, has_header = parse_rule(source.records), spec.skip_header and not source.origin
    count, size = math.ceil(source.size / (spec.split_size or SPLIT_BYTES)), source.size
    whole = spec.no_split or count < 2 or (source.codec and not spec.split_size)
    if source.records == FILE or (whole and not spec.lines_per_map):
        return
    chunks = file_bytes(store, source, Monitor(), 0, None if spec.lines_per_map else 0)
    cursor, least = Cursor(chunks, rule, agreeing=True), 0
    if has_header and (spec.lines_per_map or rule.behind > parse_rule(LINE).behind):
        cursor.skip(1, rule=parse_rule(LINE))
        least = cursor.offset + rule.behind  # what looks like a record's end may begin in the header
    if spec.lines_per_map:
        while True:
            cursor.skip(cursor.offset + 1, spec.lines_per_map)
            if cursor.at_end:
                return
            yield cursor.offset
    if source.codec:
        count, size = min(count, _MAX_COMPRESSED_PIECES), unpacked_size(source, store)
    yield from (start for i in range(1, count) if (start := size * i // count) > least)


def unpacked_size(source: Source, store: Store) -> int:
    """A guess from how well its start unpacks. A poor one makes uneven pieces, never wrong ones."""
    head = min(source.size - sum(sequel.size for sequel in source.more), 4 * MB)
    size = 0
    with suppress(DamagedError, TaskError):  # it ends where we cut it; its reader tells any real fault
        for chunk in unpack(store.read(source.path, source.offset, head), source.codec):
            size += len(chunk)
    return size * source.size // head
