"""Lays out a job's tasks by node and time. Positions are percentages of the width."""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_BARS = 1500  # beyond this, neighbours share a bar
_TICKS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200)
_MAX_TICKS = 6


class Task(NamedTuple):
    """One attempt at a task."""

    name: str
    node: str
    started: float
    seconds: float
    state: str
    cpu_s: float = 0  # 0 where it is not known
    peak_bytes: float = 0

    @property
    def ended(self) -> float:
        return self.started + self.seconds

    @property
    def phase(self) -> str:
        return "reduce" if "reduce" in self.name else "map"


class Bar(NamedTuple):
    lane: int
    left: float
    width: float
    first: Task
    tasks: int


class Row(NamedTuple):
    node: str
    tasks: int
    lanes: int
    bars: list[Bar]


class Timeline(NamedTuple):
    rows: list[Row]
    ticks: list[tuple[float, str]]
    lane_px: int
    began: float


def lay_out(tasks: Sequence[Task]) -> Timeline:
    began = min(task.started for task in tasks)
    span = max(max(task.ended for task in tasks) - began, 0.01)
    by_node = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.started):
        by_node[task.node].append(task)
    lanes = {node: _lanes(by_node[node]) for node in sorted(by_node, key=natural_order)}
    lane_count = sum(map(len, lanes.values()))
    shared_s = span * lane_count / MAX_BARS if len(tasks) > MAX_BARS else 0
    rows = []
    for node, its_lanes in lanes.items():
        bars = [
            Bar(
                number,
                100 * (run[0].started - began) / span,
                100 * (run[-1].ended - run[0].started) / span,
                run[0],
                len(run),
            )
            for number, lane in enumerate(its_lanes)
            for run in _runs(lane, shared_s)
        ]
        rows.append(Row(node, len(by_node[node]), len(its_lanes), bars))
    return Timeline(rows, _ticks(span), max(min(400 // lane_count, 20), 4), began)


def natural_order(name: str) -> list[str | int]:
    """worker-2 comes before worker-10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]


def _lanes(tasks: list[Task]) -> list[list[Task]]:
    """As few as it takes for no two tasks to overlap."""
    lanes: list[list[Task]] = []
    free_at: list[tuple[float, int]] = []
    for task in tasks:
        if free_at and free_at[0][0] <= task.started:
            number = heapq.heappop(free_at)[1]
        else:
            number = len(lanes)
            lanes.append([])
        lanes[number].append(task)
        heapq.heappush(free_at, (task.ended, number))
    return lanes


def _runs(lane: list[Task], shared_s: float) -> Iterator[list[Task]]:
    """Only tasks that succeeded share a bar, so that no failure is hidden."""
    run = [lane[0]]
    for task in lane[1:]:
        alike = task.state == run[0].state == "succeeded" and task.phase == run[0].phase
        if alike and task.ended - run[0].started < shared_s:
            run.append(task)
        else:
            yield run
            run = [task]
    yield run


def _ticks(span: float) -> list[tuple[float, str]]:
    hours = 3600 * (span // (3600 * _MAX_TICKS) + 1)
    step = next((step for step in _TICKS_S if span / step <= _MAX_TICKS), hours)
    size, unit = (3600, "h") if step >= 3600 else (60, "min") if step >= 60 else (1, "s")
    marks = [n * step for n in range(_MAX_TICKS + 1) if n * step < span * 0.94]
    return [(100 * mark / span, f"{round(mark / size, 2):g} {unit}") for mark in marks]
