"""`--profile`. A task saves its figures as JSON: `pstats`' own files would have to be unmarshalled."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from dumbo.hints import Any, Callable, Iterable
from dumbo.results import save_side_result

if TYPE_CHECKING:
    from pstats import Stats

SIDE_RESULT = "profile"


def profiled(work: Callable[[], None]) -> None:
    from cProfile import Profile

    profile = Profile()
    try:
        profile.runcall(work)
    finally:
        profile.create_stats()
        rows = [
            [_place(function), figures, [[_place(caller), share] for caller, share in callers.items()]]
            for function, (*figures, callers) in profile.stats.items()
        ]
        save_side_result(SIDE_RESULT, json.dumps(rows) + "\n")


def _place(function: tuple[str, int, str]) -> tuple[str, int, str]:
    """Each task has folders of its own, yet the same function must add up."""
    path, line, name = function
    for folder in (os.path.dirname(os.path.dirname(__file__)), os.getcwd()):
        path = path.removeprefix(folder + os.sep)
    return path, line, name


class _Loaded:
    """What `pstats` takes for a profiler."""

    def __init__(self, line: bytes) -> None:
        self.stats = {
            _function(place): (*_figures(figures), {_function(by): _figures(share) for by, share in callers})
            for place, figures, callers in json.loads(line)
        }

    def create_stats(self) -> None: ...


def _function(place: Any) -> tuple[str, int, str]:
    path, line, name = place
    return str(path), int(line), str(name)


def _figures(figures: Any) -> tuple[int, int, float, float]:
    first_calls, calls, own_s, total_s = figures
    return int(first_calls), int(calls), float(own_s), float(total_s)


def merged(lines: Iterable[bytes]) -> Stats:
    """The sum of the tasks' profiles. Raises ValueError if a line is none."""
    from pstats import Stats

    stats: Any = Stats()
    try:
        for line in lines:
            stats.add(_Loaded(line))
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from error
    result: Stats = stats
    return result
