"""Starts a Python program with the `dumbo` package in reach, in a Python that need not have it."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterable
from functools import cache
from zlib import crc32

import dumbo
import mrctl
import mrctl_cluster
from dumbo.boot import SETTINGS
from dumbo.literals import dump
from mrctl.job.diagnosis import explain
from mrctl.job.languages import head_of, interpreter_for, program_for
from mrctl.job.places import local_path, missing_file
from mrctl.task.faults import TaskError
from mrctl.task.plan import Stage
from mrctl.task.programs import command_line
from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import cache_dir

ARCHIVE = "_dumbo.zip"
Settings = Iterable[tuple[str, object]]
# Running the zip file itself would import `runpy`, which takes longer than all of the package.
_START = "import os,sys;sys.path[:not sys.path[0]]=[os.path.abspath(sys.argv.pop(1))];import _dumbo"
_MAIN = b"""\
import sys
if sys.version_info < (3, 9):
    sys.exit("dumbo needs Python 3.9 or later")
from dumbo.boot import boot
boot()
"""
# The rules of --records, with what they import.
_BORROWED = (
    (mrctl, ("__init__", "units", "task/__init__", "task/faults", "task/lines", "task/records")),
    (mrctl_cluster, ("__init__", "errors")),
)
_PYTHON = re.compile(r"(python|pypy)[\d.]*")


@cache
def archive() -> str:
    """The package as one file, made once for each version."""
    root = os.path.dirname(dumbo.__path__[0])
    paths = {
        os.path.relpath(f"{folder}/{name}", root): f"{folder}/{name}"
        for folder, _, names in os.walk(dumbo.__path__[0])
        for name in names
        if name.endswith(".py")
    }
    for package, names in _BORROWED:
        paths.update((f"{package.__name__}/{n}.py", f"{package.__path__[0]}/{n}.py") for n in names)
    files = {"_dumbo.py": _MAIN}
    for name, path in sorted(paths.items()):
        with open(path, "rb") as file:
            files[name] = file.read()
    whole = b"".join(files.values())
    target = f"{cache_dir()}/dumbo/{sys.implementation.cache_tag}-{len(whole)}-{crc32(whole):08x}/{ARCHIVE}"
    if not os.path.exists(target):
        from mrctl.job.bytecode import write_compiled

        os.makedirs(os.path.dirname(target), exist_ok=True)
        write_compiled(files, target)
    return target


def variables(settings: Settings) -> dict[str, str]:
    return {SETTINGS: "\n".join(f"{name!r}\t{dump(value)}" for name, value in settings)}


def locate(program: str, cwd: str) -> tuple[list[tuple[str, str]], str]:
    """The settings that name a file or a module, and the Python that it asks for."""
    path = local_path(program, cwd)
    if not os.path.isfile(path):
        if program.endswith(".py") or not all(map(str.isidentifier, program.split("."))):
            raise missing_file("the program", program, path)
        if os.path.isdir(path) and not os.path.exists(f"{path}/__main__.py"):
            raise UsageError(f"the program {program} is a folder", next_step="name a Python file")
        return [("file", program), ("module", program)], "python3"
    words = [w if isinstance(w, str) else w.names[0] for w in interpreter_for(path, head_of(path)) or ()]
    is_python = any(_PYTHON.fullmatch(os.path.basename(word)) for word in words)
    if words and not (is_python or path.endswith(".py")):
        raise UsageError(f"{program} is no Python program", next_step=f"run it with --mapper {program}")
    path = os.path.realpath(path) if os.path.islink(path) else path  # its modules are beside the real one
    return [("file", os.path.relpath(path, cwd))], shlex.join(words) if is_python else "python3"


def command_for(python: str) -> str:
    """What starts the package in a task."""
    return f"{python} -c {shlex.quote(_START)} {ARCHIVE}"


def argv_for(python: str, program: str) -> list[str]:
    """What starts the package on this machine."""
    try:
        first, *rest = shlex.split(python)
        stage = Stage(program, (program_for(first), *rest, "-c", _START, archive()))
        return command_line(stage, "the program", os.environ.get("PATH"))
    except ValueError:
        raise UsageError(f"-python {python!r} is no command", next_step="name one, such as python3") from None
    except TaskError as error:
        raise explain(error.failure) from error
