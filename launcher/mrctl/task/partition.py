"""Which reducer gets a line: CRC-32 of its key, modulo the number of reducers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from zlib import crc32

from mrctl.task.lines import BLOCK_BYTES
from mrctl.task.plan import Order
from mrctl.task.sorting import Run
from mrctl.units import MB

_HELD_BYTES = 16 * MB


def partitioned(run: Run, order: Order) -> Iterator[tuple[int, bytes]]:
    """Blocks for each reducer. What one reducer gets of a sorted run is still sorted."""
    reducers = order.reducers
    if reducers == 1:
        yield from ((0, block) for block in run.blocks)
        return
    stretches = _same_key(order, run.folded).findall
    held: list[list[bytes]] = [[] for _ in range(reducers)]
    size = 0
    for block in run.blocks:
        for lines, key in stretches(block):
            held[crc32(key) % reducers].append(lines)
        size += len(block)
        if size >= min(BLOCK_BYTES * reducers, _HELD_BYTES):
            yield from _emptied(held)
            size = 0
    yield from _emptied(held)


def _emptied(held: list[list[bytes]]) -> Iterator[tuple[int, bytes]]:
    for reducer, lines in enumerate(held):
        if lines:
            yield reducer, b"".join(lines)
            lines.clear()


def _same_key(order: Order, folded: bool) -> re.Pattern[bytes]:
    """Matches neighbouring lines with one key, so that Python pays for each key, not for each line."""
    separator = re.escape(order.separator)
    one_byte = len(order.separator) == 1
    ends = rb"\0\n" if folded else rb"\n"  # a line's count is no part of its key
    field = rb"[^%b%b]*" % (separator, ends) if one_byte else rb"(?:(?!%b)[^%b])*" % (separator, ends)
    key = field + rb"(?:%b%b)?" % (separator, field) * (order.key_fields - 1)
    # Only then is every line that starts with this key and a separator sure to have this key.
    same = rb"(?:(?:\2)%b.*\n)*" % separator if one_byte and order.key_fields == 1 else b""
    return re.compile(rb"((%b).*\n%b)" % (key, same))
