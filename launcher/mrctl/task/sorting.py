"""Sorted runs, and their merge. The system's `sort` does the sorting, spilling and merging.

Where lines repeat, as in a word count, counting them is several times cheaper than sorting them. Such a run
is *counted*: each of its lines is `COUNT LINE`, and it is expanded again on the way into the reducer.
"""

from __future__ import annotations

import errno
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import mul
from typing import NamedTuple

from mrctl.storage.local import LocalStore
from mrctl.task.lines import BLOCK_BYTES, blocks
from mrctl.task.monitor import Monitor
from mrctl.task.pipeline import run_tool
from mrctl.units import KB, MB

FAN_IN = 100  # runs merged at once: well below macOS's limit of 256 open files
_COUNTED_ORDER = ("-t", " ", "-k", "2")
_ENTRY_BYTES = 130  # what a line costs in a Counter and in the sorted list, beyond its own bytes
_TRIAL_LINES = 100_000
_WORTH_COUNTING = 0.55  # the largest share of distinct lines at which counting still pays


class Run(NamedTuple):
    counted: bool
    blocks: Iterator[bytes]


class Sorter:
    def __init__(
        self, sort_args: Sequence[str], budget: int, spill_dir: str, threads: int, monitor: Monitor
    ) -> None:
        self._sort_args = sort_args
        self._budget = budget
        self._spill_dir = spill_dir
        self._threads = threads
        self._monitor = monitor

    def runs(self, text: Iterable[bytes]) -> Iterator[Run]:
        """Sort blocks of whole lines. Each run must be read to its end before the next is asked for."""
        rest = iter(text)
        while not self._sort_args:
            counts, more = self._count(rest)
            if more and len(counts) > _WORTH_COUNTING * sum(counts.values()):
                rest = chain(_uncounted(counts), rest)
                del counts
                break
            if counts:
                yield Run(True, _counted(counts))
            if not more:
                return
            del counts
        yield Run(False, blocks(self._sort([*self._sort_args, "-S", f"{self._budget // KB}K"], rest)))

    def _count(self, text: Iterator[bytes]) -> tuple[Counter[bytes], bool]:
        """Count until the input ends, the budget is used or counting does not pay. True: there is more."""
        counts: Counter[bytes] = Counter()
        seen = held = 0
        for block in text:
            lines = block.split(b"\n")
            lines.pop()
            before = len(counts)
            counts.update(lines)
            seen += len(lines)
            new = len(counts) - before
            held += new * _ENTRY_BYTES + (
                len(block) if new * 8 > len(lines) else len(block) * new // len(lines)
            )
            decided = seen >= _TRIAL_LINES or held > 16 * MB
            if held > self._budget or (decided and len(counts) > _WORTH_COUNTING * seen):
                return counts, True
        return counts, False

    def merge(self, plain: Sequence[str], counted: Sequence[str]) -> Iterator[bytes]:
        """The lines of these run files, in order. The files are used up."""
        if not counted:
            return self._merge(plain, self._sort_args)
        expanded = _expanded(blocks(self._merge(counted, _COUNTED_ORDER)))
        return self._merge(plain, self._sort_args, expanded) if plain else expanded

    def _merge(
        self, paths: Sequence[str], order: Sequence[str], stream: Iterable[bytes] | None = None
    ) -> Iterator[bytes]:
        disk = LocalStore()
        while len(paths) > FAN_IN:  # neighbours only, so that a stable sort stays stable
            groups = [paths[i : i + FAN_IN] for i in range(0, len(paths), FAN_IN)]
            paths = [f"{group[0]}+" for group in groups]
            for path, group in zip(paths, groups):
                disk.write(path, self._merge(group, order))
        if stream is None and len(paths) < 2:
            yield from chain.from_iterable(map(disk.read, paths))
        else:
            inputs = [*paths, "-"] if stream else paths
            yield from self._sort([*order, "-m", f"--batch-size={FAN_IN + 1}", *inputs], stream or ())
        for path in paths:
            os.unlink(path)

    def _sort(self, args: Sequence[str], feed: Iterable[bytes]) -> Iterator[bytes]:
        def fault(text: str) -> OSError:
            full = next((code for code in (errno.ENOSPC, errno.EDQUOT) if os.strerror(code) in text), None)
            return OSError(full, os.strerror(full), self._spill_dir) if full else OSError(text)

        env = {"OMP_NUM_THREADS": str(self._threads)}  # GNU sort obeys it, and others need no flag they lack
        return run_tool(["sort", "-T", self._spill_dir, *args], feed, self._monitor, fault=fault, env=env)


def _batches(lines: list[bytes]) -> Iterator[list[bytes]]:
    step = max(BLOCK_BYTES * len(lines) // (sum(map(len, lines)) + len(lines)), 1)
    return (lines[i : i + step] for i in range(0, len(lines), step))


def _counted(counts: Counter[bytes]) -> Iterator[bytes]:
    for lines in _batches(sorted(counts)):
        yield b"".join(map(b"%d %b\n".__mod__, zip(map(counts.__getitem__, lines), lines)))


def _uncounted(counts: Counter[bytes]) -> Iterator[bytes]:
    for lines in _batches(list(counts)):
        yield from _repeated([line + b"\n" for line in lines], list(map(counts.pop, lines)))


def _expanded(counted: Iterable[bytes]) -> Iterator[bytes]:
    for block in counted:
        entries = [entry.partition(b" ") for entry in block.split(b"\n")]
        entries.pop()
        yield from _repeated([entry[2] + b"\n" for entry in entries], [int(entry[0]) for entry in entries])


def _repeated(lines: list[bytes], counts: list[int]) -> Iterator[bytes]:
    """Each line as often as its count says, in chunks of bounded size."""
    if sum(map(mul, map(len, lines), counts)) <= 2 * MB:
        yield b"".join(map(mul, lines, counts))
    elif len(lines) > 1:
        half = len(lines) // 2
        yield from _repeated(lines[:half], counts[:half])
        yield from _repeated(lines[half:], counts[half:])
    else:
        step = max(MB // len(lines[0]), 1)
        for done in range(0, counts[0], step):
            yield lines[0] * min(step, counts[0] - done)
