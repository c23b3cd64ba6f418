"""Hours of work should not be lost to a NameNode that restarts."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from mrctl.storage.hdfs_errors import DataNodeError, SafeModeError
from mrctl_cluster.errors import MrctlError, UnreachableError

OUTAGE_S = 900  # as long as Hadoop's own daemons wait for each other
_T = TypeVar("_T")


def through_outages(action: Callable[[], _T], waiting: Callable[[MrctlError], None] | None = None) -> _T:
    """Repeat `action` until HDFS takes it. `waiting` hears of each failure, and may raise to give up."""
    deadline = time.monotonic() + OUTAGE_S
    while True:
        try:
            return action()
        except (UnreachableError, SafeModeError) as error:
            if isinstance(error, DataNodeError) or time.monotonic() > deadline:
                raise
            if waiting:
                waiting(error)
        time.sleep(1)
