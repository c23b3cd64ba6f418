"""A job is one or more steps, each a `mapper | sort | reducer`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from mrctl.job.spec import JobSpec
from mrctl.task.plan import Command, Plan, Source

if TYPE_CHECKING:
    from mrctl.job.shipment import Shipment


class Step(NamedTuple):
    """The last one makes the job's result. Where that goes is the job's affair, not the step's."""

    spec: JobSpec
    reads: tuple[int, ...] = ()  # earlier steps, whose results it reads in place of its spec's inputs
    starter: str = ""  # for a Python program: what runs in place of its name, in `PROGRAM map STEP`

    def command(self, role: str, shipment: Shipment) -> Command | None:
        """Its mapper, combiner or reducer."""
        from mrctl.job.commands import parse_command  # drivers load this module, and need none of that

        text = getattr(self.spec, role)
        if text is None or not self.starter:
            return None if text is None else parse_command(role, text, shipment)
        program, *words = text.rsplit(" ", 2)
        stages = parse_command(role, " ".join([self.starter, *words]), shipment).stages
        return Command(role, tuple(stage._replace(label=program) for stage in stages))


class PlannedStep(NamedTuple):
    spec: JobSpec
    reads: tuple[int, ...]
    plan: Plan  # with `reads`, its pieces are cut once those steps are done

    def changed(self, **plan_fields: Any) -> PlannedStep:
        return self._replace(plan=self.plan._replace(**plan_fields))


def sources_of(steps: Iterable[PlannedStep]) -> list[Source]:
    """The job's own input. A file that was named twice is there twice."""
    return [piece.source for step in steps for piece in step.plan.pieces if not piece.start]
