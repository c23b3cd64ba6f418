"""From a prepared jar job to a running driver."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from mrctl.hadoop.engine import HadoopEngine
from mrctl.jar.prepare import PreparedJar
from mrctl.jar.staging import NamedStaging
from mrctl.jar.work import JarWork
from mrctl.job.engine import Engine, Watcher
from mrctl.job.launch import new_record, starting
from mrctl.job.record import Record
from mrctl.job.scratch import Scratch
from mrctl.streaming.patterns import as_one_path, is_plain
from mrctl.streaming.tuning import small_bytes_of
from mrctl.units import show_size


def launch_jar(job: PreparedJar, engine: Engine, scratch: Scratch, watcher: Watcher) -> Record:
    assert isinstance(engine, HadoopEngine)  # no other has prepared it
    name, in_hdfs = job.spec.name or job.program.main_class, bool(job.place and job.place.in_hdfs)
    record = new_record(job.spec, name, engine, scratch, job.output, in_hdfs=in_hdfs)
    if record.output and is_plain(record.parts_dir):
        # The driver writes there, and no rename leads from one encryption zone to another.
        record = replace(record, work_dir=f"{record.parts_dir}-work")
        engine.store.mkdir(record.work_dir)  # only trying tells whether one may write there
        engine.store.delete(record.work_dir)
    local = {place: each.local for place, each in job.inputs.items()}
    staging = NamedStaging(local, engine.store, engine.access.inputs_dir)
    missing = staging.survey(partial(watcher.add_bytes, "read", total=staging.total_bytes))
    if staging.total_bytes and not missing:
        watcher.say(f"the input ({show_size(staging.total_bytes)}) is on the cluster already")
    staging.upload(partial(watcher.add_bytes, "upload", total=missing))
    patterns = {place: each.patterns + staging.patterns(place) for place, each in job.inputs.items()}
    size = small_bytes_of((source.codec, source.size) for source in job.sources)
    work = JarWork(
        job.program,
        job.arguments,
        {place: as_one_path(found) if found else "" for place, found in patterns.items()},
        job.settings,
        job.items,
        small=bool(job.inputs) and size is not None,
    )
    record = replace(record, staged=staging.paths())
    with starting(engine, record.id, watcher):
        engine.start_work(record, work, scratch)
    return record
