"""Runs a job's steps in turn, inside its driver. What they hand over never leaves the engine's store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mrctl.job.driver import Work, through_outages
from mrctl.job.events import FAILED, Event, Finished, Note, Progress, TaskEnded
from mrctl.job.output import PART
from mrctl.job.pieces import with_input
from mrctl.job.record import JobFolder, Record
from mrctl.job.steps import PlannedStep
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.compression import codec_of
from mrctl.task.monitor import OWN_GROUP
from mrctl.task.plan import Source
from mrctl_cluster.errors import MrctlError


def work_of(
    steps: Sequence[PlannedStep], make: Callable[[PlannedStep], Work], store_of: Callable[[Record], Store]
) -> Work:
    return make(steps[0]) if len(steps) == 1 else _Chain(steps, make, store_of)


class _Chain:
    def __init__(
        self,
        steps: Sequence[PlannedStep],
        make: Callable[[PlannedStep], Work],
        store_of: Callable[[Record], Store],
    ) -> None:
        self._steps = steps
        self._make = make
        self._store_of = store_of
        self._begun: list[Work] = []

    def run(self, folder: JobFolder) -> Finished:
        store, steps = self._store_of(folder.record), self._steps
        folders = [_StepFolder(folder, number, steps) for number in range(len(steps))]
        for number, step in enumerate(steps):
            folder.emit(Note(f"step {number + 1} of {len(steps)}"))
            if step.reads:
                earlier = {n: folders[n].record for n in step.reads}
                step = through_outages(partial(_after, step, earlier, store), folder)
            self._begun.append(self._make(step))
            try:
                finished = self._begun[-1].run(folders[number])
            except MrctlError as error:
                error.where = ", ".join(filter(None, (f"step {number + 1}", error.where)))
                raise
            later = {read for later_step in steps[number + 1 :] for read in later_step.reads}
            for spent in set(step.reads) - later if number + 1 < len(steps) else ():
                through_outages(partial(store.delete, folders[spent].record.parts_dir), folder)
        return replace(self.so_far(), state=finished.state, result=finished.result, stamp=finished.stamp)

    def so_far(self) -> Finished:
        """The scripts' counters are summed. Our own show each step, and what entered and left the job."""
        groups: dict[str, Counter[str]] = {OWN_GROUP: Counter()}
        outcomes = [work.so_far() for work in self._begun]
        for number, outcome in enumerate(outcomes):
            for group, counters in outcome.counters.items():
                shown = f"{group} step {number + 1}" if group == OWN_GROUP else group
                groups.setdefault(shown, Counter()).update(counters)
            for name, count in outcome.counters.get(OWN_GROUP, {}).items():
                if number == (0 if name.startswith("map input") else len(self._steps) - 1):
                    groups[OWN_GROUP][name] = count
        return Finished(
            FAILED,
            counters={group: dict(counters) for group, counters in groups.items()},
            log_lines=sum(outcome.log_lines for outcome in outcomes),
        )


def _after(step: PlannedStep, earlier: dict[int, Record], store: Store) -> PlannedStep:
    """The step with the results of earlier ones as its input."""
    in_hdfs = not isinstance(store, LocalStore)
    sources = [
        Source(
            uri=f"{'hdfs' if in_hdfs else 'file'}://{entry.path}",
            shown=f"{entry.name} of step {number + 1}",
            path=entry.path,
            size=entry.size,
            codec=codec_of(entry.name),
            in_hdfs=in_hdfs,
            verbatim=step.spec.verbatim,
        )
        for number, record in earlier.items()
        for entry in store.list(record.parts_dir)
        if PART.fullmatch(entry.name)
    ]
    return with_input(step, sources, lambda source: store)


class _StepFolder(JobFolder):
    """The job's record as one step sees it: as that of a job of its own."""

    def __init__(self, job: JobFolder, number: int, steps: Sequence[PlannedStep]) -> None:
        super().__init__(job.path)
        self._number = number
        self._reducing = [bool(step.plan.reducer) for step in steps]
        self._prefix = f"step{number + 1}."
        work_dir = f"{job.record.work_dir}/step{number + 1}"
        record = replace(job.record, name=f"{job.record.name} ({number + 1}/{len(steps)})", work_dir=work_dir)
        is_last = number + 1 == len(steps)
        self._record = record if is_last else replace(record, parts_dir=f"{work_dir}/parts", output=None)

    def emit(self, event: Event) -> None:
        if isinstance(event, TaskEnded):
            event = replace(event, task=self._prefix + event.task)
        elif isinstance(event, Progress):
            reducing, done = sum(self._reducing), sum(self._reducing[: self._number])
            event = Progress(
                round((self._number + event.map) / len(self._reducing), 2),
                round((done + (event.reduce or 0)) / reducing, 2) if reducing else None,
            )
        super().emit(event)

    def save_log(self, task: str, text: str) -> None:
        super().save_log(self._prefix + task, text)
