"""The profile of a Python program's job, summed over its tasks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mrctl.job.engine import Engine
from mrctl.job.side_results import list_side_results, read_side_result
from mrctl_cluster.errors import MrctlError, UsageError

if TYPE_CHECKING:
    from pstats import Stats


def profile_of(engine: Engine, job_id: str) -> Stats:
    from dumbo.profiles import SIDE_RESULT, merged

    if SIDE_RESULT not in list_side_results(engine, job_id):
        raise UsageError(f"job {job_id} has no profile", next_step="run a Python program with --profile")
    try:
        return merged(b"".join(read_side_result(engine, job_id, SIDE_RESULT)).splitlines())
    except ValueError as error:
        raise MrctlError(
            f"the side result {SIDE_RESULT} of job {job_id} is no profile",
            next_step="give the program's own side result another name",
        ) from error
