"""The `dumbo` command's subcommands, as functions that return an exit status."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from typing import IO, Any

from dumbo.hints import OptionPairs
from dumbo.process import PYTHON, process


def command(*args: str) -> list[str]:
    """-P keeps the user's own modules, such as a random.py, out of mrctl's imports."""
    return [os.environ.get(PYTHON, sys.executable), "-P", "-m", "mrctl.cli.dumbo", *args]


def _call(args: list[str], opts: OptionPairs | None, **streams: Any) -> int:
    words = [word for name, value in opts or () for word in (f"-{name}", str(value))]
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    process.served = True
    argv = command(*map(os.fspath, args), *words)
    if threading.current_thread() is not threading.main_thread():
        return subprocess.call(argv, **streams)
    # The child hears of an interrupt once, from us, whether or not the terminal tells the whole group.
    earlier = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        child = subprocess.Popen(argv, **streams)
        for number in earlier:
            signal.signal(number, lambda *_: child.terminate())
        status = child.wait()
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if status in (130, -signal.SIGTERM):
        sys.exit(130)
    return status if status >= 0 else 128 - status


def submit(outline: bytes) -> int:
    import tempfile

    with tempfile.TemporaryFile() as file:
        file.write(outline)
        file.seek(0)
        return _call(["_submit", str(file.fileno())], None, pass_fds=[file.fileno()])


def start(
    prog: str, opts: OptionPairs | None = None, stdout: IO[Any] | None = None, stderr: IO[Any] | None = None
) -> int:
    return _call(["start", prog], [*(opts or ()), ("python", process.python)], stdout=stdout, stderr=stderr)


def cat(path: str, opts: OptionPairs | None = None) -> int:
    return _call(["cat", path], opts)


def ls(path: str, opts: OptionPairs | None = None) -> int:
    return _call(["ls", path], opts)


def exists(path: str, opts: OptionPairs | None = None) -> int:
    return _call(["exists", path], opts)


def rm(path: str, opts: OptionPairs | None = None) -> int:
    return _call(["rm", path], opts)


def put(path1: str, path2: str, opts: OptionPairs | None = None) -> int:
    return _call(["put", path1, path2], opts)


def get(path1: str, path2: str, opts: OptionPairs | None = None) -> int:
    return _call(["get", path1, path2], opts)


def encodepipe(opts: OptionPairs | None = None) -> int:
    return _call(["encodepipe"], opts)


def decodepipe(opts: OptionPairs | None = None) -> int:
    return _call(["decodepipe"], opts)


def doctest(prog: str) -> int:
    return _call(["doctest", prog], [("python", process.python)])
