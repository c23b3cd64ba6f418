"""Ends a task's scripts when the task itself gets SIGKILL. In sessions of their own, they would run on."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from contextlib import suppress

# Its stdin ends with the task, however that ends. The last whole line names the process groups that are left.
_WATCHER = 'left=; while read -r line; do left=$line; done; [ -z "$left" ] || kill -s KILL -- $left'


class Lifeline:
    def __init__(self) -> None:
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def hold(self, groups: Iterable[int]) -> None:
        """These process groups, in place of the earlier ones."""
        assert self._watcher.stdin
        with suppress(BrokenPipeError):  # someone has killed the watcher, which the task can do without
            self._watcher.stdin.write(b"".join(b"-%d " % group for group in groups) + b"\n")

    def close(self) -> None:
        self.hold(())
        self._watcher.communicate()
