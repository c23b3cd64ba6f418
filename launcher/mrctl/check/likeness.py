"""Whether two results say the same, although their bytes differ."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

# What may differ between results that agree, from the least to the most.
IDENTICAL, LINE_ORDER, LAST_DIGITS, ITEM_ORDER, DIFFERENT = (
    "identical", "line order", "last digits", "item order", "different",
)  # fmt: skip
_NUMBER = re.compile(rb"(?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3}\b)?(?!\.?\d)")  # not in v1.2 or 10.0.0.1
_BETWEEN_ITEMS = re.compile(rb"[\t,;|\[\]{}()]+ ?|(?<![:=>]) +")
_MAX_SEARCHED = 200


class Likeness(NamedTuple):
    verdict: str
    only_first: list[bytes]  # sorted; if the results agree, the lines that do so only nearly
    only_second: list[bytes]


def likeness(first: Sequence[bytes], second: Sequence[bytes]) -> Likeness:
    if first == second:
        return Likeness(IDENTICAL, [], [])
    counts = Counter(first)
    counts.subtract(second)
    left, right = list((+counts).elements()), list((-counts).elements())
    by_items = partial(_by_items, whole=first)
    for verdict, unmatched in ((LINE_ORDER, None), (LAST_DIGITS, _by_value), (ITEM_ORDER, by_items)):
        nearly = left, right
        if unmatched and left and right:
            left, right = unmatched(left, right)
        if not (left or right):
            return Likeness(verdict, *map(sorted, nearly))
    return Likeness(DIFFERENT, sorted(left), sorted(right))


def _by_value(first: list[bytes], second: list[bytes]) -> tuple[list[bytes], list[bytes]]:
    """The lines that have no partner with the same text around nearly the same numbers."""
    groups: dict[bytes, tuple[list[bytes], list[bytes]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((first, second)):
        for line in lines:
            groups[_NUMBER.sub(b"0", line)][side].append(line)
    first, second = [], []
    for sides in groups.values():
        left, right = (
            sorted(lines, key=lambda line: list(map(float, _NUMBER.findall(line)))) for lines in sides
        )
        if len(left) == len(right):
            apart = [pair for pair in zip(left, right, strict=True) if not _lines_close(*pair)]
            left, right = [pair[0] for pair in apart], [pair[1] for pair in apart]
        for line in list(left) if len(left) + len(right) <= _MAX_SEARCHED else ():
            if (partner := next((other for other in right if _lines_close(line, other)), None)) is not None:
                left.remove(line)
                right.remove(partner)
        first += left
        second += right
    return first, second


def _lines_close(first: bytes, second: bytes) -> bool:
    return all(map(_close, _NUMBER.findall(first), _NUMBER.findall(second)))


def _close(first: bytes, second: bytes) -> bool:
    """As far apart as adding floats in another order, and rounding them for print, can take a number."""
    if first == second:
        return True
    if first.lstrip(b"-").isdigit() and second.lstrip(b"-").isdigit():
        return not (first + second).strip(b"-0")  # whole numbers are exact, but for -0
    a, b = float(first), float(second)
    if (b"%.6g" % a == second and not a.is_integer()) or (b"%.6g" % b == first and not b.is_integer()):
        return True  # as awk prints a fraction
    mantissas = [text.lower().partition(b"e")[0] for text in (first, second)]
    digits = max(len(text.replace(b".", b"").lstrip(b"-0")) for text in mantissas)
    decimals = max(len(text.partition(b".")[2]) for text in mantissas)
    share = 2e-5 if digits <= 6 else 1e-11  # awk passes numbers on with six digits
    cancelled = 1e-9 if a * b <= 0 or max(abs(a), abs(b)) < 1e-12 else 0  # what is left of a sum of 0
    last_place = 1.001 * 10.0**-decimals if decimals >= 2 and b"e" not in (first + second).lower() else 0
    return math.isfinite(a - b) and abs(a - b) <= max(share * max(abs(a), abs(b)), last_place, cancelled)


def _is_table(lines: Sequence[bytes]) -> bool:
    """Whose columns must keep their places. A lone line may as well be a printed set."""
    widths = {line.count(b"\t") for line in lines}
    return len(lines) > 1 and len(widths) == 1 and widths != {0}


def _by_items(
    first: list[bytes], second: list[bytes], whole: Sequence[bytes]
) -> tuple[list[bytes], list[bytes]]:
    """The lines that have no partner with the same key and the same items, such as those of a printed set."""
    is_table = _is_table(whole) or _is_table(first)

    def items(line: bytes) -> tuple[bytes, ...]:
        if is_table:
            key, *rest = line.split(b"\t")
            return (key, *(b",".join(sorted(_BETWEEN_ITEMS.split(field))) for field in rest))
        key, *rest = line.split(b"\t", 1) if b"\t" in line else _BETWEEN_ITEMS.split(line, 1)
        return (key, *sorted(_BETWEEN_ITEMS.split(b"".join(rest))))

    def without(lines: list[bytes], others: list[bytes]) -> list[bytes]:
        partners, alone = Counter(map(items, others)), []
        for line in lines:
            partners[key := items(line)] -= 1
            if partners[key] < 0:
                alone.append(line)
        return alone

    return without(first, second), without(second, first)
