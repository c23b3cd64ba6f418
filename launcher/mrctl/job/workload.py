"""How much work a job's input is, and how its mapper calls are shared among tasks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from mrctl.task.plan import Piece, Source
from mrctl.units import KB, MB

_USUAL_RATIO = 4  # of text to its compressed size
_CALL_COST = 192 * KB  # starting a script takes about as long as mapping this much
_MAX_TASK_COST = 256 * MB  # a task that is lost should be cheap to repeat


def unpacked_bytes(sources: Iterable[Source]) -> int:
    return sum(source.size * (_USUAL_RATIO if source.codec else 1) for source in sources)


def stored_bytes(piece: Piece) -> int:
    """About what its task reads."""
    _, source, start, end = piece
    if source.codec:
        return source.size if end is None else min(end // _USUAL_RATIO, source.size)
    return (source.size if end is None else end) - start


def cost_of(piece: Piece) -> int:
    _, source, start, end = piece
    return max((unpacked_bytes([source]) if end is None else end) - start, 0) + _CALL_COST


def share_out(pieces: Sequence[Piece], slots: int, least_cost: int) -> tuple[range, ...]:
    """Neighbouring pieces for each task: full waves of `slots` tasks, none for less than `least_cost`."""
    costs = [cost_of(piece) for piece in pieces]
    total = sum(costs)
    waves = math.ceil(total / (slots * _MAX_TASK_COST))
    tasks = max(min(slots * waves, math.ceil(total / max(least_cost, 1)), len(pieces)), 1)
    starts, done, last = [0], 0, 0
    for number, cost in enumerate(costs):
        task = (2 * done + cost) * tasks // (2 * total)  # where the piece's middle falls
        if task != last and number:
            starts.append(number)
        done, last = done + cost, task
    return tuple(map(range, starts, [*starts[1:], len(pieces)]))
