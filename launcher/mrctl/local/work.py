"""Runs a plan on this machine: one process for each task, as many at once as there are cores."""

from __future__ import annotations

import errno
import getpass
import os
import select
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mrctl.job.diagnosis import ending, explain
from mrctl.job.driver import KilledError, check_not_killed, close_parts, open_parts
from mrctl.job.events import FAILED, Finished
from mrctl.job.record import JobFolder
from mrctl.job.tally import Tally
from mrctl.job.workload import share_out
from mrctl.storage.local import LocalStore
from mrctl.task import main as task_process
from mrctl.task.faults import Failure
from mrctl.task.monitor import OWN_GROUP
from mrctl.task.plan import Plan, Site
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError

_FIGURE = f"reporter:counter:{OWN_GROUP},".encode()
_STATUS = b"reporter:status:"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass
class _Running:
    name: str
    pid: int
    unread: bytes = b""
    last_words: bytes = b""


class LocalWork:
    def __init__(self, plan: Plan, bundle_dir: str, client_pid: int | None) -> None:
        """The job dies with `client_pid`, as a pipeline does with its terminal."""
        self._plan = plan
        self._bundle_dir = bundle_dir
        self._client_pid = client_pid
        self._cores = usable_cores()
        self._tally: Tally | None = None
        self._figures: Counter[str] = Counter()

    def run(self, folder: JobFolder) -> Finished:
        plan, record, disk = self._plan, folder.record, LocalStore()
        maps = share_out(plan.pieces, self._cores, 0)
        site = Site(
            job_id=record.id,
            job_name=record.name,
            user=getpass.getuser(),
            namenode=None,
            maps=maps,
            whole=len(maps) == 1 and plan.order.reducers < 2,
            parts_dir=record.parts_dir,
            reports_dir=f"{record.work_dir}/reports",
            side_results_dir=f"{record.work_dir}/oob",
            sort_threads=max(self._cores // len(maps), 1),
        )
        disk.mkdir(site.reports_dir)
        open_parts(disk, record)
        tally = self._tally = Tally(plan, site, disk, folder)
        self._run_all("map", range(len(maps)), site, folder, tally)
        self._run_all("reduce", range(0 if site.whole else plan.order.reducers), site, folder, tally)
        assert tally.complete
        return close_parts(disk, folder, tally.so_far(), plan.parts)

    def so_far(self) -> Finished:
        return self._tally.so_far() if self._tally else Finished(FAILED)

    def _run_all(
        self, half: str, numbers: Iterable[int], site: Site, folder: JobFolder, tally: Tally
    ) -> None:
        waiting = list(numbers)[::-1]
        running: dict[int, _Running] = {}
        shown = time.monotonic()
        try:
            while waiting or running:
                while waiting and len(running) < self._cores:
                    self._start(half, waiting.pop(), site, folder.record.work_dir, running)
                for stderr in select.select(list(running), [], [], 0.05)[0]:
                    if not self._listen(stderr, running[stderr], tally):
                        os.close(stderr)
                        self._judge(running.pop(stderr), tally)
                if tally.complete or time.monotonic() - shown > 0.25:
                    shown = time.monotonic()
                    tally.show(self._figures)
                check_not_killed(folder)
                if self._client_pid and os.getppid() != self._client_pid:
                    raise KilledError
        finally:
            for task in running.values():
                os.kill(task.pid, signal.SIGTERM)
            for stderr, task in running.items():
                os.close(stderr)
                os.waitpid(task.pid, 0)

    def _start(self, half: str, number: int, site: Site, work_dir: str, running: dict[int, _Running]) -> None:
        """By fork, which spares each task the start of Python. The driver has no threads."""
        outlet, inlet = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                os.dup2(inlet, 2)
                for descriptor in (outlet, inlet, *running):
                    os.close(descriptor)
                task_process.run(half, number, self._plan, site, self._bundle_dir, work_dir)
            except BaseException:
                os.write(2, traceback.format_exc().encode(errors="replace"))
            finally:
                os._exit(1)
        os.close(inlet)
        running[outlet] = _Running(f"{half}-{number}", pid)

    def _listen(self, stderr: int, task: _Running, tally: Tally) -> bool:
        """Plays Hadoop's part on a task's stderr. False at its end."""
        data = os.read(stderr, MB)
        *lines, task.unread = (task.unread + data).split(b"\n")
        for line in lines:
            if line.startswith(_FIGURE):
                name, _, amount = line[len(_FIGURE) :].decode().partition(",")
                self._figures[name] += int(amount)
            elif line.startswith(_STATUS):
                tally.show_status(line[len(_STATUS) :].decode(errors="replace"))
            else:
                task.last_words = (task.last_words + line + b"\n")[-2000:]
        return bool(data)

    def _judge(self, task: _Running, tally: Tally) -> None:
        status = os.waitstatus_to_exitcode(os.waitpid(task.pid, 0)[1])
        tally.collect()
        if not status:
            return
        if not tally.last_fault and os.strerror(errno.ENOSPC).encode() in task.last_words:
            raise explain(Failure("disk", os.path.dirname(self._bundle_dir)))  # too full even for its report
        raise tally.last_fault or MrctlError(
            f"task {task.name} {ending(status)}",
            detail=task.last_words.decode(errors="backslashreplace"),
            next_step="check that this machine has memory to spare, then run the job again",
        )
