"""What the machine's processes are doing."""

from __future__ import annotations

import os
import re
import resource
import stat
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from glob import glob
from typing import NamedTuple

from mrctl.units import KB, MB

_PEAK = re.compile(rb"VmHWM:\s*(\d+)")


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


def writers_of(pipes: Collection[int]) -> list[int]:
    """The processes that can write to the pipes with these inodes. Only Linux tells."""
    names = {f"pipe:[{inode}]" for inode in pipes}
    found = []
    for link in glob("/proc/[0-9]*/fd/*"):
        with suppress(OSError):
            if os.readlink(link) in names and os.lstat(link).st_mode & stat.S_IWUSR:
                found.append(int(link.split("/")[2]))
    return found


def cpu_seconds() -> float:
    """Of this process, and of the children that it has waited for."""
    return sum(map(cpu_of, map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))))


def cpu_of(usage: resource.struct_rusage) -> float:
    return usage.ru_utime + usage.ru_stime


class PeakGauge:
    """The most memory that the largest process of a session, just started by us, ever held.

    The kernel tells when the process ends, but Linux starts that figure at the size of its parent. One that
    stays smaller than we are is therefore read while it lives, ever more rarely.
    """

    def __init__(self, session: int) -> None:
        self._session = session
        self._floor = _peak_of("self") + MB if sys.platform == "linux" else 0
        self._seen = 0

    @property
    def needs_looks(self) -> bool:
        return self._seen < self._floor

    def look(self, *, at_children: bool) -> None:
        pids = [str(self._session)]
        for pid in filter(str.isdigit, os.listdir("/proc")) if at_children else ():
            with suppress(OSError):
                if int(pid) > self._session and os.getsid(int(pid)) == self._session:
                    pids.append(pid)
        self._seen = max(self._seen, *map(_peak_of, pids))

    def peak(self, usage: resource.struct_rusage) -> int:
        told = usage.ru_maxrss * (1 if sys.platform == "darwin" else KB)
        return told if told > self._floor else self._seen


def _peak_of(pid: str) -> int:
    with suppress(OSError), open(f"/proc/{pid}/status", "rb", buffering=0) as file:
        if found := _PEAK.search(file.read(4 * KB)):
            return int(found[1]) * KB
    return 0
