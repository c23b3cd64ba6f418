"""Shows how a job stands whose tasks report to Hadoop alone."""

from __future__ import annotations

from collections.abc import Callable

from mrctl.hadoop.yarn import Application, Yarn
from mrctl.job.events import Note, Progress, Status
from mrctl.job.record import JobFolder

_LISTED_TASKS = 500  # the master can only list all of them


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
        status = self._yarn.status(application) if few_tasks else ""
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
