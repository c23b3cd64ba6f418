"""Progress on stderr: bars on a terminal, a plain line now and then elsewhere, nothing for quick work."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, Self

from mrctl.cli import output
from mrctl.units import show_size

if TYPE_CHECKING:
    import rich.progress

_QUIET_S = 0.4  # shorter work shows nothing, and does not pay for importing Rich
_REFRESH_S = 0.1
_PLAIN_QUIET_S = 2.0
_PLAIN_EVERY_S = 10.0

_screen = threading.RLock()
_showing: rich.progress.Progress | None = None


class _Row(NamedTuple):
    done: float
    total: float | None
    note: str

    @property
    def percent(self) -> str:
        return f"{min(int(100 * self.done / self.total), 100)}%" if self.total else ""


def say(text: str) -> None:
    """Print a line on stderr, above the bars if any are showing."""
    with paused():
        output.say(text)


@contextmanager
def paused() -> Iterator[None]:
    """Take the bars off the screen for a while."""
    with _screen:
        if _showing:
            _showing.stop()
        yield  # the next refresh brings them back


class Progress:
    """One row for each label. `update` is cheap, and may be called from any thread."""

    say = staticmethod(say)

    def __init__(self) -> None:
        self._rows: dict[str, _Row] = {}
        self._bytes: dict[str, tuple[int, float]] = {}
        self._counting = threading.Lock()
        self._ended = threading.Event()
        self._painter = threading.Thread(
            target=self._draw_bars if output.is_watched() else self._print_lines, daemon=True
        )

    def __enter__(self) -> Self:
        self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._painter.join()

    def update(self, label: str, done: float, total: float | None, note: str = "") -> None:
        """`total` is None while it is not known."""
        self._rows[label] = _Row(done, total, note)

    def add_bytes(self, label: str, count: int, total: int | None) -> None:
        """Advance a transfer's row, which shows its size and speed."""
        with self._counting:
            done, began = self._bytes.get(label) or (0, time.monotonic())
            done += count
            self._bytes[label] = (done, began)
            note = show_size(done) + (f" of {show_size(total)}" if total else "")
            if (seconds := time.monotonic() - began) > _QUIET_S:
                note += f", {show_size(done / seconds)}/s"
            self.update(label, done, total, note)

    def _print_lines(self) -> None:
        printed: dict[str, _Row] = {}
        wait_s = _PLAIN_QUIET_S
        while True:
            ended = self._ended.wait(wait_s)
            for label, row in self._rows.copy().items():
                if printed.get(label) != row and (label in printed or not ended):
                    say(" ".join(filter(None, (label, row.percent, row.note))))
                    printed[label] = row
            if ended:
                return
            wait_s = _PLAIN_EVERY_S if printed else _PLAIN_QUIET_S

    def _draw_bars(self) -> None:
        global _showing
        while not self._ended.wait(_QUIET_S):
            if self._rows:
                break
        else:
            return
        bars = _new_bars()
        tasks: dict[str, rich.progress.TaskID] = {}
        try:
            while not self._ended.is_set():
                with _screen:
                    _showing = bars
                    for label, row in self._rows.copy().items():
                        if label not in tasks:
                            tasks[label] = bars.add_task(output.printable(label), total=row.total, note="")
                        bars.update(
                            tasks[label], completed=row.done, total=row.total, note=output.printable(row.note)
                        )
                    bars.start()
                    bars.refresh()
                self._ended.wait(_REFRESH_S)
        finally:
            with paused():
                _showing = None


def _new_bars() -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=30),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
