"""The `dumbo` command's subcommands, as functions that return an exit status."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import IO, Any

from dumbo.hints import OptionPairs
from dumbo.process import process

PYTHON = "MRCTL_PYTHON"  # a variable that names mrctl's Python, where the program runs in another


def command(*args: str, module: str = "mrctl.cli.dumbo") -> list[str]:
    """-P keeps the user's own modules, such as a random.py, out of mrctl's imports."""
    return [os.environ.get(PYTHON, sys.executable), "-P", "-m", module, *args]


def _call(args: list[str], opts: OptionPairs | None, **streams: Any) -> int:
    words = [word for name, value in opts or () for word in (f"-{name}", str(value))]
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    import signal

    child = subprocess.Popen(command(*map(os.fspath, args), *words), **streams)
    try:
        earlier = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    except ValueError:  # not the main thread
        return child.wait()
    try:
        return child.wait()
    except KeyboardInterrupt:  # the terminal tells the child too, which then stops its job
        try:
            child.wait(0.5)
        except subprocess.TimeoutExpired:
            pass
        sys.exit(child.wait())
    finally:
        signal.signal(signal.SIGTERM, earlier)


def submit(outline: bytes) -> int:
    import tempfile

    with tempfile.TemporaryFile() as file:
        file.write(outline)
        file.seek(0)
        return _call(["submit", str(file.fileno())], None, pass_fds=[file.fileno()])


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
