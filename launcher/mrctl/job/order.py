"""How a job's lines are sorted and shared among its reducers."""

from __future__ import annotations

import math
import os
import re
import shlex
import subprocess

from mrctl.job.spec import JobSpec
from mrctl.task.plan import Order
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

_BYTES_PER_REDUCER = 256 * MB
_MAX_AUTO_REDUCERS = 200
# The options that GNU's and BSD's sort share, and that mean the same when runs are merged.
_POSITION = r"\d+(\.\d+)?[bdfghiMnrV]*"
_OPTION = re.compile(
    rf"(-[bdfghiMnrVsu]*k ?|--key[= ]){_POSITION}(,{_POSITION})? |-[bdfghiMnrVsu]+ "
    r"|--(reverse|stable|unique|ignore-(case|leading-blanks)|((general-|human-)?numeric|month|version)-sort) "
)


def order_of(spec: JobSpec, checked_sort_args: tuple[str, ...], unpacked_bytes: int) -> Order:
    if spec.reducer is None:
        return Order(0)
    reducers = auto_reducers(unpacked_bytes) if isinstance(spec.reducers, str) else spec.reducers or 1
    return Order(reducers, os.fsencode(spec.separator), spec.key_fields, checked_sort_args)


def auto_reducers(unpacked_bytes: int) -> int:
    """By the input alone, so that both engines make the same parts."""
    return min(math.ceil(unpacked_bytes / _BYTES_PER_REDUCER) or 1, _MAX_AUTO_REDUCERS)


def sort_args(spec: JobSpec) -> tuple[str, ...]:
    if not (spec.sort and spec.sort.strip()):
        return ()
    rest = " ".join(spec.sort.split()) + " "
    while found := _OPTION.match(rest):
        rest = rest[found.end() :]
    if rest:
        separates = rest.startswith(("-t", "--field"))
        raise UsageError(
            f"--sort cannot take {rest.split()[0]}",
            next_step="use --separator" if separates else "give keys and orders, such as '-k1,1 -k2,2nr'",
        )
    if len(os.fsencode(spec.separator)) != 1:
        raise UsageError(
            "--sort needs a separator of one byte, as `sort` does", next_step="change --separator"
        )
    args = ("-t", spec.separator.replace("\0", r"\0"), *spec.sort.split())
    if spec.reducers not in (None, 1) and any(re.match(r"-\w*u|--unique", arg) for arg in args):
        raise UsageError("--sort -u needs all lines in one reducer", next_step="drop --reducers, or -u")
    tried = subprocess.run(["sort", *args], input="", capture_output=True, text=True, errors="replace")
    if tried.returncode:
        what = f"sort refuses {shlex.quote(spec.sort)}"
        raise UsageError(what, detail=tried.stderr, next_step="fix --sort; `man sort` explains the keys")
    return args
