"""One run of one implementation, and what it took."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from mrctl.compare.portions import Portion
from mrctl.job.engine import Engine
from mrctl.job.events import KILLED, TaskEnded, error_from
from mrctl.job.launch import Silent, launch, wait_or_kill
from mrctl.job.prepare import prepare
from mrctl.job.record import Record
from mrctl.job.results import stream
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore
from mrctl_cluster.errors import MrctlError


@dataclass(frozen=True)
class Timing:
    wall: float  # from the start of its driver to its result, without any upload
    usage: dict[str, float] = field(default_factory=dict)  # seconds, summed over the tasks
    peak: int = 0  # bytes
    reducers: int = 0

    @property
    def cpu(self) -> float:
        return self.usage.get("map_cpu", 0) + self.usage.get("reduce_cpu", 0)


def time_run(spec: JobSpec, portion: Portion, engine: Engine, keep_result_at: str | None) -> Timing:
    """The job is forgotten afterwards, unless it fails: then its logs are of use."""
    record = _start(replace(spec, sample=None, trial=False), portion, engine)
    finished = wait_or_kill(engine, record.id, Silent())
    if finished.state == KILLED:
        raise MrctlError(f"job {record.id} was killed", next_step="compare again")
    if finished.error:
        error = error_from(finished.error)
        error.next_step = error.next_step.replace("logs @", f"logs {record.id}")
        raise error
    tasks = [event for event in engine.follow(record.id) if isinstance(event, TaskEnded) and not event.failed]
    try:
        if keep_result_at:
            result = stream(engine.store, record, finished.result, Silent()) if finished.result else ()
            LocalStore().write(keep_result_at, result)
    finally:
        list(engine.ask("purge", record.id))
    seconds: Counter[str] = Counter()
    peak = 0
    for name, figure in (item for task in tasks for item in task.usage.items()):
        if name.endswith("_peak"):
            peak = max(peak, int(figure))
        else:
            seconds.update({name: figure})
    reducers = {task.task.rpartition(".")[2] for task in tasks if "reduce-" in task.task}
    return Timing(finished.seconds, dict(seconds), peak, len(reducers))


def _start(spec: JobSpec, portion: Portion, engine: Engine) -> Record:
    with Scratch() as scratch:
        if spec.jar is None:
            job = prepare(spec, engine, scratch, stand_ins=portion.files)
            return launch(job, engine, scratch, Silent(), detached=False)
        from mrctl.jar.launch import launch_jar
        from mrctl.jar.prepare import prepare_jar

        spec = replace(spec, inputs=tuple(file.path for file in portion.files))
        return launch_jar(prepare_jar(spec, engine, scratch), engine, scratch, Silent())
