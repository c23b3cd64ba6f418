"""A job is one or more steps, each a `mapper | sort | reducer`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from mrctl.job.spec import JobSpec
from mrctl.task.plan import Plan, Source


class Step(NamedTuple):
    """The last one makes the job's result. Where that goes is the job's affair, not the step's."""

    spec: JobSpec
    reads: tuple[int, ...] = ()  # earlier steps, whose results it reads in place of its spec's inputs


class PlannedStep(NamedTuple):
    spec: JobSpec
    reads: tuple[int, ...]
    plan: Plan  # with `reads`, its pieces are cut once those steps are done


def sources_of(steps: Iterable[PlannedStep]) -> list[Source]:
    """The job's own input. A file that was named twice is there twice."""
    return [piece.source for step in steps for piece in step.plan.pieces if not piece.start]
