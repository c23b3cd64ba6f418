"""Folds repeated lines before a sort, and unfolds them after the last merge.

Where lines repeat, as in a word count, counting them is several times cheaper than sorting them. A folded
line is `LINE NUL COUNT`. No byte sorts before NUL, so it lands where its copies would, as long as no line
of its run holds a NUL of its own.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import add, mul

from mrctl.units import MB

# Counting is fastest while its table fits the CPU's cache, so it starts afresh after this much.
WINDOW_LINES, WINDOW_BYTES = 30_000, 8 * MB
_WORTH_FOLDING = 0.55  # the largest share of distinct lines at which it pays
_MAX_REST_BLOCKS = 1024
_COUNT = re.compile(rb"\0(\d+)\n")


def folded(text: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of whole lines, in no order. While folding does not pay, it is tried ever more rarely."""
    blocks = iter(text)
    rest_blocks = 16
    while True:
        counts: Counter[bytes] = Counter()
        seen = size = 0
        for block in blocks:
            lines = block.split(b"\n")
            lines.pop()
            counts.update(lines)
            seen, size = seen + len(lines), size + len(block)
            if len(counts) >= WINDOW_LINES or size >= WINDOW_BYTES:
                break
        if not counts:
            return
        yield b"\n".join([line if n == 1 else b"%b\0%d" % (line, n) for line, n in counts.items()]) + b"\n"
        if len(counts) > _WORTH_FOLDING * seen:
            rest_blocks = min(4 * rest_blocks, _MAX_REST_BLOCKS)
            yield from islice(blocks, rest_blocks)
        else:
            rest_blocks = 16


def unfolded(text: Iterable[bytes]) -> Iterator[bytes]:
    """From blocks of whole lines."""
    for block in text:
        if b"\0" in block:
            *parts, block = _COUNT.split(block)
            stretches = [stretch + b"\n" for stretch in parts[::2]]  # each ends with a line that repeats
            lines = [stretch[stretch.rfind(b"\n", 0, -1) + 1 :] for stretch in stretches]
            yield from _repeated(stretches, lines, [int(count) - 1 for count in parts[1::2]])
        if block:
            yield block


def _repeated(stretches: list[bytes], lines: list[bytes], more: list[int]) -> Iterator[bytes]:
    """In chunks of bounded size: one line's copies came from one window, so they fit in its bytes."""
    if len(lines) == 1 or sum(map(mul, map(len, lines), more)) <= MB:
        yield b"".join(map(add, stretches, map(mul, lines, more)))
    else:
        half = len(lines) // 2
        yield from _repeated(stretches[:half], lines[:half], more[:half])
        yield from _repeated(stretches[half:], lines[half:], more[half:])
