"""From the timings of a few runs to what can be said of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median, variance

from mrctl.compare.portions import WholeInput
from mrctl.compare.timing import Timing
from mrctl.units import GB

# Student's t for 95%, by degrees of freedom from 1 on.
_T = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14, 2.13)
_LEAST_GAP = 0.03  # steady runs still drift by this much from minute to minute


@dataclass(frozen=True)
class Spread:
    median: float
    min: float
    max: float
    runs: list[float]


@dataclass(frozen=True)
class Estimate:
    seconds: float
    fixed_seconds: float
    seconds_per_gb: float


def spread_of(runs: Sequence[float]) -> Spread:
    runs = [round(run, 3) for run in runs]
    return Spread(round(median(runs), 3), min(runs), max(runs), runs)


def within_noise(first: Sequence[float], second: Sequence[float]) -> bool:
    """By Welch's test. Runs that do not overlap at all, four or more of each, differ despite an outlier."""
    if abs(median(first) - median(second)) <= _LEAST_GAP * min(median(first), median(second)):
        return True
    if min(len(first), len(second)) >= 4 and (max(first) < min(second) or max(second) < min(first)):
        return False
    a, b = (variance(runs) / len(runs) for runs in (first, second))
    if not a + b:
        return False
    freedom = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    row, between = divmod(min(max(freedom, 1), len(_T) - 1) - 1, 1)
    limit = _T[int(row)] * (1 - between) + _T[int(row) + 1] * between
    return abs(fmean(first) - fmean(second)) < limit * math.sqrt(a + b)


def estimate(
    small: tuple[int, Sequence[Timing]],
    large: tuple[int, Sequence[Timing]],
    whole: WholeInput,
    slots: int,
    reducers: int,
) -> Estimate:
    """From runs on two sizes of sample, each given with its bytes.

    The cost of a byte comes from the tasks' own clocks, which leave out the noise of starting a job. It is
    then shared among as many tasks as the whole input would keep busy, which a sample seldom does.
    """

    def per_byte(figure: Callable[[Timing], float]) -> float:
        less, more = (median(map(figure, timings)) for _, timings in (small, large))
        return max(more - less, 0) / (large[0] - small[0])

    def shared(half: str, tasks: int) -> float:
        seconds = per_byte(lambda timing: timing.usage.get(f"{half}_seconds", 0))
        cpu = per_byte(lambda timing: timing.usage.get(f"{half}_cpu", 0))
        waves = math.ceil(tasks / slots)  # three tasks on two slots take as long as four
        return max(seconds * waves / tasks, cpu / slots)

    rate = shared("map", whole.calls) + shared("reduce", max(reducers, 1))
    fixed = max(
        median(timing.wall for timing in small[1]) - small[0] * per_byte(lambda timing: timing.wall), 0
    )
    seconds = max(fixed + rate * whole.size, median(timing.wall for timing in large[1]))
    return Estimate(round(seconds, 3), round(fixed, 3), round(rate * GB, 3))
