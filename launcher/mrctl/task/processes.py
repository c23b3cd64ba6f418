"""What the machine's processes are doing."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mrctl.units import KB


class Usage(NamedTuple):
    session: int
    pid: int
    busy: bool  # on a CPU, or waiting for one or for a disk
    cpu: str  # changes as it, or a child that it has waited for, uses CPU time
    resident: int  # bytes


def all_processes() -> list[Usage]:
    # Linux's ps counts in whole seconds, which would make a script that works a little look idle.
    return list(from_proc() if sys.platform == "linux" else from_ps())


def from_proc() -> Iterator[Usage]:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].decode().split()
        except OSError:
            continue
        if fields:
            resident = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
            yield Usage(int(fields[3]), int(pid), fields[0] in "RD", " ".join(fields[11:15]), resident)


def from_ps() -> Iterator[Usage]:
    columns = [word for name in ("pid", "state", "time", "rss") for word in ("-o", f"{name}=")]
    table = subprocess.run(["ps", "axS", *columns], capture_output=True, text=True, check=True).stdout
    for pid, state, cpu, resident_kb in map(str.split, table.splitlines()):
        with suppress(OSError):
            yield Usage(os.getsid(int(pid)), int(pid), state[0] in "RDU", cpu, int(resident_kb) * KB)
