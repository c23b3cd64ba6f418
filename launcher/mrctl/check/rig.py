"""Runs a job, or one of its scripts, through the task runtime inside this process. No job is recorded."""

from __future__ import annotations

import getpass
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate

from mrctl.check.case import Case, by_call, by_file
from mrctl.job.diagnosis import explain
from mrctl.job.order import order_of, sort_args
from mrctl.job.output import PART
from mrctl.job.sample import local_copy
from mrctl.job.spec import JobSpec
from mrctl.job.steps import PlannedStep
from mrctl.storage.local import LocalStore
from mrctl.task.faults import Failure, TaskError
from mrctl.task.halves import Task
from mrctl.task.main import as_failure
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Command, Order, Piece, Plan, Program, Site, Source, Stage
from mrctl.task.shuffle import RunFolder, RunId
from mrctl.task.side_results import SideResults
from mrctl_cluster.errors import UsageError

COMBINE = "MRCTL_COMBINE"  # tells a Python program, whose mapper calls the combiner, how to do so
_CAT = Command("reducer", (Stage("cat", (Program(("cat",)),)),))


@dataclass(frozen=True)
class Packed:
    """A step that is ready to run."""

    step: PlannedStep
    bundle_dir: str
    files: dict[int, Source]  # those of the sample that it reads, as it reads them


@dataclass(frozen=True)
class Setup:
    """One of the ways to run a job that must all give the same result."""

    cut: bool = False
    combine: int = 1  # times; 0 gives a Python program's combiner, which must run, one pair at a time
    reducers: int = 1  # for each step that did not ask for a single one
    keys: tuple[str, int] | None = None  # another separator and number of key fields
    steps: Sequence[Packed] | None = None  # in place of the job's own
    reduce: bool = True  # without, the result is what the reducers would read


@dataclass
class Outcome:
    parts: list[bytes] = field(default_factory=list)
    failure: Failure | None = None
    usage: dict[str, float] = field(default_factory=dict)

    @property
    def lines(self) -> list[bytes]:
        return [line for part in self.parts if part for line in part.removesuffix(b"\n").split(b"\n")]


class Rig:
    """Safe to use from several threads at once."""

    def __init__(self, steps: Sequence[Packed], folder: str) -> None:
        self.steps = steps
        self._folder = folder
        self._monitors: set[Monitor] = set()
        self._closed = False

    def close(self) -> None:
        """Stop the scripts that run, and start no more."""
        self._closed = True
        for monitor in list(self._monitors):
            monitor.stop_all()

    def run(self, case: Case, setup: Setup) -> Outcome:
        return self._run(case, setup, setup.steps or self.steps)[-1]

    def inside(self, case: Case, setup: Setup, number: int) -> tuple[list[bytes], list[bytes]]:
        """The lines that a step's mapper gets from earlier steps, and those that its reducer gets.

        The mappers' side results are kept for `reduce`.
        """
        outcomes = self._run(case, setup, self.steps[: number + 1], tapped=True)
        if outcomes[-1].failure:
            return [], []
        read = [line for earlier in self.steps[number].step.reads for line in outcomes[earlier].lines]
        return read, outcomes[-1].lines

    def map(self, number: int, source: Source, text: Iterable[bytes]) -> Outcome:
        """One call of a step's mapper, without any combiner. What it prints is dropped."""
        packed = self.steps[number]
        with self._room() as room:
            piece = Piece(0, local_copy(source, text, f"{room}/input"))
            env = {**packed.step.plan.env, COMBINE: "0"}
            plan = packed.step.plan._replace(pieces=(piece,), order=Order(0), compress="", env=env)
            with self._task(plan, packed.bundle_dir, room) as (task, outcome):
                task.map(range(1), RunFolder(room))
        return outcome

    def reduce(self, number: int, text: Iterable[bytes], *, keep: bool = True) -> Outcome:
        """One call of a step's reducer, on lines as they are given."""
        packed = self.steps[number]
        plan = packed.step.plan._replace(order=Order(1), compress="")
        with self._room() as room:
            runs = RunFolder(f"{room}/runs")
            for block in text:
                runs.add(0, RunId(0, 0, False), block)
            with self._task(plan, packed.bundle_dir, room, self._kept(number)) as (task, outcome):
                task.reduce(0, runs)
            outcome.parts = _parts(room) if keep else []
        return outcome

    def _run(
        self, case: Case, setup: Setup, steps: Sequence[Packed], *, tapped: bool = False
    ) -> list[Outcome]:
        """Each step's outcome, up to the first that fails."""
        outcomes: list[Outcome] = []
        for number, packed in enumerate(steps):
            tap = tapped and number + 1 == len(steps)
            with self._room() as room:
                spans = (
                    _earlier_parts(packed.step, outcomes, room)
                    if packed.step.reads
                    else _spans(case, packed.files, setup.cut, room)
                )
                plan = _varied(packed.step, setup)._replace(
                    pieces=tuple(Piece(n, *span) for n, span in enumerate(spans))
                )
                plan = plan._replace(reducer=_CAT) if tap or not setup.reduce else plan
                kept = self._kept(number) if tap else None
                with self._task(plan, packed.bundle_dir, room, kept) as (task, outcome):
                    runs = RunFolder(f"{room}/runs")
                    task.check_programs()
                    task.map(range(len(plan.pieces)), runs)
                    for reducer in range(plan.order.reducers):
                        task.reduce(reducer, runs)
                    outcome.parts = _parts(room)
            outcomes.append(outcome)
            if outcome.failure:
                break
        return outcomes

    def _kept(self, number: int) -> str:
        return f"{self._folder}/side-results-{number}"

    @contextmanager
    def _room(self) -> Iterator[str]:
        if self._closed:
            raise KeyboardInterrupt
        with tempfile.TemporaryDirectory(dir=self._folder) as room:
            LocalStore().mkdir(f"{room}/parts")
            yield room

    @contextmanager
    def _task(
        self, plan: Plan, bundle_dir: str, room: str, side_results_dir: str | None = None
    ) -> Iterator[tuple[Task, Outcome]]:
        """A script's failure ends up in the outcome. A fault of this machine is raised."""
        disk, monitor, outcome = LocalStore(), Monitor(), Outcome()
        site = Site(
            job_id="0",
            job_name="check",
            user=getpass.getuser(),
            namenode=None,
            maps=(range(len(plan.pieces)),),
            whole=True,
            parts_dir=f"{room}/parts",
            reports_dir=room,
            side_results_dir=side_results_dir or f"{room}/side-results",
        )
        outcome.usage, monitor.look_s = monitor.usage, 0.004
        self._monitors.add(monitor)
        monitor.watch(plan.timeout_s, plan.memory_limit, report=False)
        try:
            yield (
                Task(plan, site, disk, monitor, SideResults(disk, site.side_results_dir), bundle_dir, room),
                outcome,
            )
        except (TaskError, OSError) as error:
            outcome.failure = as_failure(error, room)
            if outcome.failure.may_pass_elsewhere or outcome.failure.kind == "input":
                raise explain(outcome.failure) from error
        finally:
            monitor.retire()
            self._monitors.discard(monitor)


def may_have_several_reducers(spec: JobSpec) -> bool:
    if spec.reducer is None or spec.reducers == 1:
        return False
    with suppress(UsageError):  # as with --sort -u
        sort_args(replace(spec, reducers=2))
        return True
    return False


def _varied(step: PlannedStep, setup: Setup) -> Plan:
    spec, _, plan = step
    order = plan.order._replace(reducers=min(plan.order.reducers, 1))
    if setup.reducers > 1 and may_have_several_reducers(spec):
        separator, key_fields = setup.keys or (spec.separator, spec.key_fields)
        spec = replace(spec, reducers=setup.reducers, separator=separator, key_fields=key_fields)
        order = order_of(spec, sort_args(spec), 0)
    combiner = plan.combiner if setup.combine else None
    if combiner and setup.combine == 2:
        sort = Stage("sort", (Program(("env",)), "LC_ALL=C", "sort", *order.sort_args))
        combiner = combiner._replace(stages=(*combiner.stages, sort, *combiner.stages))
    env = {**plan.env, COMBINE: "1" if setup.combine else "each"} if COMBINE in plan.env else plan.env
    return plan._replace(order=order, combiner=combiner, env=env, compress="")


_Span = tuple[Source, int, int | None]


def _spans(case: Case, files: dict[int, Source], cut: bool, room: str) -> Iterator[_Span]:
    """Real pieces of real files, so that headers and offsets are as in a job."""
    for items in by_file(case):
        if (number := items[0].file) in files:
            source = local_copy(
                files[number], [b"".join(item.data for item in items)], f"{room}/input-{number}"
            )
            calls = list(by_call(items))[:-1] if cut else []
            ends = list(accumulate(sum(len(item.data) for item in call) for call in calls))
            yield from ((source, *span) for span in zip([0, *ends], [*ends, None], strict=True))


def _earlier_parts(step: PlannedStep, outcomes: Sequence[Outcome], room: str) -> Iterator[_Span]:
    for earlier in step.reads:
        for number, part in enumerate(outcomes[earlier].parts):
            path = f"{room}/step{earlier + 1}/parts/part-{number:05d}"
            yield local_copy(handed_over(step, path), [part], path), 0, None


def handed_over(step: PlannedStep, path: str) -> Source:
    return Source(f"file://{path}", "the result of an earlier step", path, 0, verbatim=step.spec.verbatim)


def _parts(room: str) -> list[bytes]:
    disk = LocalStore()
    return [
        b"".join(disk.read(entry.path)) for entry in disk.list(f"{room}/parts") if PART.fullmatch(entry.name)
    ]
