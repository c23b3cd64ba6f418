"""Tells the user why a task failed: with the program's own traceback, and the record that it was at."""

from __future__ import annotations

import os
import reprlib
import sys
import traceback

from dumbo.errors import Error
from dumbo.roles import Role

_ROOT = os.path.dirname(os.path.dirname(__file__))
_NO_PAIR = ("values to unpack", "cannot unpack", "object is not iterable")


def report(error: BaseException, roles: list[Role]) -> None:
    """`roles` are in the order in which the data passes them."""
    if isinstance(error, KeyboardInterrupt):
        return
    at_fault = next(((role, place) for role in reversed(roles) if (place := role.current())), None)
    summary = traceback.TracebackException.from_exception(error)
    hidden = {*_own_files(), "<frozen runpy>"}
    is_ours = summary.stack[-1].filename in hidden
    if is_ours and isinstance(error, BrokenPipeError):  # a reader such as head has seen enough
        return
    cause: traceback.TracebackException | None = summary
    while cause:
        cause.stack[:] = [frame for frame in cause.stack if frame.filename not in hidden]
        cause = cause.__cause__ or cause.__context__
    lines = [f"ERROR: {error}\n"] if isinstance(error, Error) and is_ours else list(summary.format())
    if isinstance(error, SystemExit):
        lines.append("A task must not exit before its input ends.\n")
    if at_fault:
        role, place = at_fault
        if is_ours and not summary.stack and any(words in str(error) for words in _NO_PAIR):
            lines.append(f"The {role.name} must yield pairs, as in: yield key, value\n")
        shown = ", ".join(f"{name} {_shortened(item)}" for name, item in zip(("key", "value"), place))
        lines.append(f"The {role.name} was at {shown}\n")
    sys.stderr.write("".join(lines))


def _own_files() -> set[str]:
    """As tracebacks name them: bytecode in a zip file has only the path inside it."""
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == "dumbo"]
    paths = {str(module.__file__).removesuffix("c") for module in modules}
    return paths | {os.path.relpath(path, _ROOT) for path in paths}


def _shortened(item: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 300
    try:
        return shortener.repr(item)
    except ValueError:  # a number with thousands of digits
        return f"<{type(item).__name__}>"
