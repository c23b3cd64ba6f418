"""Output that changes from run to run by itself, such as the time or a random id, and how to see past it."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from mrctl.check.likeness import DIFFERENT, likeness

_STAMP = re.compile(
    rb"\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b%d\d{6,15}(?:\.\d+)?|\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b"
    % (time.time() // 1e6)
)


class Mask(NamedTuple):
    hides: str
    apply: Callable[[bytes], bytes]


def mask_for(first: Sequence[bytes], second: Sequence[bytes], separator: bytes) -> Mask | None:
    """One under which two runs of the same job agree, and that leaves something to compare."""
    for mask in _masks(first, second, separator) if len(first) == len(second) else ():
        if likeness(list(map(mask.apply, first)), list(map(mask.apply, second))).verdict != DIFFERENT:
            return mask
    return None


def _masks(first: Sequence[bytes], second: Sequence[bytes], separator: bytes) -> Iterator[Mask]:
    yield Mask("times and ids", partial(_STAMP.sub, b"*"))
    for between in dict.fromkeys((separator, b"\t", b",", b" ")):
        counts = Counter(field for line in first for field in enumerate(line.split(between)))
        columns = {column for column, _ in counts}
        counts.subtract(field for line in second for field in enumerate(line.split(between)))
        unsteady = {column for (column, _), count in counts.items() if count}
        if unsteady and columns - unsteady:
            numbers = ", ".join(str(column + 1) for column in sorted(unsteady))
            name = f"field{'s' * (len(unsteady) > 1)} {numbers}"
            yield Mask(name, partial(_without_fields, between, unsteady))


def _without_fields(between: bytes, columns: set[int], line: bytes) -> bytes:
    return between.join(
        b"*" if column in columns else field for column, field in enumerate(line.split(between))
    )
