"""A program's outline: its steps and their options, as data. mrctl makes the job from it.

The program's Python has the program's libraries, and mrctl's has mrctl's, so each runs in its own.
"""

from __future__ import annotations

import os
import sys

from dumbo.literals import dump
from dumbo.process import process
from dumbo.step import shape_of
from dumbo.util import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.core import Job
    from dumbo.hints import Any


def launch(job: Job) -> int:
    process.jobs += 1
    outline = dump(_outline(job)).encode()
    if process.outline_path:
        with open(process.outline_path, "wb") as file:
            file.write(outline)
        sys.exit(0)
    from dumbo.cmd import submit

    return submit(outline)


def _outline(job: Job) -> dict[str, Any]:
    main = sys.modules["__main__"]
    steps = []
    for number, step in enumerate(job.steps):
        opts = Options(step.opts)
        for name, value in job.opts:
            # A repeat would lose its place at the front.
            if value not in step.opts[name] and not (step.reads and name == "input"):
                opts.add(name, value)
        if step.reads:
            opts.remove("inputformat")
            opts.update("addpath", [value for value in opts.pop("addpath") if value == "iter"])
            if "records" not in step.opts:
                opts.remove("records")
        if number + 1 < len(job.steps):
            opts.remove("outputformat")
        initializer = step.initializer or job.initializer
        if initializer:
            initializer(opts)
        steps.append(
            {
                "number": number,
                "reads": step.reads,
                "roles": [*step.roles, *(["reader"] if step.reader else [])],
                "options": [[str(name), _as_text(value)] for name, value in opts],
            }
        )
    files = (
        vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)
    )
    return {
        "file": os.path.abspath(getattr(main, "__file__", None) or ""),
        "module": main.__spec__.name if main.__spec__ else None,
        "python": process.python,
        "job": process.jobs,
        "shape": shape_of(job.steps),
        "steps": steps,
        "imported": [os.path.abspath(file) for file in files if isinstance(file, str) and _is_own(file)],
        "path": [os.path.abspath(folder) for folder in map(str, sys.path) if _is_own(folder)],
    }


def _as_text(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _is_own(path: str) -> bool:
    """As opposed to Python's, an installed library's or this package's."""
    whole = os.path.abspath(path) + os.sep
    homes = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)
    return not (whole.startswith(homes) or "/site-packages/" in whole or "/dist-packages/" in whole)
