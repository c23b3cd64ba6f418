"""Shows how a job stands whose tasks report to Hadoop alone."""

from __future__ import annotations

import re
from collections.abc import Callable

from mrctl.hadoop.yarn import Application, Yarn
from mrctl.job.events import Note, Progress, Status
from mrctl.job.record import JobFolder

_LISTED_TASKS = 500  # the master can only list all of them
# A task's status is Hadoop's own until the task sets one, and ends in the name of its phase.
_HADOOPS_STATUS = re.compile(
    r"(^| > )(map|reduce|sort|copy|cleanup|NEW|STARTING|ASSIGNED|RUNNING)( > .*|\(.*| task.*)?$"
    r"|^Records R/W=.*"
)


class JobObserver:
    def __init__(self, yarn: Yarn, folder: JobFolder, is_done: Callable[[], bool]) -> None:
        self.is_done = is_done
        self._yarn = yarn
        self._folder = folder
        self._progress: Progress | None = None
        self._status = ""
        self._told_of_failure = False

    def look(self, application: Application) -> None:
        job = self._yarn.job(application).get("job")
        if not job:
            return
        mapped, reduced = (round(float(job[f"{kind}Progress"]) / 100, 2) for kind in ("map", "reduce"))
        progress = Progress(mapped, reduced if int(job["reducesTotal"]) else None)
        few_tasks = int(job["mapsTotal"]) + int(job["reducesTotal"]) <= _LISTED_TASKS
        status = self._running_status(application) if few_tasks else ""
        if status and status != self._status:
            self._status, self._progress = status, None  # it is drawn with the bars
            self._folder.emit(Status(status))
        if progress != self._progress:
            self._progress = progress
            self._folder.emit(progress)
        failures = int(job.get("failedMapAttempts", 0)) + int(job.get("failedReduceAttempts", 0))
        if failures and not self._told_of_failure and str(job.get("uberized")).lower() != "true":
            self._told_of_failure = True
            self._folder.emit(Note("a task failed; Hadoop tries it again"))

    def _running_status(self, application: Application) -> str:
        running = (task for task in self._yarn.tasks(application) if task["state"] == "RUNNING")
        return next(filter(None, (own_status(task.get("status") or "") for task in running)), "")


def own_status(status: str) -> str:
    """What the user's code said, if anything."""
    return _HADOOPS_STATUS.sub("", status).strip()
