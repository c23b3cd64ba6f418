"""A small stand-in for a job's input: stretches of whole records from all over it, under their files' names.

The same input and size always give the same sample. Each sampled file begins as the real one does, so a
header stays in its place, and little more is read than is kept.
"""

from __future__ import annotations

import math
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

from mrctl.job.diagnosis import explain
from mrctl.job.pieces import SPLIT_BYTES, StoreOf, unpacked_size
from mrctl.job.workload import unpacked_bytes
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.faults import TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Piece, Source
from mrctl.task.records import FILE
from mrctl.task.source import piece_text
from mrctl.units import KB, MB

_FILES = 8  # even a tiny sample has this many
_MAX_FILES = 64  # unless they are too small to fill it
_BYTES_PER_FILE = 64 * KB
_STRETCHES = 16  # of one file, at most
_LEAST_STRETCH = 1 * KB
_PACKED_REACH = 8 * MB  # shared among the compressed files, which can only be read from their start
_TRIAL_BYTES = 192 * KB
_TRIAL_FILE_BYTES = 16 * MB
_TRIAL_LINES = 600  # a mapper may well take a second for each


def take_sample(
    sources: Sequence[Source],
    size: int,
    store_of: StoreOf,
    folder: str,
    *,
    no_split: bool = False,
    gapless: bool = False,
) -> list[Source]:
    """About `size` bytes, once unpacked. A file that is taken whole is returned as it is.

    `gapless` takes only the start of each file. So does `no_split`, unless whole files fit.
    """
    from concurrent.futures import ThreadPoolExecutor

    filled = [source for source in sources if source.size]
    sizes = unpacked_sizes(filled, store_of)
    if sum(sizes) <= size:
        return list(sources)
    indivisible = [source.records == FILE or (no_split and source.verbatim) for source in filled]
    if all(indivisible) or (no_split and sum(sizes) <= size * len(sizes) // 2):
        return [filled[number] for number in _whole_files(sizes, size)]
    shares = _shares(sizes, size)
    stem = f"{folder}/sample-{os.urandom(4).hex()}"

    def take(number: int) -> Source:
        source, share, path = filled[number], shares[number], f"{stem}-{number}"
        if indivisible[number] or (share >= sizes[number] and not source.codec):
            return source
        store = store_of(source)
        if no_split or gapless:
            return local_copy(source, records_of(store, source, 0, share), path)
        if source.codec:
            reach = max(2 * share, _PACKED_REACH // len(shares))
            source, store = (
                local_copy(source, records_of(store, source, 0, reach), f"{path}-head"),
                LocalStore(),
            )
        spans = _stretches(source.size, share)
        sample = local_copy(
            source, chain.from_iterable(records_of(store, source, *span) for span in spans), path
        )
        LocalStore().delete(f"{path}-head")
        return sample

    with ThreadPoolExecutor(8) as pool:  # each read in HDFS is a round trip
        return list(pool.map(take, shares))


def trial_sample(
    sources: Sequence[Source], store_of: StoreOf, folder: str, *, no_split: bool = False
) -> list[Source]:
    """One that is small in lines too. A large file that must stay whole is left out."""
    # A sound mapper must not trip over a gap in a file that the job itself would never cut.
    gapless = all(source.codec or source.size <= SPLIT_BYTES for source in sources)

    def take(size: int) -> list[Source]:
        sample = take_sample(sources, size, store_of, folder, no_split=no_split, gapless=gapless)
        return [source for source in sample if source.size <= _TRIAL_FILE_BYTES]

    sample = take(_TRIAL_BYTES)
    size = lines = 0
    for chunk in chain.from_iterable(records_of(store_of(source), source) for source in sample):
        size, lines = size + len(chunk), lines + chunk.count(b"\n")
        if size > _TRIAL_BYTES:
            break
    return sample if lines <= _TRIAL_LINES else take(max(size * _TRIAL_LINES // lines, 1))


def records_of(store: Store, source: Source, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """The records that begin in this range of the unpacked file, byte for byte."""
    try:
        yield from piece_text(store, Piece(0, source._replace(verbatim=True), start, end), False, Monitor())
    except TaskError as error:
        raise explain(error.failure) from error


def unpacked_sizes(sources: Sequence[Source], store_of: StoreOf) -> list[int]:
    """Compressed files are taken to unpack as well as the start of the largest one of their kind."""
    ratios = {"": 1.0}
    for source in sorted(sources, key=lambda source: -source.size):
        if source.codec not in ratios:
            guess = source.size and unpacked_size(source, store_of(source))
            ratios[source.codec] = (guess or unpacked_bytes([source])) / max(source.size, 1)
    return [math.ceil(source.size * ratios[source.codec]) for source in sources]


def _whole_files(sizes: Sequence[int], size: int) -> list[int]:
    """Evenly spaced ones, as far as they fit, or else the smallest."""
    count = max(size * len(sizes) // sum(sizes), 1)
    chosen = []
    for number in ((2 * i + 1) * len(sizes) // (2 * count) for i in range(count)):
        if sizes[number] <= size:
            chosen.append(number)
            size -= sizes[number]
    return chosen or [sizes.index(min(sizes))]


def _shares(sizes: Sequence[int], size: int) -> dict[int, int]:
    """The bytes to take of each chosen file, in their order.

    Files count by size and by number alike, so neither a giant among crumbs nor a small table beside a giant
    is left out.
    """
    total = sum(sizes)
    count = max(min(max(size // _BYTES_PER_FILE, _FILES), _MAX_FILES), math.ceil(len(sizes) * size / total))
    chosen = set(range(len(sizes)))
    if count < len(sizes):
        ends = list(accumulate(own * len(sizes) + total for own in sizes))
        chosen = {bisect_right(ends, (2 * i + 1) * ends[-1] // (2 * count)) for i in range(count)}
    bonus = sum(sizes[number] for number in chosen) // (8 * len(chosen))
    weight = sum(sizes[number] + bonus for number in chosen)
    shares = {}
    for number in sorted(chosen, key=lambda number: (sizes[number], number)):  # the larger take what is left
        shares[number] = min(max(size * (sizes[number] + bonus) // weight, 1), sizes[number])
        size, weight = size - shares[number], weight - sizes[number] - bonus
    return dict(sorted(shares.items()))


def _stretches(size: int, share: int) -> list[tuple[int, int | None]]:
    """The first is at the file's start, and the last at its end."""
    if share >= size:
        return [(0, None)]
    count = min(max(share // _LEAST_STRETCH, 4), _STRETCHES)
    length = max(share // count, 1)
    starts = dict.fromkeys(i * (size - length) // (count - 1) for i in range(count))
    return [(start, start + length) for start in starts]


def local_copy(source: Source, chunks: Iterable[bytes], path: str) -> Source:
    """A file of these bytes that goes by the name of `source`."""
    size = LocalStore().write(path, chunks)
    return source._replace(path=path, size=size, codec="", in_hdfs=False, offset=0, more=(), unpacked=0)
