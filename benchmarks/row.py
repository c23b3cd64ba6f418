"""One row: two ways to do the same work, taken in turn, and what mrctl's should reach."""

import hashlib
import sys
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench


class Sample(NamedTuple):
    seconds: float
    answer: bytes  # the same on both sides, or the row is void
    peak_mb: float = 0


Side = Callable[[Bench], Sample]


class Row(NamedTuple):
    name: str
    other: Side
    mrctl: Side
    target: float  # how many times as fast as the other side
    own_time: Callable[[Bench], float] | None = None  # of the scripts, taken off both sides
    repeats: int = 1  # for each round: quick rows can afford more


HEADER = (
    "| Row | Runs | Other side, s | mrctl, s | Scripts, s | Times as fast | Target | Client, MB |\n"
    + "| --- " * 8
    + "|"
)


def measure(row: Row, bench: Bench, rounds: int, *, alone: bool) -> str:
    """Returns the row's line of the table. `alone` leaves out the other side."""
    others: list[float] = []
    ours: list[float] = []
    answers, peak_mb = set(), 0.0
    for _ in range(rounds * row.repeats):
        for side, times in [(row.other, others), (row.mrctl, ours)][alone:]:
            sample = side(bench)
            times.append(sample.seconds)
            answers.add(hashlib.sha256(sample.answer).digest() if sample.answer else len(answers))
        peak_mb = max(peak_mb, sample.peak_mb)
    if len(answers) > 1:
        sys.exit(f"{row.name}: the results differ, or are empty")
    own = row.own_time(bench) if row.own_time and others else 0
    ratio = (median(others) - own) / (median(ours) - own) if others else 0
    cells = [
        row.name,
        str(len(ours)),
        _spread(others),
        _spread(ours),
        f"{own:.1f}" if own else "",
        f"{ratio:.2f}" if others else "",
        f"{row.target:.3g}" + (" (missed)" if others and ratio < row.target else ""),
        f"{peak_mb:.0f}" if peak_mb else "",
    ]
    return f"| {' | '.join(cells)} |"


def _spread(times: list[float]) -> str:
    if len(times) < 2:
        return "".join(f"{seconds:.3g}" for seconds in times)
    return f"{median(times):.3g} ({min(times):.3g}-{max(times):.3g})"
