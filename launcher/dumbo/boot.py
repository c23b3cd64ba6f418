"""Runs a program as Python would, for mrctl: as a task, for its outline, or as the launcher.

It is the start of the zip file that carries this package, so the Python that runs it needs nothing installed.
"""

from __future__ import annotations

import os
import sys

from dumbo.formats import load_line
from dumbo.process import process
from dumbo.util import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

SETTINGS = "DUMBO_TASK"  # a variable that holds lines of code
NO_JOB = "ended without a call of dumbo.run, dumbo.main or job.run"


def boot() -> None:
    settings = Options(map(load_line, os.environ.pop(SETTINGS).split("\n")))
    sys.argv[0] = settings.first("file")
    sys.path[1:1] = map(os.path.abspath, settings["pypath"])
    sys.path.insert(
        0, os.path.dirname(os.path.abspath(sys.argv[0])) if "module" not in settings else os.getcwd()
    )
    sys.dont_write_bytecode = True
    process.python = settings.first("python", process.python)
    process.outline_path = settings.first("outline", "")
    for name in ("param", "input", "output"):
        process.given.update(name, settings[name])
    for param in settings["param"]:
        name, _, value = param.partition("=")
        os.environ[name] = value
    if "doctest" in settings:
        _doctest()
    if "job" in settings:
        _serve(settings)
    else:
        _run(settings)
    if not process.served:
        sys.exit(f"ERROR: {sys.argv[0]} {NO_JOB}")


def _serve(settings: Options) -> None:
    from dumbo.reporting import hold_counters, send_counters
    from dumbo.task import claim_streams

    claim_streams()
    hold_counters()
    process.settings = settings
    try:
        if "profile" in settings:
            from dumbo.profiles import profiled

            profiled(lambda: _run(settings))
        else:
            _run(settings)
    except SystemExit as ending:
        if process.served or ending.code:
            raise
    finally:
        send_counters()


def _doctest() -> None:
    import doctest

    name = os.path.splitext(os.path.basename(sys.argv[0]))[0]
    failed, tried = doctest.testmod(_execute(name))
    print(f"{tried - failed} of {tried} examples passed", file=sys.stderr)
    sys.exit(1 if failed else 0)


def _execute(name: str) -> ModuleType:
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = os.path.abspath(sys.argv[0])
    with open(sys.argv[0], "rb") as file:
        code = compile(file.read(), sys.argv[0], "exec", dont_inherit=True)
    exec(code, vars(module))
    return module


def _run(settings: Options) -> None:
    try:
        if "module" in settings:
            import runpy

            runpy.run_module(settings.first("module"), run_name="__main__", alter_sys=True)
        else:
            _execute("__main__")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from dumbo.failure import report

        report(error, [])
        sys.exit(1)
