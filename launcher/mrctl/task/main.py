"""One task, as a whole process."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from typing import NoReturn

from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.faults import Failure, TaskError
from mrctl.task.halves import Task
from mrctl.task.monitor import Monitor
from mrctl.task.plan import PLAN_FILE, Plan, Site
from mrctl.task.report import Report, publish
from mrctl.task.shuffle import FrameWriter, RunFolder, read_frames
from mrctl.task.side_results import SideResults
from mrctl_cluster.errors import MrctlError


def main(half: str, bundle_dir: str) -> NoReturn:
    """As Hadoop starts it. A map reads its number from stdin, and the runs travel on stdout and stdin."""
    import pickle

    with open(f"{bundle_dir}/{PLAN_FILE}", "rb") as file:
        plan, site = pickle.load(file)
    number = int(sys.stdin.read() if half == "map" else os.environ["mapreduce_task_partition"])
    run(half, number, plan, site, bundle_dir, os.environ["TMPDIR"])


def run(half: str, number: int, plan: Plan, site: Site, bundle_dir: str, work_dir: str) -> NoReturn:
    """Without Hadoop, all tasks share `work_dir`, and the runs lie there."""
    started = time.time()
    on_hadoop = site.namenode is not None
    store = _open_store(site)
    monitor = Monitor()

    def die(signal_number: int, _: object) -> None:
        monitor.stop_all()
        os._exit(128 + signal_number)

    signal.signal(signal.SIGTERM, die)
    if sys.platform == "linux":
        # Otherwise each 4 KB that a script prints wakes its reader, which takes the core from it.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    sys.setswitchinterval(0.001)  # the thread that feeds a script must not wait long for the one that counts
    monitor.watch(plan.timeout_s, plan.memory_limit)
    scratch_dir = os.path.realpath(tempfile.mkdtemp(prefix="task-", dir=work_dir))
    side_results = SideResults(store, site.side_results_dir)
    failure = None
    try:
        task = Task(plan, site, store, monitor, side_results, bundle_dir, scratch_dir)
        runs = RunFolder(f"{scratch_dir if on_hadoop else work_dir}/runs")
        if half == "map":
            _map(task, plan, site, monitor, number, runs if site.whole or not on_hadoop else None)
        else:
            for run_id, block in read_frames(sys.stdin.buffer) if on_hadoop else ():
                runs.add(number, run_id, block)
            with monitor.timing("reduce"):
                task.reduce(number, runs)
    except Exception as error:
        failure = as_failure(error, scratch_dir)
        if failure.kind == "disk" and site.parts_dir in failure.text:
            failure = failure._replace(
                next_step="free some space there, or choose an --output with more room"
            )
    monitor.stop_all()
    monitor.beat()
    if failure:
        shutil.rmtree(scratch_dir, ignore_errors=True)  # if the disk is full, the report needs the room
    report = Report(
        task=f"{half}-{number}",
        node=os.environ["NM_HOST"] if on_hadoop else "",
        started=started,
        seconds=time.time() - started,
        counters=[(*name, count) for name, count in list(monitor.counters.items())],
        status=monitor.status,
        log=bytes(monitor.log).decode(errors="backslashreplace"),
        log_lines=monitor.log_lines,
        failure=failure,
        usage=monitor.usage,
        side_results=side_results.saved,
    )
    publish(store, f"{site.reports_dir}/{report.task}.{os.urandom(4).hex()}", [report.encode()])
    shutil.rmtree(scratch_dir, ignore_errors=True)
    monitor.retire()
    os._exit(1 if failure else 0)  # no thread that still waits on a pipe may hold it up


def _open_store(site: Site) -> Store:
    if not site.namenode:
        return LocalStore()
    from mrctl.task.hdfs import TaskHdfs

    return TaskHdfs(site.namenode, site.user)


def _map(task: Task, plan: Plan, site: Site, monitor: Monitor, number: int, runs: RunFolder | None) -> None:
    task.check_programs()
    reducers = range(plan.order.reducers)
    if runs:
        with monitor.timing("map"):
            task.map(site.maps[number], runs)
        for reducer in reducers if site.whole else ():
            with monitor.timing("reduce"):
                task.reduce(reducer, runs)
        return
    frames = FrameWriter(sys.stdout.buffer, len(reducers))
    if number == 0:
        frames.mark_ends()
    with monitor.timing("map"):
        task.map(site.maps[number], frames)
        sys.stdout.buffer.flush()


def as_failure(error: Exception, scratch_dir: str) -> Failure:
    if isinstance(error, TaskError):
        return error.failure
    if isinstance(error, MemoryError):
        return Failure("memory", "the machine had no more to give")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Failure("disk", f"{error.filename or os.path.dirname(scratch_dir)}: {error.strerror}")
    if isinstance(error, MrctlError):
        return Failure("system", error.what, next_step=error.next_step)
    expected = isinstance(error, (OSError, EOFError))
    return Failure("system", str(error), stderr="" if expected else traceback.format_exc())
