"""One task, as a process: `map|reduce BUNDLE [RUNS NUMBER]`.

It finds or leaves its runs in the folder RUNS. Without that folder it is Hadoop's: the runs travel on stdout
and stdin, a map reads its number from stdin, and a reducer from a variable.
"""

from __future__ import annotations

import errno
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
import traceback
from typing import NoReturn

from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.faults import Failure, TaskError
from mrctl.task.halves import Task
from mrctl.task.monitor import Monitor
from mrctl.task.plan import PLAN_FILE, Plan, Site
from mrctl.task.report import Report, publish
from mrctl.task.shuffle import FrameWriter, RunFolder, RunId, read_frames
from mrctl_cluster.errors import MrctlError


def main(half: str, bundle_dir: str, runs_dir: str = "", task_number: str = "") -> NoReturn:
    started = time.time()
    with open(f"{bundle_dir}/{PLAN_FILE}", "rb") as file:
        plan, site = pickle.load(file)
    from_hadoop = half == "reduce" and not runs_dir
    number = int(task_number or (os.environ["mapreduce_task_partition"] if from_hadoop else sys.stdin.read()))
    store = _open_store(site)
    monitor = Monitor()

    def die(signal_number: int, _: object) -> None:
        monitor.stop_all()
        os._exit(128 + signal_number)

    signal.signal(signal.SIGTERM, die)
    sys.setswitchinterval(0.001)  # the thread that feeds a script must not wait long for the one that counts
    monitor.watch(plan.timeout_s, plan.memory_limit)
    scratch_dir = os.path.realpath(tempfile.mkdtemp(prefix="task-", dir=os.environ["TMPDIR"]))
    failure = None
    try:
        task = Task(plan, site, store, monitor, bundle_dir, scratch_dir)
        runs = RunFolder(runs_dir or f"{scratch_dir}/runs")
        if half == "map":
            _map(task, plan, site, number, runs if runs_dir or site.whole else None)
        else:
            for run, block in read_frames(sys.stdin.buffer) if from_hadoop else ():
                runs.add(number, run, block)
            task.reduce(number, runs)
    except Exception as error:
        failure = _as_failure(error, scratch_dir)
    monitor.stop_all()
    monitor.beat()
    if failure:
        shutil.rmtree(scratch_dir, ignore_errors=True)  # if the disk is full, the report needs the room
    report = Report(
        task=f"{half}-{number}",
        node=os.environ.get("NM_HOST", ""),
        started=started,
        seconds=time.time() - started,
        counters=[(*name, count) for name, count in list(monitor.counters.items())],
        status=monitor.status,
        log=bytes(monitor.log).decode(errors="backslashreplace"),
        log_lines=monitor.log_lines,
        failure=failure,
    )
    publish(store, f"{site.reports_dir}/{report.task}.{os.urandom(4).hex()}", [report.encode()])
    shutil.rmtree(scratch_dir, ignore_errors=True)
    os._exit(1 if failure else 0)  # no thread that still waits on a pipe may hold it up


def _open_store(site: Site) -> Store:
    if not site.namenode:
        return LocalStore()
    from mrctl.storage.webhdfs import WebHdfs

    return WebHdfs(site.namenode, site.user)


def _map(task: Task, plan: Plan, site: Site, number: int, runs: RunFolder | None) -> None:
    task.check_programs()
    reducers = range(plan.order.reducers)
    if runs:
        task.map(site.maps[number], runs)
        for reducer in reducers if site.whole else ():
            task.reduce(reducer, runs)
        return
    frames = FrameWriter(sys.stdout.buffer, len(reducers))
    for reducer in reducers if number == 0 else ():
        frames.add(reducer, RunId(0, 0, False), b"")  # Hadoop does not listen to a reducer that gets nothing
    task.map(site.maps[number], frames)
    sys.stdout.buffer.flush()


def _as_failure(error: Exception, scratch_dir: str) -> Failure:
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
