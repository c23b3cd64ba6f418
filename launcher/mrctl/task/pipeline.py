"""Runs a command as a filter over a stream of bytes, and judges how each of its processes ended.

No writer ever meets a broken pipe here, because languages report one in ways that look like any crash.
When a reader ends early, we read on in its place, and stop a writer that goes on for long.
"""

from __future__ import annotations

import errno
import fcntl
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from mrctl.task.faults import Failure, TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Command, Program, Stage
from mrctl.task.processes import PeakGauge, all_processes, cpu_of, writers_of
from mrctl.task.programs import command_line, is_success
from mrctl.units import GB, KB, MB, show_size

_PIPE_BYTES = 512 * KB
_UNREAD_BYTES = 2 * MB  # what a writer may still print after its reader has ended
_CHUNK_BYTES = 120 * KB  # any more, and malloc maps memory for each read
_TAIL_BYTES = 16 * KB
_ENDLESS_STDERR_BYTES = 1 * GB  # with no data read or printed meanwhile
_ENDLESS_LINE_BYTES = 2 * GB
_F_SETPIPE_SZ = 1031


@dataclass
class _Process:
    label: str
    argv: list[str]
    popen: subprocess.Popen[bytes]
    gauge: PeakGauge | None
    outlets: tuple[int, int]  # the inodes of its stdout and stderr
    stderr: bytearray = field(default_factory=bytearray)
    killed: bool = False
    cpu: float = 0
    peak: int = 0
    ended: float = 0
    _reaping: threading.Lock = field(default_factory=threading.Lock)

    def status(self, *, wait: bool = False) -> int | None:
        """As `Popen.poll` and `wait`, which throw away what the process used."""
        if self._reaping.acquire(wait):
            try:
                if self.popen.returncode is None:
                    pid, status, usage = os.wait4(self.popen.pid, 0 if wait else os.WNOHANG)
                    if pid:
                        self.cpu, self.peak = cpu_of(usage), self.gauge.peak(usage) if self.gauge else 0
                        self.ended = time.monotonic()
                        self.popen.returncode = os.waitstatus_to_exitcode(status)
            finally:
                self._reaping.release()
        return self.popen.returncode

    def read_stderr(self, look_s: float) -> Iterator[bytes]:
        """While it waits for more, it looks at the process's memory."""
        assert self.popen.stderr
        with self.popen.stderr as stderr:
            began = due = time.monotonic()
            while self.gauge and self.gauge.needs_looks:
                now = time.monotonic()
                if now >= due:
                    self.gauge.look(at_children=now - began > 0.02)
                    due = now + min(0.003 + (now - began) / 4, look_s)
                waiting = select.poll()
                waiting.register(stderr, select.POLLIN)
                if waiting.poll(1000 * (due - now)):
                    if not (chunk := os.read(stderr.fileno(), _CHUNK_BYTES)):
                        return
                    yield chunk
            yield from _chunks(stderr.fileno())

    def kill(self, *, seek: bool = False) -> None:
        """With its children. Those that left its process group are sought only if something is wrong."""
        status = self.status()
        self.killed = self.killed or status is None
        session = self.popen.pid
        strays = []
        if seek or status != 0:
            strays = [usage.pid for usage in all_processes() if usage.session == session]
            strays += writers_of(self.outlets) if self.gauge else ()
        for pid in (-session, *strays):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)

    def failed(self) -> bool:
        status = self.status()
        if status is None or (self.killed and status == -signal.SIGKILL):
            return False
        return not is_success(self.argv, status)


class Pipeline:
    def __init__(self, command: Command, monitor: Monitor, *, is_script: bool = True) -> None:
        self.is_script = is_script
        self._command = command
        self._monitor = monitor
        self._processes: list[_Process] = []
        self._threads: list[threading.Thread] = []
        self._stopped_for: Failure | None = None
        self._feed_fault: BaseException | None = None
        self._wants_input = True
        self._awaited_since: float | None = None  # its next output
        self._only_stderr = 0  # bytes
        self.lines_fed = self.bytes_fed = self._lines_unread = 0

    def run(self, feed: Iterable[bytes], env: dict[str, str], cwd: str | None = None) -> Iterator[bytes]:
        """The command's stdout. Raises `TaskError`, or what `feed` raised, in place of its end."""
        stages = self._command.stages
        argvs = [command_line(stage, self._command.role, env.get("PATH")) for stage in stages]
        stream, inlet = _pipe()
        self._monitor.running.append(self)
        try:
            for stage, argv in zip(stages, argvs):
                stream = self._start(stage, argv, stream, env, cwd)
            self._spawn(self._feed, feed, inlet)
            yield from self._output(stream)
            for process in reversed(self._processes):
                process.status(wait=True)
                process.kill()  # children that it left behind
            if self.is_script:
                cpu, peak = sum(p.cpu for p in self._processes), sum(p.peak for p in self._processes)
                self._monitor.charge(self._command.role, cpu, peak)
            for thread in self._threads:
                thread.join(0.2)
                for process in self._processes if thread.is_alive() else ():
                    process.kill(seek=True)
                thread.join(5)
        finally:
            self.stop()
            self._monitor.running.remove(self)
            os.close(stream)
        self._judge()

    def sessions(self) -> list[int]:
        return [process.popen.pid for process in self._processes]

    def stop(self, failure: Failure | None = None) -> None:
        if failure and not self._stopped_for and self._processes:
            blamed = next((p for p in self._processes if p.status() is None), self._processes[-1])
            self._stopped_for = self._about(blamed, failure)
        self._wants_input = False
        for process in self._processes:
            process.kill(seek=bool(failure))

    def outlived_s(self) -> float:
        """For how long only a silent child has kept its output open."""
        since = self._awaited_since
        if since is None or any(process.status() is None for process in self._processes):
            return 0
        return time.monotonic() - max(since, *(process.ended for process in self._processes))

    def stop_if_failed(self) -> None:
        if any(process.failed() for process in self._processes):
            self.stop()

    def _output(self, stream: int) -> Iterator[bytes]:
        unended = 0
        self._awaited_since = time.monotonic()
        for chunk in _chunks(stream):
            self._monitor.moved, self._awaited_since, self._only_stderr = True, None, 0
            unended = 0 if b"\n" in chunk else unended + len(chunk)
            if unended > _ENDLESS_LINE_BYTES and self.is_script:
                text = (
                    f"the {self._command.role} printed a line of more than {show_size(_ENDLESS_LINE_BYTES)}"
                )
                self.stop(Failure("limit", text, next_step="look for a loop that never ends"))
            yield chunk
            self._awaited_since = time.monotonic()
        self._awaited_since = None

    def _start(self, stage: Stage, argv: list[str], stdin: int, env: dict[str, str], cwd: str | None) -> int:
        stream, stdout = _pipe()
        try:
            popen = subprocess.Popen(
                argv, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=env, cwd=cwd,
                start_new_session=True,
            )  # fmt: skip
        except OSError as error:
            if error.errno not in (errno.ENOEXEC, errno.ENOENT, errno.EACCES, errno.E2BIG):
                raise
            failure = Failure("start", os.strerror(error.errno), self._command.role, stage.label, 126)
            raise TaskError(failure) from error
        finally:
            os.close(stdout)
        writer = self._processes[-1] if self._processes else None
        gauge = PeakGauge(popen.pid) if self.is_script else None
        assert popen.stderr
        outlets = os.fstat(stream).st_ino, os.fstat(popen.stderr.fileno()).st_ino
        self._processes.append(_Process(stage.label, argv, popen, gauge, outlets))
        self._spawn(self._attend, self._processes[-1], stdin, writer)
        return stream

    def _spawn(self, target: Callable[..., None], *args: object) -> None:
        self._threads.append(threading.Thread(target=target, args=args, daemon=True))
        self._threads[-1].start()

    def _feed(self, feed: Iterable[bytes], inlet: int) -> None:
        with open(inlet, "wb") as pipe:
            try:
                for chunk in feed:
                    if not self._wants_input:
                        break
                    if self.is_script:
                        self.lines_fed += chunk.count(b"\n")
                        self.bytes_fed += len(chunk)
                    pipe.write(chunk)
                    self._monitor.moved, self._only_stderr = True, 0
            except BaseException as fault:
                self._feed_fault = fault
                self.stop()

    def _attend(self, process: _Process, stdin: int, writer: _Process | None) -> None:
        """Read a process's stderr while it lives, and its stdin afterwards."""
        for lines in _whole_lines(process.read_stderr(self._monitor.look_s)):
            self._monitor.moved = True
            process.stderr += self._monitor.hear(lines) if self.is_script else lines
            del process.stderr[:-_TAIL_BYTES]
            self._only_stderr += len(lines)
            if self._only_stderr > _ENDLESS_STDERR_BYTES and not self._stopped_for:
                size = show_size(_ENDLESS_STDERR_BYTES)
                text = (
                    f"the {self._command.role} wrote {size} to stderr, and read and printed nothing meanwhile"
                )
                self.stop(Failure("limit", text, next_step="look for a loop that never ends"))
        process.status(wait=True)
        self.stop_if_failed()
        if writer is None:
            self._wants_input = False
        unread = 0
        for chunk in _chunks(stdin):
            unread += len(chunk)
            if writer is None:
                self._lines_unread += chunk.count(b"\n")
            elif unread > _UNREAD_BYTES:
                writer.kill()
        os.close(stdin)

    def _about(self, process: _Process, failure: Failure) -> Failure:
        stderr = bytes(process.stderr).decode(errors="backslashreplace")
        return failure._replace(role=self._command.role, label=process.label, stderr=stderr)

    def _judge(self) -> None:
        if self._feed_fault:
            raise self._feed_fault
        exits = (
            self._about(process, Failure("exit", status=process.popen.returncode))
            for process in self._processes
            if process.failed()
        )
        failure = next(exits, self._stopped_for)
        if failure:
            error = TaskError(failure)
            error.lines_read = self.lines_fed - self._lines_unread
            raise error


def run_tool(
    argv: list[str], feed: Iterable[bytes], monitor: Monitor, *, fault: Callable[[str], Exception],
    env: dict[str, str] | None = None,
) -> Iterator[bytes]:  # fmt: skip
    """Filter through a system program. If it fails, `fault` makes the exception from what it said."""
    command = Command("runtime", (Stage(argv[0], (Program((argv[0],)), *argv[1:])),))
    tool_env = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", **(env or {})}
    try:
        yield from Pipeline(command, monitor, is_script=False).run(feed, tool_env)
    except TaskError as error:
        failure = error.failure
        if (failure.kind, failure.role, failure.label) != ("exit", "runtime", argv[0]):
            raise
        raise fault(failure.stderr.strip() or f"{argv[0]} ended with status {failure.status}") from error


def _pipe() -> tuple[int, int]:
    ends = os.pipe()
    if sys.platform == "linux":
        with suppress(PermissionError):  # the user's share of large pipes is used up
            fcntl.fcntl(ends[1], _F_SETPIPE_SZ, _PIPE_BYTES)
    return ends


def _chunks(descriptor: int) -> Iterator[bytes]:
    return iter(lambda: os.read(descriptor, _CHUNK_BYTES), b"")


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """As soon as they are whole. A line without end is broken up."""
    held = b""
    for chunk in chunks:
        lines, newline, held = (held + chunk).rpartition(b"\n")
        if len(held) > _TAIL_BYTES:
            lines, newline, held = lines + newline + held, b"\n", b""
        yield lines + newline
    if held:
        yield held + b"\n"
