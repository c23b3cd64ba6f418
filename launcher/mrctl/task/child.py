"""One process of a pipeline. It has a session of its own, by which its children are found."""

from __future__ import annotations

import fcntl
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from mrctl.task.processes import PeakGauge, all_processes, cpu_of, writers_of
from mrctl.task.programs import is_success
from mrctl.units import KB

TAIL_BYTES = 16 * KB  # of stderr, kept to explain a failure
_PIPE_BYTES = 512 * KB
_CHUNK_BYTES = 120 * KB  # any more, and malloc maps memory for each read
_F_SETPIPE_SZ = 1031


class Child:
    def __init__(
        self,
        label: str,
        argv: list[str],
        stdin: int,
        env: dict[str, str],
        cwd: str | None,
        *,
        is_script: bool,
    ) -> None:
        """Starts it. The caller closes `stdout`."""
        self.stdout, inlet = pipe()
        try:
            self._popen = subprocess.Popen(
                argv, stdin=stdin, stdout=inlet, stderr=subprocess.PIPE, env=env, cwd=cwd,
                start_new_session=True,
            )  # fmt: skip
        except OSError:
            os.close(self.stdout)
            raise
        finally:
            os.close(inlet)
        assert self._popen.stderr
        self.label = label
        self.session = self._popen.pid
        self.stderr_tail = bytearray()
        self.cpu, self.peak, self.ended = 0.0, 0, 0.0  # known once it has a status
        self._argv = argv
        self._stderr = self._popen.stderr
        self._gauge = PeakGauge(self.session) if is_script else None
        self._outlet_inodes = os.fstat(self.stdout).st_ino, os.fstat(self._stderr.fileno()).st_ino
        self._killed = False
        self._reaping = threading.Lock()

    def status(self, *, wait: bool = False) -> int | None:
        """As `Popen.poll` and `wait`, which throw away what the process used."""
        if self._reaping.acquire(wait):
            try:
                if self._popen.returncode is None:
                    pid, status, usage = os.wait4(self._popen.pid, 0 if wait else os.WNOHANG)
                    if pid:
                        self.cpu, self.peak = cpu_of(usage), self._gauge.peak(usage) if self._gauge else 0
                        self.ended = time.monotonic()
                        self._popen.returncode = os.waitstatus_to_exitcode(status)
            finally:
                self._reaping.release()
        return self._popen.returncode

    def failed(self) -> bool:
        status = self.status()
        if status is None or (self._killed and status == -signal.SIGKILL):
            return False
        return not is_success(self._argv, status)

    def kill(self, *, seek: bool = False) -> None:
        """With its children. Those that left its process group are sought only if something is wrong."""
        status = self.status()
        self._killed = self._killed or status is None
        strays = []
        if seek or status != 0:
            strays = [usage.pid for usage in all_processes() if usage.session == self.session]
            strays += writers_of(self._outlet_inodes) if self._gauge else ()
        for pid in (-self.session, *strays):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)

    def stderr_lines(self, look_s: float) -> Iterator[bytes]:
        """While it waits for more, it looks at the process's memory, at least every `look_s`."""
        return _whole_lines(self._read_stderr(look_s))

    def _read_stderr(self, look_s: float) -> Iterator[bytes]:
        with self._stderr as stderr:
            began = due = time.monotonic()
            waiting = select.poll()
            waiting.register(stderr, select.POLLIN)
            while self._gauge and self._gauge.needs_looks:
                now = time.monotonic()
                if now >= due:
                    self._gauge.look(at_children=now - began > 0.02)
                    due = now + min(0.003 + (now - began) / 4, look_s)
                if waiting.poll(1000 * (due - now)):
                    if not (chunk := os.read(stderr.fileno(), _CHUNK_BYTES)):
                        return
                    yield chunk
            yield from chunks_of(stderr.fileno())


def pipe() -> tuple[int, int]:
    ends = os.pipe()
    if sys.platform == "linux":
        with suppress(PermissionError):  # the user's share of large pipes is used up
            fcntl.fcntl(ends[1], _F_SETPIPE_SZ, _PIPE_BYTES)
    return ends


def chunks_of(descriptor: int) -> Iterator[bytes]:
    return iter(lambda: os.read(descriptor, _CHUNK_BYTES), b"")


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """As soon as they are whole. A line without end is broken up."""
    held = b""
    for chunk in chunks:
        lines, newline, held = (held + chunk).rpartition(b"\n")
        if len(held) > TAIL_BYTES:
            lines, newline, held = lines + newline + held, b"\n", b""
        yield lines + newline
    if held:
        yield held + b"\n"
