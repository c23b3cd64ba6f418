"""Runs a program as Python would, for mrctl: as a task, for its outline, or as the launcher.

It is the start of the zip file that carries this package, so the Python that runs it needs nothing installed.
"""

from __future__ import annotations

import os
import sys

from dumbo.formats import load_line
from dumbo.process import HALVES, process
from dumbo.util import Options

SETTINGS = "DUMBO_TASK"  # a variable that holds lines of code


def boot() -> None:
    settings = Options(map(load_line, os.environ.pop(SETTINGS).split("\n")))
    sys.argv[0] = settings.first("file")
    sys.path[1:1] = map(os.path.abspath, settings["pypath"])
    sys.path.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])) if "module" not in settings else os.getcwd())
    sys.dont_write_bytecode = True
    process.python = settings.first("python", sys.executable)
    process.outline_path = settings.first("outline", "")
    for name in ("param", "input", "output"):
        process.given.update(name, settings[name])
    for param in settings["param"]:
        name, _, value = param.partition("=")
        os.environ[name] = value
    if "job" not in settings or sys.argv[1] not in HALVES:
        _run(settings)
        return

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
    sys.exit("ERROR: in a task, the program ended before it called dumbo.run, dumbo.main or job.run")


def _run(settings: Options) -> None:
    try:
        if "module" in settings:
            import runpy

            runpy.run_module(settings.first("module"), run_name="__main__", alter_sys=True)
            return
        main = sys.modules["__main__"] = type(sys)("__main__")
        main.__file__ = os.path.abspath(sys.argv[0])
        with open(sys.argv[0], "rb") as file:
            code = compile(file.read(), sys.argv[0], "exec", dont_inherit=True)
        exec(code, vars(main))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from dumbo.failure import report

        report(error, [])
        sys.exit(1)
