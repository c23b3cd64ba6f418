"""How a task fails. The facts are gathered here; `job.diagnosis` puts them into words."""

from __future__ import annotations

from typing import NamedTuple


class Failure(NamedTuple):
    kind: str  # exit, start, idle, memory, input, limit, disk or system
    text: str = ""
    role: str = ""
    label: str = ""
    status: int = 0  # negative: the signal that ended it
    stderr: str = ""
    place: str = ""
    next_step: str = ""

    @property
    def may_pass_elsewhere(self) -> bool:
        """Whether the node is to blame, not the job."""
        return self.kind in ("disk", "system")


class TaskError(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.text)
        self.failure = failure
        self.lines_read = 0  # how far the script got in its input
