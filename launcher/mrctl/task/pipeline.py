"""Runs a command as a filter over a stream of bytes, and judges how each of its processes ended.

No writer ever meets a broken pipe here, because languages report one in ways that look like any crash.
When a reader ends early, we read on in its place, and stop a writer that goes on for long.
"""

from __future__ import annotations

import errno
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator

from mrctl.task.child import TAIL_BYTES, Child, chunks_of, pipe
from mrctl.task.faults import Failure, TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Command, Program, Stage
from mrctl.task.programs import command_line
from mrctl.units import GB, MB, show_size

_UNREAD_BYTES = 2 * MB  # what a writer may still print after its reader has ended
_ENDLESS_STDERR_BYTES = 1 * GB  # with no data read or printed meanwhile
_ENDLESS_LINE_BYTES = 2 * GB


class Pipeline:
    def __init__(self, command: Command, monitor: Monitor, *, is_script: bool = True) -> None:
        self.is_script = is_script
        self._command = command
        self._monitor = monitor
        self._processes: list[Child] = []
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
        stream, inlet = pipe()
        self._monitor.running.append(self)
        try:
            try:
                for stage, argv in zip(stages, argvs):
                    stream = self._start(stage, argv, stream, env, cwd)
            except BaseException:
                os.close(inlet)
                raise
            self._spawn(self._feed, feed, inlet)
            yield from self._output(stream)
            self._wind_up()
        finally:
            self.stop()
            self._monitor.running.remove(self)
            self._monitor.note_sessions()
            os.close(stream)
        self._judge()

    def sessions(self) -> list[int]:
        return [process.session for process in self._processes]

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
        for chunk in chunks_of(stream):
            self._monitor.moved, self._awaited_since, self._only_stderr = True, None, 0
            unended = 0 if b"\n" in chunk else unended + len(chunk)
            if unended > _ENDLESS_LINE_BYTES and self.is_script:
                self._stop_endless(f"printed a line of more than {show_size(_ENDLESS_LINE_BYTES)}")
            yield chunk
            self._awaited_since = time.monotonic()
        self._awaited_since = None

    def _start(self, stage: Stage, argv: list[str], stdin: int, env: dict[str, str], cwd: str | None) -> int:
        """Returns its stdout."""
        try:
            process = Child(stage.label, argv, stdin, env, cwd, is_script=self.is_script)
        except OSError as error:
            if error.errno not in (errno.ENOEXEC, errno.ENOENT, errno.EACCES, errno.E2BIG):
                raise
            failure = Failure("start", os.strerror(error.errno), self._command.role, stage.label, 126)
            raise TaskError(failure) from error
        writer = self._processes[-1] if self._processes else None
        self._processes.append(process)
        self._monitor.note_sessions()
        self._spawn(self._attend, process, stdin, writer)
        return process.stdout

    def _wind_up(self) -> None:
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

    def _stop_endless(self, deed: str) -> None:
        text = f"the {self._command.role} {deed}"
        self.stop(Failure("limit", text, next_step="look for a loop that never ends"))

    def _spawn(self, target: Callable[..., None], *args: object) -> None:
        self._threads.append(threading.Thread(target=target, args=args, daemon=True))
        self._threads[-1].start()

    def _feed(self, feed: Iterable[bytes], inlet: int) -> None:
        with open(inlet, "wb") as stdin:
            try:
                for chunk in feed:
                    if not self._wants_input:
                        break
                    if self.is_script:
                        self.lines_fed += chunk.count(b"\n")
                        self.bytes_fed += len(chunk)
                    stdin.write(chunk)
                    self._monitor.moved, self._only_stderr = True, 0
            except BaseException as fault:
                self._feed_fault = fault
                self.stop()

    def _attend(self, process: Child, stdin: int, writer: Child | None) -> None:
        """Read a process's stderr while it lives, and its stdin afterwards."""
        for lines in process.stderr_lines(self._monitor.look_s):
            self._monitor.moved = True
            process.stderr_tail += self._monitor.hear(lines) if self.is_script else lines
            del process.stderr_tail[:-TAIL_BYTES]
            self._only_stderr += len(lines)
            if self._only_stderr > _ENDLESS_STDERR_BYTES and not self._stopped_for:
                size = show_size(_ENDLESS_STDERR_BYTES)
                self._stop_endless(f"wrote {size} to stderr, and read and printed nothing meanwhile")
        process.status(wait=True)
        self.stop_if_failed()
        if writer is None:
            self._wants_input = False
        unread = 0
        for chunk in chunks_of(stdin):
            unread += len(chunk)
            if writer is None:
                self._lines_unread += chunk.count(b"\n")
            elif unread > _UNREAD_BYTES:
                writer.kill()
        os.close(stdin)

    def _about(self, process: Child, failure: Failure) -> Failure:
        stderr = bytes(process.stderr_tail).decode(errors="backslashreplace")
        return failure._replace(role=self._command.role, label=process.label, stderr=stderr)

    def _judge(self) -> None:
        if self._feed_fault:
            raise self._feed_fault
        exits = (
            self._about(process, Failure("exit", status=process.status() or 0))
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
