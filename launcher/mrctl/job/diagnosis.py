"""Puts a task's failure into words: what failed, where, and what to do next."""

from __future__ import annotations

import re
import signal

from mrctl.task.faults import Failure
from mrctl_cluster.errors import MrctlError

_SHOWN_LINES = 15
# Every job imports this module and few need these patterns, so none is compiled here.
_MISSING_LIBRARY = (
    r"No module named '?([\w.]+)|Can't locate (\S+) in @INC|cannot load such file -- (\S+)"
    r"|Failed opening required '([^']+)|there is no package called .([\w.]+)|Cannot find module '([^']+)"
    r"|error while loading shared libraries: ([^:]+)|version .(GLIBC\S+). not found"
    r"|Call to undefined function ((?:mb|curl|gmp|simplexml)_\w+)"
)
_OUT_OF_MEMORY = (
    r"MemoryError|[Oo]ut of memory|Allowed memory size|bad_alloc"
    r"|(failed to|[Cc]annot) allocate (memory|vector)"
)
_INVALID_BYTES = (
    r"Unicode(De|En)codeError|invalid byte sequence|Malformed UTF-8|does not map to Unicode"
    r"|input string \d+ is invalid|invalid multibyte string|Encoding::\w+Error"
)
_SYNTAX = r"(?m)SyntaxError|IndentationError|TabError|[Ss]yntax error|Parse error|^Error: unexpected"
# The Python API shows the record at fault. Its words are data, and may spell any of these errors.
_RECORD = r"(?m)^The (mapper|combiner|reducer) was at key .*"
_NO_COMMAND = r"([^\s:]+): (?:command )?not found"
_NO_FILE = r"No such file or directory"
_LINE = (
    r'(?m)File "(?P<a>[^"/][^"]*)", line (?P<an>\d+)|(?:at|in) (?P<b>[^\s/]\S*) (?:on )?line (?P<bn>\d+)'
    r"|^(?:\w*awk: )?(?P<c>[^\s:/][^:\n]*\.\w+):(?: line )?(?P<cn>\d+):"
)
_PYTHON_2 = (
    (r"Missing parentheses in call to '(print|exec)'", r"write \1(...), with parentheses"),
    (r"print *>>", "write print(..., file=sys.stderr)"),
    (r"except [\w.]+ *, *\w+ *:", "write `except Error as name:`"),
    (r"raise \w+ *,.*\n.*\n *SyntaxError", "write `raise Error(message)`"),
    (r"<>.*\n.*\n *SyntaxError", "write != for <>"),
    (r"\dL\b.*\n.*\n *SyntaxError", "drop the L after the number"),
    (r"leading zeros in decimal integer", "write an octal number as 0o755"),
    (r"name 'xrange' is not", "write range for xrange"),
    (r"name 'raw_input' is not", "write input for raw_input"),
    (r"name '(unicode|basestring)' is not", r"write str for \1"),
    (r"name 'long' is not", "write int for long"),
    (r"name 'unichr' is not", "write chr for unichr"),
    (r"name 'reduce' is not", "add `from functools import reduce`"),
    (r"no attribute 'iter(items|keys|values)'", r"write .\1() for .iter\1()"),
    (r"no attribute 'has_key'", "write `key in d` for d.has_key(key)"),
    (r"no attribute 'maxint'", "write sys.maxsize for sys.maxint"),
    (r"No module named 'urllib2'", "import urllib.request for urllib2"),
    (r"No module named 'urlparse'", "import urllib.parse for urlparse"),
    (r"No module named '(c?StringIO)'", r"import io for \1"),
    (r"No module named 'cPickle'", "import pickle for cPickle"),
)
MORE_MEMORY = "give each task more with --memory, such as --memory 4GB, or have the script hold less"
_MORE = "all of its stderr: mrctl jobs logs @"


class ScriptError(MrctlError):
    """A script ended badly, for a reason that only its author can tell."""

    role = ""


def explain(failure: Failure, node: str = "", *, in_job: bool = True) -> MrctlError:
    """`node` is empty on the user's own machine."""
    who = f"{failure.role} {failure.label}"
    tail = failure.stderr.rstrip().splitlines()[-_SHOWN_LINES:]
    failure = failure._replace(stderr=re.sub(_RECORD, "", failure.stderr))
    known = _known_cause(failure, who, node)
    what, next_step = known or (
        f"{who} {ending(failure.status)}",
        _fix(failure) + (f"; {_MORE}" if in_job else ""),
    )
    error = (MrctlError if known else ScriptError)(
        what,
        where=", ".join(filter(None, (f"on {node}" if node else "", failure.place))),
        next_step=next_step,
        detail="\n    ".join(
            [f"Last lines of the {failure.role or 'task'}'s stderr:", *(line[:500] for line in tail)]
        )
        if tail
        else "",
    )
    if isinstance(error, ScriptError):
        error.role = failure.role
    return error


def _known_cause(failure: Failure, who: str, node: str) -> tuple[str, str] | None:
    if failure.kind == "exit":
        return _cause_in_stderr(failure, who, node)
    if failure.kind == "start" and failure.status == 127:
        return _not_installed(failure.text, who, node)
    if failure.kind == "start":
        return (
            f"{who} cannot start: {failure.text}",
            "a compiled program must be built for the system and CPU that run the task",
        )
    if failure.kind == "idle":
        return (
            f"{who} timed out: it used no CPU and moved no data for {failure.text}",
            "find what it waits for; if waiting is its job, raise --timeout",
        )
    if failure.kind == "memory":
        return f"{who.strip() or 'a task'} ran out of memory: {failure.text}", MORE_MEMORY
    if failure.kind == "disk":
        elsewhere = (
            "use --reducers N to spread the load" if node else "set TMPDIR to a folder on a larger disk"
        )
        return (
            f"the disk is full: {failure.text}",
            failure.next_step or f"free some space there, or {elsewhere}",
        )
    check = "check the cluster with `mrctl cluster status`, then run again" if node else "run the job again"
    return failure.text, failure.next_step or check


def _cause_in_stderr(failure: Failure, who: str, node: str) -> tuple[str, str] | None:
    stderr = _last_words(failure.stderr)
    ended = f"{who} {ending(failure.status)}"
    for pattern, fix in _PYTHON_2 if 'File "' in stderr else ():
        if found := re.search(pattern, stderr):
            return (
                f"{ended}: it is Python 2 code, and ran on Python 3",
                f"{_fix(failure)}: {found.expand(fix)}",
            )
    if found := re.search(_MISSING_LIBRARY, stderr):
        place = "on every worker" if node else "here"
        return (
            f"{ended}: the library {found[found.lastindex or 0]} is missing",
            f"if it is a file of yours, ship it with --file; if not, install it {place}",
        )
    if re.search(_OUT_OF_MEMORY, stderr):
        return f"{ended}: it ran out of memory", MORE_MEMORY
    if failure.status in (-signal.SIGKILL, 128 + signal.SIGKILL):
        return f"{ended}, as happens when memory runs out", MORE_MEMORY
    if re.search(_INVALID_BYTES, stderr):
        return (
            f"{ended}: it met bytes that are not valid UTF-8",
            "have it read bytes or replace bad ones (Ruby: line.scrub; Python: errors='replace'), "
            "or run it with --env LC_ALL=C",
        )
    if re.search(_SYNTAX, stderr):
        return f"{ended}: it has a syntax error", _fix(failure)
    if failure.status == 127 and (found := re.search(_NO_COMMAND, stderr)):
        return _not_installed(found[1], who, node)
    if "No space left on device" in stderr:
        return f"{ended}: the disk is full", "free some space there, then run again"
    if re.search(_NO_FILE, stderr):
        return (
            f"{ended}: it did not find a file",
            "a task sees only what was shipped: add the file with --file",
        )
    return None


def _last_words(stderr: str) -> str:
    """What the script said as it died, without the warnings that it lived through."""
    _, traceback, rest = stderr.rpartition("Traceback (most recent call last):")
    frame = re.compile(r"\s+(from|at) |#\d+ |Stack trace:|\s*$")
    lines = [line for line in stderr.splitlines() if not frame.match(line)]
    return rest if traceback else "\n".join(lines[-6:])


def _not_installed(program: str, who: str, node: str) -> tuple[str, str]:
    what = f"{who} needs {program}, which is not installed {'there' if node else 'here'}"
    if program.startswith("python2"):
        return (
            f"{what}: it is Python 2 code",
            "name python3 in its #! line or command; each run then names a fix",
        )
    return what, f"check the name, or install it {'on every worker' if node else 'on this machine'}"


def ending(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _fix(failure: Failure) -> str:
    places = [[group for group in found.groups() if group] for found in re.finditer(_LINE, failure.stderr)]
    if not places:
        return f"fix the {failure.role}"
    name, line = places[-1 if 'File "' in failure.stderr else 0]  # only Python names the innermost call last
    return f"fix {name} line {line}"
