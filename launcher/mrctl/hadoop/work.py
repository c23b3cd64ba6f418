"""Runs a plan as one Hadoop Streaming job, whose mapper and reducer are the task runtime.

Hadoop schedules and retries the tasks, and carries their sorted runs. Its input is only a list of task
numbers: the tasks read and write HDFS themselves, so no record of the user's passes through a JVM alone.
"""

from __future__ import annotations

import io
import pickle
import re
import tarfile

from mrctl.hadoop.access import Access
from mrctl.hadoop.capacity import Sizing, size_job
from mrctl.hadoop.follow import follow
from mrctl.hadoop.runtime import own_archive
from mrctl.hadoop.submit import QUICK_JVM, SHORT_WAITS, Submitter, as_setting
from mrctl.hadoop.trouble import OVER_MEMORY, explain_hadoop
from mrctl.hadoop.yarn import Application, Yarn
from mrctl.job.driver import close_parts, open_parts, patient_once_begun
from mrctl.job.events import FAILED, Finished, Note
from mrctl.job.record import JobFolder, Record
from mrctl.job.steps import PlannedStep
from mrctl.job.tally import Tally
from mrctl.storage.store import Store
from mrctl.task.monitor import OWN_GROUP, STATUS_COUNT
from mrctl.task.plan import PLAN_FILE, Site
from mrctl.task.shuffle import PARTITION_BYTES
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError

BUNDLE = "bundle.tar"  # in the job's folder
UNPACKED = "shipped"  # there too, while Hadoop's client needs the bundle's files
_LIB = "org.apache.hadoop.mapred.lib"
_TASK = "python3 -I -S -X utf8 job/runtime.zip task {} job"
_PLUMBING = {
    "stream.map.input.ignoreKey": "true",
    "mapreduce.input.lineinputformat.linespermap": "1",
    "stream.jobconf.truncate.limit": "2000",
    # A script need not be safe to run twice at once.
    "mapreduce.map.speculative": "false",
    "mapreduce.reduce.speculative": "false",
    # An attempt of the master that is lost takes a lone task with it, so it gets as many as a task would.
    "mapreduce.am.max-attempts": "4",
    "mapreduce.client.submit.file.replication": "2",
}
_BLOCK_SHUFFLE = {
    "stream.map.output": "rawbytes",
    "stream.reduce.input": "rawbytes",
    "mapreduce.partition.binarypartitioner.left.offset": "0",
    "mapreduce.partition.binarypartitioner.right.offset": str(PARTITION_BYTES - 1),
    "mapreduce.task.io.sort.mb": "64",
    "mapreduce.task.io.sort.factor": "50",
    "io.file.buffer.size": "131072",
}


class ClusterWork:
    def __init__(self, step: PlannedStep) -> None:
        self.plan = step.plan
        self.settings = step.spec.settings  # the user's
        self.queue = step.spec.queue
        self._tally: Tally | None = None

    def run(self, folder: JobFolder) -> Finished:
        record = folder.record
        access = Access(**record.access)
        hdfs, yarn = access.hdfs(), Yarn(access)
        nodes = patient_once_begun(yarn.nodes, folder)
        sizing = size_job(self.plan, nodes)
        site = Site(
            job_id=record.id,
            job_name=record.name,
            user=access.user,
            namenode=access.namenode_http,
            maps=sizing.maps,
            whole=sizing.whole,
            parts_dir=record.parts_dir,
            reports_dir=f"{record.work_dir}/reports",
            side_results_dir=f"{record.work_dir}/oob",
        )
        # YARN would stop such a script too, but later, and a master that dies with it may never say why.
        limited = self.plan._replace(memory_limit=self.plan.memory_limit or sizing.task_mb * MB)
        _complete_bundle(f"{folder.path}/{BUNDLE}", pickle.dumps((limited, site)))
        patient_once_begun(lambda: _lay_out(hdfs, record, site), folder)
        submitter = Submitter(access, folder)
        tally = self._tally = Tally(self.plan, site, hdfs, folder)

        def attempt(sizing: Sizing) -> Application:
            application = submitter.submit(
                yarn, self._settings(folder, sizing, submitter), self._args(folder, sizing)
            )
            tally.show({})
            return follow(yarn, application, folder, _Observer(yarn, tally, folder))

        application = attempt(sizing)
        if sizing.uber and not tally.complete and (tally.last_fault or application.state == "FINISHED"):
            cause = tally.last_fault.what if tally.last_fault else "the task was stopped from outside"
            folder.emit(Note(f"{cause}; trying again"))
            application = attempt(size_job(self.plan, nodes, may_uber=False))
        if not tally.complete:
            raise tally.last_fault or _hadoop_failure(yarn, application)
        tally.show({})
        return close_parts(hdfs, folder, tally.so_far(), self.plan.parts)

    def so_far(self) -> Finished:
        return self._tally.so_far() if self._tally else Finished(FAILED)

    def _settings(self, folder: JobFolder, sizing: Sizing, submitter: Submitter) -> dict[str, str]:
        master_heap_mb = 256 if sizing.uber else sizing.master_mb * 5 // 8
        task_jvm = submitter.container_jvm(f"-Xmx200m {QUICK_JVM}")
        return {
            **SHORT_WAITS,
            **_PLUMBING,
            **(_BLOCK_SHUFFLE if self._reducers(sizing) else {}),
            "yarn.app.mapreduce.am.resource.mb": str(sizing.master_mb),
            "yarn.app.mapreduce.am.command-opts": submitter.container_jvm(
                f"-Xmx{master_heap_mb}m {QUICK_JVM}"
            ),
            "mapreduce.map.memory.mb": str(sizing.task_mb),
            "mapreduce.reduce.memory.mb": str(sizing.task_mb),
            "mapreduce.map.java.opts": task_jvm,
            "mapreduce.reduce.java.opts": task_jvm,
            "mapreduce.job.reduce.slowstart.completedmaps": "0" if sizing.all_at_once else "0.8",
            "mapreduce.job.ubertask.enable": str(sizing.uber).lower(),
            "mapreduce.job.name": as_setting(folder.record.name),
            **({"mapreduce.job.queuename": as_setting(self.queue)} if self.queue else {}),
            **self.settings,
        }

    def _args(self, folder: JobFolder, sizing: Sizing) -> list[str]:
        work_dir, reducers = folder.record.work_dir, self._reducers(sizing)
        options = {
            "-archives": f"{BUNDLE}#job",
            "-input": f"{work_dir}/tasks",
            "-inputformat": f"{_LIB}.NLineInputFormat",
            "-output": f"{work_dir}/unused",
            "-outputformat": f"{_LIB}.NullOutputFormat",
            "-mapper": _TASK.format("map"),
            "-numReduceTasks": str(reducers),
        }
        if reducers:
            options.update({"-reducer": _TASK.format("reduce"), "-partitioner": f"{_LIB}.BinaryPartitioner"})
        return [word for option in options.items() for word in option]

    def _reducers(self, sizing: Sizing) -> int:
        return 0 if sizing.whole else self.plan.order.reducers


class _Observer:
    def __init__(self, yarn: Yarn, tally: Tally, folder: JobFolder) -> None:
        self._yarn = yarn
        self._tally = tally
        self._folder = folder
        self._statuses = self._failures = 0

    def is_done(self) -> bool:
        self._tally.collect()
        return self._tally.complete

    def look(self, application: Application) -> None:
        counters = self._yarn.counters(application)
        figures = counters.get(OWN_GROUP, {})
        if figures:
            self._tally.show(figures)
        if figures.get(STATUS_COUNT, 0) > self._statuses and (status := self._yarn.status(application)):
            self._statuses = figures[STATUS_COUNT]
            self._tally.show_status(status)
        job = counters.get("org.apache.hadoop.mapreduce.JobCounter", {})
        failures = job.get("NUM_FAILED_MAPS", 0) + job.get("NUM_FAILED_REDUCES", 0)
        if failures > self._failures:
            self._failures = failures
            self._tally.collect()  # a task reports before it fails, and its script may be to blame
            for attempt in self._yarn.failed_attempts(application):
                if re.search(OVER_MEMORY, attempt.get("diagnostics", "")):  # it would only happen again
                    raise explain_hadoop(attempt["diagnostics"], "", where=_node_of(attempt))
            cause = f" ({self._tally.last_fault.what})" if self._tally.last_fault else ""
            self._folder.emit(
                Note(f"a task failed through no fault of its script{cause}; Hadoop tries it again")
            )


def _lay_out(hdfs: Store, record: Record, site: Site) -> None:
    hdfs.mkdir(site.reports_dir)
    hdfs.write(f"{record.work_dir}/tasks", [b"".join(b"%d\n" % n for n in range(len(site.maps)))])
    open_parts(hdfs, record)


def _hadoop_failure(yarn: Yarn, application: Application) -> MrctlError:
    attempt = next(yarn.failed_attempts(application), {})
    said = f"{attempt.get('diagnostics', '')}\n{application.diagnostics}"
    return explain_hadoop(said, f"Hadoop gave up on {application.id}", where=_node_of(attempt))


def _node_of(attempt: dict[str, str]) -> str:
    return f"on {attempt['nodeHttpAddress'].rpartition(':')[0]}" if attempt.get("nodeHttpAddress") else ""


def _complete_bundle(path: str, plan: bytes) -> None:
    """One archive carries everything, since each file that YARN fetches costs a wait of its own."""
    with tarfile.open(path, "a") as bundle:
        if "runtime.zip" not in bundle.getnames():  # a later step adds only its plan, and the last one counts
            bundle.add(own_archive(), "runtime.zip")
        member = tarfile.TarInfo(PLAN_FILE)
        member.size, member.mode = len(plan), 0o600
        bundle.addfile(member, io.BytesIO(plan))
