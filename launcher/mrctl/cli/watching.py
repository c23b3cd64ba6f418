"""Follows a job on the user's terminal, and hands over its result."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import typer

from mrctl.cli import progress
from mrctl.cli.output import show, show_bytes, show_json
from mrctl.job.engine import Engine
from mrctl.job.events import KILLED, Finished, error_from
from mrctl.job.launch import JobInterrupted, wait_or_kill
from mrctl.job.record import Record
from mrctl.job.results import deliver, stream
from mrctl.job.view import is_users_group, job_document
from mrctl.storage.store import Store
from mrctl.task.monitor import OWN_GROUP
from mrctl.units import plural, show_seconds
from mrctl_cluster.errors import MrctlError

_SHOWN_COUNTERS = 20


class Screen:
    """A `Watcher`. Its bars start with the first news, so that a driver is forked before any thread."""

    say = staticmethod(progress.say)

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._bars: progress.Progress | None = None
        self._stage = ""
        self._lock = threading.Lock()
        self.muted = False

    def add_bytes(self, label: str, count: int, total: int | None) -> None:
        if not self.muted:
            self._shown(label).add_bytes(label, count, total)

    def show_progress(self, mapped: float, reduced: float | None, status: str) -> None:
        reducing = reduced is not None and reduced > 0
        self._shown("tasks").update("map", mapped, 1, "" if reducing else status)
        if reduced is not None:
            self._shown("tasks").update("reduce", reduced, 1, status if reducing else "")

    def clear(self) -> None:
        self._stack.close()
        self._bars = None

    def _shown(self, stage: str) -> progress.Progress:
        with self._lock:
            if self._bars is None or stage != self._stage:
                self.clear()
                self._stage, self._bars = stage, progress.Progress()
                self._stack.enter_context(self._bars)
            return self._bars


@contextmanager
def screen() -> Iterator[Screen]:
    """`kill` and `timeout` stop the command as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shown = Screen()
    try:
        yield shown
    except JobInterrupted as interrupt:
        shown.say(str(interrupt))
        raise typer.Exit(130) from None
    finally:
        shown.clear()


def see_through(engine: Engine, record: Record, shown: Screen, *, detach: bool, as_json: bool) -> None:
    """All that a command does once it has started a job."""
    shown.clear()
    if not detach:
        conclude(engine, record, wait_or_kill(engine, record.id, shown), shown, as_json=as_json)
        return
    shown.say(f"job {record.id} goes on by itself; pick it up with: mrctl jobs wait {record.id}")
    if as_json:
        show_json(job_document(engine, engine.jobs(record.id)[0]))
    else:
        show(record.id)


def conclude(engine: Engine, record: Record, finished: Finished, shown: Screen, *, as_json: bool) -> None:
    shown.clear()
    place = ""
    try:
        if finished.state == KILLED:
            raise MrctlError(
                f"job {record.id} was killed", next_step=f"run it again: mrctl jobs rerun {record.id}"
            )
        if finished.error:
            raise error_from(finished.error)
        place = _hand_over(engine, record, finished.result or "", shown, printing=not as_json)
    finally:
        shown.clear()
        if as_json:
            show_json(job_document(engine, engine.jobs(record.id)[0]))
    _summarise(record, finished, place, shown)


def print_result(store: Store, record: Record, result: str, shown: Screen) -> None:
    shown.muted = not os.path.isfile("/dev/stdout")  # bars would mix with the lines, or with a pager
    show_bytes(stream(store, record, result, shown))


def _hand_over(engine: Engine, record: Record, result: str, shown: Screen, *, printing: bool) -> str:
    """Returns where the result is now, unless it was printed."""
    if not result:  # a streaming job that wrote no files, or wrote them outside this HDFS
        return "" if record.output else record.spec["output"]
    try:
        if record.output:
            return record.output.shown(engine.store)
        if record.deliver_to and record.client == os.uname().nodename:
            if engine.store.stat(result):
                deliver(engine.store, record, result, record.deliver_to, shown)
            return record.deliver_to.path
        if record.deliver_to or not printing:
            return f"its record: mrctl jobs results {record.id}"
        print_result(engine.store, record, result, shown)
    except KeyboardInterrupt:
        raise JobInterrupted(f"the job succeeded; go on with: mrctl jobs wait {record.id}") from None
    return ""


def _summarise(record: Record, finished: Finished, place: str, shown: Screen) -> None:
    own = finished.counters.get(OWN_GROUP, {})
    users = [
        f"  {group}: {name} = {count:,}"
        for group, counters in finished.counters.items()
        if is_users_group(group)
        for name, count in counters.items()
    ]
    for line in users[:_SHOWN_COUNTERS]:
        shown.say(line)
    if len(users) > _SHOWN_COUNTERS:
        shown.say(f"  and more: mrctl jobs counters {record.id}")
    if finished.log_lines:
        shown.say(
            f"the scripts wrote {plural(finished.log_lines, 'line')} to stderr: mrctl jobs logs {record.id}"
        )
    summary = f"job {record.id} succeeded in {show_seconds(finished.seconds)}"
    if "map input records" in own:
        written = own.get(
            "reduce output records", 0 if record.spec.get("reducer") else own["map output records"]
        )
        summary += f": {plural(own['map input records'], 'line')} in, {written:,} out"
    shown.say(summary + (f"; the result is in {place}" if place else ""))
