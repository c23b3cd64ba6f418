"""Keeps watch over one task: its counters and log, its heartbeat, and scripts that hang or swell."""

from __future__ import annotations

import os
import re
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from mrctl.task.faults import Failure
from mrctl.task.lifeline import Lifeline
from mrctl.task.processes import all_processes, cpu_seconds
from mrctl.units import KB, MB, show_seconds, show_size

OWN_GROUP = "mrctl"
# Live figures, which reach the engine as Hadoop counters.
MAP_DONE, SHUFFLED, REDUCE_DONE, STATUS_COUNT = "map_done", "shuffled", "reduce_done", "statuses"
MAX_COUNTERS = 10_000
LOG_BYTES = 256 * KB
_COUNTER = re.compile(rb"reporter:counter:([^,]*),([^,]*),([-+]?\d{1,19})\s*")
_STATUS = b"reporter:status:"
_LEFT_BEHIND = "waiting for a child that the script left behind"


class Watched(Protocol):
    is_script: bool

    def sessions(self) -> list[int]: ...

    def stop(self, failure: Failure | None = None) -> None: ...

    def stop_if_failed(self) -> None: ...

    def outlived_s(self) -> float: ...


class Monitor:
    def __init__(self) -> None:
        self.counters: Counter[tuple[str, str]] = Counter()
        self.usage: dict[str, float] = {}  # the time and memory that the scripts took
        self.log = bytearray()  # the end of all that the scripts wrote to stderr
        self.log_lines = 0
        self.status = ""
        self.running: list[Watched] = []
        self.moved = False
        self.look_s = 0.5  # the longest pause between two looks at a small script's memory
        self._unsent: Counter[str] = Counter()
        self._relay_bytes = 0
        self._lifeline: Lifeline | None = None
        self._retired = threading.Event()
        self._lock = threading.RLock()

    def advance(self, figure: str, amount: int) -> None:
        with self._lock:
            self._unsent[figure] += amount

    def tally(self, chunks: Iterable[bytes], *names: str) -> Iterator[bytes]:
        """Pass chunks on, counting their records and bytes under each of the names."""
        records = size = 0
        chunk = b"\n"
        try:
            for chunk in chunks:
                records, size = records + chunk.count(b"\n"), size + len(chunk)
                yield chunk
            records += not chunk.endswith(b"\n")
        finally:
            for name in names:
                self.count(name, records, size)

    def count(self, name: str, records: int, size: int) -> None:
        with self._lock:
            self.counters.update(
                {(OWN_GROUP, f"{name} records"): records, (OWN_GROUP, f"{name} bytes"): size}
            )

    @contextmanager
    def timing(self, half: str) -> Iterator[None]:
        """Counts all that this process and its children do meanwhile: scripts, `sort` and the runtime."""
        began, cpu = time.monotonic(), cpu_seconds()
        yield
        self._add_usage(f"{half}_seconds", time.monotonic() - began)
        self._add_usage(f"{half}_cpu", cpu_seconds() - cpu)

    def charge(self, role: str, cpu: float, peak: int) -> None:
        """What one call of a script took."""
        with self._lock:
            self._add_usage(f"{role}_cpu", cpu)
            self.usage[f"{role}_peak"] = max(self.usage.get(f"{role}_peak", 0), peak)

    def _add_usage(self, name: str, seconds: float) -> None:
        self.usage[name] = round(self.usage.get(name, 0) + seconds, 6)

    def advancing(self, figure: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.advance(figure, len(chunk))
            yield chunk

    def hear(self, lines: bytes) -> bytes:
        """Take whole lines of a script's stderr. Returns those that are not `reporter:` lines."""
        with self._lock:
            if b"reporter:" in lines:
                lines = b"".join(line for line in lines.splitlines(True) if not self._obey(line))
                if len(self.counters) > MAX_COUNTERS:
                    text = f"the scripts made more than {MAX_COUNTERS:,} different counters"
                    next_step = "count such things in the job's output"
                    self.stop_scripts(Failure("limit", text, next_step=next_step))
            self.log += lines
            del self.log[:-LOG_BYTES]
            self.log_lines += lines.count(b"\n")
            if self._relay_bytes > 0:
                self._relay_bytes -= len(lines)
                self._send(lines.replace(b"reporter:", b"reporter :"))
            return lines

    def _obey(self, line: bytes) -> bool:
        counter = _COUNTER.fullmatch(line)
        if counter:
            group, name, amount = counter.groups()
            self.counters[group.decode(errors="replace"), name.decode(errors="replace")] += int(amount)
        elif line.startswith(_STATUS):
            self.status = line[len(_STATUS) :].decode(errors="replace").strip()[:500]
            self._unsent[STATUS_COUNT] += 1
        else:
            return False
        return True

    def note_sessions(self) -> None:
        """To be called whenever those of `running` change."""
        with self._lock:
            if self._lifeline:
                self._lifeline.hold(session for watched in self.running[:] for session in watched.sessions())

    def stop_scripts(self, failure: Failure) -> None:
        for watched in list(self.running):
            if watched.is_script:
                watched.stop(failure)

    def stop_all(self) -> None:
        for watched in list(self.running):
            watched.stop(Failure("system", "the task was stopped"))

    def beat(self) -> None:
        """Tell the engine how far the task is. Any line also keeps Hadoop from timing it out."""
        with self._lock:
            self._unsent[MAP_DONE] += 0
            lines = [f"reporter:status:{self.status}\n"] if self._unsent[STATUS_COUNT] else []
            lines += (f"reporter:counter:{OWN_GROUP},{name},{n}\n" for name, n in self._unsent.items())
            self._unsent.clear()
            self._send("".join(lines).encode())

    def _send(self, lines: bytes) -> None:
        try:
            while lines:
                lines = lines[os.write(2, lines) :]
        except BrokenPipeError:  # whoever started the task is gone
            self.stop_all()
            os._exit(1)

    def watch(self, timeout_s: float, memory_limit: int | None, *, report: bool = True) -> None:
        """From now on, stop scripts that pass their limits, and report to the engine on stderr."""
        self._relay_bytes = MB if report else 0
        self._lifeline = Lifeline()
        threading.Thread(target=self._watch, args=(timeout_s, memory_limit, report), daemon=True).start()

    def retire(self) -> None:
        """End the watch, and all that still runs."""
        self.stop_all()
        self._retired.set()
        with self._lock:
            if self._lifeline:
                self._lifeline.close()
                self._lifeline = None

    def _mind_children(self, watched: Watched, timeout_s: float) -> None:
        """A pipeline would wait for ever for a child that a script leaves behind. It may yet print."""
        waited_s = watched.outlived_s()
        if waited_s > 2 and self.status != _LEFT_BEHIND:
            self.hear(_STATUS + _LEFT_BEHIND.encode())
        if waited_s > timeout_s:
            text = f"a script ended, and left a child that held its output open for {show_seconds(timeout_s)}"
            next_step = "end the child, `wait` for it, or send its output elsewhere: COMMAND >/dev/null &"
            watched.stop(Failure("limit", text, next_step=next_step))

    def _watch(self, timeout_s: float, memory_limit: int | None, report: bool) -> None:
        active = looked = time.monotonic()
        cpu_times: dict[int, str] = {}
        while not self._retired.wait(0.5):
            if report:
                self.beat()
            running, now = list(self.running), time.monotonic()
            for watched in running:
                watched.stop_if_failed()
                self._mind_children(watched, timeout_s)
            if self.moved or not any(w.is_script and not w.outlived_s() for w in running):
                self.moved, active = False, now
            if not memory_limit and now - max(active, looked) < timeout_s / 8:
                continue
            looked, earlier, cpu_times = now, cpu_times, {}
            processes = all_processes()
            for watched in running:
                own = [process for process in processes if process.session in watched.sessions()]
                cpu_times.update((process.pid, process.cpu) for process in own)
                if any(p.busy or earlier.get(p.pid, p.cpu) != p.cpu for p in own):
                    active = now
                used = sum(process.resident for process in own)
                if memory_limit and watched.is_script and used > memory_limit:
                    watched.stop(Failure("memory", f"it used more than {show_size(memory_limit)}"))
            if now - active > timeout_s:
                self.stop_scripts(Failure("idle", show_seconds(timeout_s)))
