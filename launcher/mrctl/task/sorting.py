"""Sorted runs, and their merge. The system's `sort` does the sorting, spilling and merging."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mrctl.storage.local import LocalStore
from mrctl.task.lines import blocks
from mrctl.task.monitor import Monitor
from mrctl.task.pipeline import run_tool
from mrctl.task.plan import Order
from mrctl.task.repeats import folded, unfolded

FAN_IN = 100  # runs merged at once: well below macOS's limit of 256 open files
_BUFFER = "16M"  # a larger one is slower, since it outgrows the CPU's cache


class Run(NamedTuple):
    folded: bool
    blocks: Iterator[bytes]


class Sorter:
    def __init__(self, order: Order, spill_dir: str, threads: int, monitor: Monitor) -> None:
        self._sort_args = order.sort_args
        self._may_fold = not order.sort_args and b"\0" not in order.separator
        self._spill_dir = spill_dir
        self._threads = threads
        self._monitor = monitor

    def runs(self, text: Iterable[bytes]) -> Iterator[Run]:
        """Sort blocks of whole lines. Each run must be read to its end before the next is asked for."""
        rest, with_nul = iter(text), []

        def until_nul() -> Iterator[bytes]:
            for block in rest:
                if b"\0" in block:
                    with_nul.append(block)
                    return
                yield block

        args = [*self._sort_args, "-S", _BUFFER]
        if self._may_fold:
            yield Run(True, blocks(self._sort(args, folded(until_nul()))))
        if with_nul or not self._may_fold:
            yield Run(False, blocks(self._sort(args, chain(with_nul, rest))))

    def merge(self, plain: Sequence[str], with_counts: Sequence[str]) -> Iterator[bytes]:
        """The lines of these plain and folded run files, in order. The files are used up."""
        if not with_counts:
            return self._merge(plain)
        text = unfolded(blocks(self._merge(with_counts)))
        return self._merge(plain, text) if plain else text

    def _merge(self, paths: Sequence[str], stream: Iterable[bytes] | None = None) -> Iterator[bytes]:
        disk = LocalStore()
        while len(paths) > FAN_IN:  # neighbours only, so that a stable sort stays stable
            groups = [paths[i : i + FAN_IN] for i in range(0, len(paths), FAN_IN)]
            paths = [f"{group[0]}+" for group in groups]
            for path, group in zip(paths, groups):
                disk.write(path, self._merge(group))
        if stream is None and len(paths) < 2:
            yield from chain.from_iterable(map(disk.read, paths))
        else:
            inputs = [*paths, "-"] if stream else paths
            yield from self._sort([*self._sort_args, "-m", *inputs], stream or ())
        for path in paths:
            os.unlink(path)

    def _sort(self, args: Sequence[str], feed: Iterable[bytes]) -> Iterator[bytes]:
        def fault(text: str) -> OSError:
            full = next((code for code in (errno.ENOSPC, errno.EDQUOT) if os.strerror(code) in text), None)
            return OSError(full, os.strerror(full), self._spill_dir) if full else OSError(text)

        env = {"OMP_NUM_THREADS": str(self._threads)}  # GNU sort obeys it, and others need no flag they lack
        return run_tool(
            ["sort", "-T", self._spill_dir, f"--batch-size={FAN_IN + 1}", *args],
            feed,
            self._monitor,
            fault=fault,
            env=env,
        )
