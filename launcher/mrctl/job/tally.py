"""Gathers the reports of a job's tasks, and knows from them when it is done or lost."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from mrctl.job.diagnosis import explain
from mrctl.job.events import FAILED, Counters, Finished, Progress, Status, TaskEnded
from mrctl.job.record import JobFolder
from mrctl.job.workload import stored_bytes
from mrctl.storage.store import Store
from mrctl.task.monitor import MAP_DONE, REDUCE_DONE, SHUFFLED
from mrctl.task.plan import Plan, Site
from mrctl.task.report import UNFINISHED, Report
from mrctl_cluster.errors import MrctlError

_LISTED_REPORTS = 100  # past this many, each is removed once read, to keep listing them cheap


class Tally:
    def __init__(self, plan: Plan, site: Site, store: Store, folder: JobFolder) -> None:
        self._store = store
        self._folder = folder
        self._reports_dir = site.reports_dir
        self._has_reducers = plan.order.reducers > 0
        self._tasks = len(site.maps) + (0 if site.whole else plan.order.reducers)
        self._input_bytes = sum(map(stored_bytes, plan.pieces))
        self._read: set[str] = set()
        self._done: dict[str, Report] = {}  # by task, so that one that ran twice counts once
        self._side_results_kept = False
        self._log_lines = 0
        self._progress: Progress | None = None
        self._status = ""
        self.last_fault: MrctlError | None = None  # the latest that another attempt may not meet

    @property
    def complete(self) -> bool:
        return len(self._done) == self._tasks

    def collect(self) -> None:
        """Read the new reports. Raises at a failure that another attempt would only repeat."""
        for entry in list(self._store.list(self._reports_dir)):
            if entry.name in self._read or entry.name.startswith(UNFINISHED):
                continue
            report = Report.decode(b"".join(self._store.read(entry.path)))
            self._read.add(entry.name)
            self._take(report)
            if len(self._read) > _LISTED_REPORTS:
                with suppress(MrctlError):
                    self._store.delete(entry.path)
        if self.complete and not self._side_results_kept:
            saved = sorted(path for report in self._done.values() for path in report.side_results)
            self._folder.keep_side_results(self._store, saved)
            self._side_results_kept = True

    def show(self, figures: dict[str, int]) -> None:
        """Turn the tasks' live figures into progress."""
        mapped = min(figures.get(MAP_DONE, 0) / max(self._input_bytes, 1), 1)
        reduced = min(figures.get(REDUCE_DONE, 0) / max(figures.get(SHUFFLED, 0), 1), 1)
        if self.complete:
            mapped = reduced = 1
        progress = Progress(round(mapped, 2), round(reduced, 2) if self._has_reducers else None)
        if progress != self._progress:
            self._progress = progress
            self._folder.emit(progress)

    def show_status(self, text: str) -> None:
        if text and text != self._status:
            self._status = text
            self._folder.emit(Status(text))

    def so_far(self) -> Finished:
        totals: Counter[tuple[str, str]] = Counter()
        for report in self._done.values():
            totals.update({(group, name): count for group, name, count in report.counters})
        counters: Counters = {}
        for (group, name), count in sorted(totals.items()):
            counters.setdefault(group, {})[name] = count
        return Finished(FAILED, counters=counters, log_lines=self._log_lines)

    def _take(self, report: Report) -> None:
        failure = report.failure
        self._folder.emit(
            TaskEnded(report.task, report.node, report.started, report.seconds, bool(failure), report.usage)
        )
        if report.log:
            self._folder.save_log(report.task, report.log)
        self._log_lines += report.log_lines
        self.show_status(report.status)
        if not failure:
            self._done[report.task] = report._replace(log="")
        elif failure.may_pass_elsewhere:
            self.last_fault = explain(failure, report.node)
        else:
            raise explain(failure, report.node)
