"""The one path from a prepared job to a running one, and on to its end."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from mrctl.job.engine import Engine, Watcher
from mrctl.job.events import SUCCEEDED, Finished, Note, Progress, Status, error_from
from mrctl.job.output import Output
from mrctl.job.prepare import Prepared
from mrctl.job.record import Record
from mrctl.job.sample import trial_sample
from mrctl.job.scratch import Scratch
from mrctl.job.steps import sources_of
from mrctl.job.workload import unpacked_bytes
from mrctl.task.plan import Piece
from mrctl.units import GB, MB
from mrctl_cluster.errors import MrctlError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

# A job this large is first tried on a sample, so that a mistake costs seconds.
_TRIAL_UPLOAD_BYTES = 64 * MB
_TRIAL_INPUT_BYTES = 1 * GB


class JobInterrupted(KeyboardInterrupt):
    """The user stopped the command. The message says what became of the job."""


class Silent:
    def say(self, text: str) -> None: ...

    def add_bytes(self, label: str, count: int, total: int | None) -> None: ...

    def show_progress(self, mapped: float, reduced: float | None, status: str) -> None: ...


def _new_job_id() -> str:
    return os.urandom(4).hex()


def new_record(
    spec: DataclassInstance,
    name: str,
    engine: Engine,
    scratch: Scratch,
    output: Output | None,
    *,
    in_hdfs: bool,
    kind: str = "run",
) -> Record:
    """`in_hdfs` tells where the output is. One outside the engine's store is the client's to deliver."""
    job_id = _new_job_id()
    work_dir, result_dir = engine.folders(job_id, scratch)
    own_output = output if in_hdfs == bool(engine.cluster) else None
    return Record(
        id=job_id,
        name=name,
        kind=kind,
        created=time.time(),
        client=os.uname().nodename,
        spec=asdict(spec),
        work_dir=work_dir,
        parts_dir=own_output.draft(job_id) if own_output else result_dir,
        output=own_output,
        deliver_to=None if own_output else output,
    )


def launch(job: Prepared, engine: Engine, scratch: Scratch, watcher: Watcher, *, detached: bool) -> Record:
    def before_upload(size: int) -> None:
        is_large = size >= _TRIAL_UPLOAD_BYTES or unpacked_bytes(job.sources) >= _TRIAL_INPUT_BYTES
        if job.spec.trial and is_large:
            if job.output and job.output_in_hdfs:  # only trying tells whether one may write there
                engine.store.mkdir(probe := job.output.draft(_new_job_id()))
                engine.store.delete(probe)
            _try_on_sample(job, engine, scratch, watcher)

    return _start(_staged(job, engine, watcher, before_upload), "run", engine, scratch, watcher, detached)


def wait(engine: Engine, job_id: str, watcher: Watcher) -> Finished:
    status = ""
    for event in engine.follow(job_id):
        if isinstance(event, Finished):
            return event
        if isinstance(event, Note):
            watcher.say(event.text)
        elif isinstance(event, Status):
            status = event.text
        elif isinstance(event, Progress):
            watcher.show_progress(event.map, event.reduce, status)
    raise MrctlError(f"the events of job {job_id} ended early", next_step=f"run `mrctl jobs wait {job_id}`")


def wait_or_kill(engine: Engine, job_id: str, watcher: Watcher) -> Finished:
    """Ctrl-C kills the job."""
    try:
        return wait(engine, job_id, watcher)
    except KeyboardInterrupt:
        raise stop(engine, job_id, watcher) from None


def kill(engine: Engine, job_id: str) -> str:
    """Returns the job's state, once it has ended."""
    list(engine.ask("kill", job_id))
    return wait(engine, job_id, Silent()).state


def stop(engine: Engine, job_id: str, watcher: Watcher) -> JobInterrupted:
    watcher.say(f"killing job {job_id}")
    try:
        state = kill(engine, job_id)
    except (KeyboardInterrupt, MrctlError):
        return JobInterrupted(f"job {job_id} may still be running: mrctl jobs kill {job_id}")
    return JobInterrupted(f"job {job_id} {'had already succeeded' if state == SUCCEEDED else 'was killed'}")


@contextmanager
def starting(engine: Engine, job_id: str, watcher: Watcher) -> Iterator[None]:
    """Ctrl-C kills the job, if it has got as far as having a driver."""
    try:
        yield
    except KeyboardInterrupt:
        if engine.jobs(job_id):
            raise stop(engine, job_id, watcher) from None
        raise


def _staged(
    job: Prepared, engine: Engine, watcher: Watcher, before_upload: Callable[[int], None]
) -> Prepared:
    moved = engine.stage(sources_of(job.steps), watcher, before_upload)
    steps = []
    for step in job.steps:
        pieces = (piece._replace(source=moved.get(piece.source, piece.source)) for piece in step.plan.pieces)
        steps.append(step.changed(pieces=tuple(pieces)))
    return replace(job, steps=tuple(steps))


def _start(
    job: Prepared, kind: str, engine: Engine, scratch: Scratch, watcher: Watcher, detached: bool
) -> Record:
    name = job.spec.name or job.spec.program or job.steps[0].plan.mapper.stages[0].label
    record = new_record(job.spec, name, engine, scratch, job.output, in_hdfs=job.output_in_hdfs, kind=kind)
    with starting(engine, record.id, watcher):
        engine.start(record, job.steps, scratch, detached=detached)
    return record


def _try_on_sample(job: Prepared, engine: Engine, scratch: Scratch, watcher: Watcher) -> None:
    watcher.say("trying the job on a small sample first")
    with Scratch() as room:
        os.symlink(scratch.bundle_dir, room.bundle_dir)
        steps = []
        for step in job.steps:
            samples = trial_sample(
                sources_of([step]), job.inputs.store_of, room.path, no_split=step.spec.no_split
            )
            pieces = tuple(Piece(*numbered) for numbered in enumerate(samples))
            order = step.plan.order._replace(reducers=min(step.plan.order.reducers, 1))
            steps.append(step.changed(pieces=pieces, order=order, spread=False))
        trial = replace(job, steps=tuple(steps), place=None, output=None)
        trial = _staged(trial, engine, Silent(), lambda size: None)
        record = _start(trial, "trial", engine, room, watcher, False)
        finished = wait_or_kill(engine, record.id, watcher)
    if finished.state == SUCCEEDED:
        engine.store.delete(record.parts_dir)
        return
    if not finished.error:
        raise MrctlError("the trial on a sample was killed", next_step="run the job again")
    error = error_from(finished.error)
    # A sound script may refuse a part of its data: a reducer that needs all keys, a mapper a whole file.
    script = finished.error.get("script")
    if script and (script != "mapper" or job.steps[0].spec.no_split or len(job.steps) > 1):
        watcher.say(f"on the sample, {error.what}; going on, since it may need all of the input")
        return
    if script:
        error.next_step += "; if only the sample is to blame, add --no-trial"
    error.where = f"{error.where} (in a trial on a sample)".lstrip()
    raise error
