"""Finds the job that the user means: by id, by the start of one, by name, or `@` for the latest."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mrctl.job.engine import Engine, Job, Unreadable
from mrctl_cluster.errors import UnreachableError, UsageError

LATEST = "@"


def all_jobs(
    engines: Sequence[Engine],
    key: str | None,
    limit: int | None,
    say: Callable[[str], None] | None = None,
    unreadable: list[Unreadable] | None = None,
) -> list[tuple[Engine, Job]]:
    """The newest first. With `say`, a cluster that does not answer is mentioned and passed over."""
    found = []
    for engine in engines:
        try:
            found += [(engine, job) for job in engine.jobs(key, limit, unreadable)]
        except UnreachableError as error:
            if not say or len(engines) == 1:
                raise
            say(f"leaving out the jobs of cluster {engine.cluster}: {error.what}")
    return sorted(found, key=lambda pair: -pair[1].record.created)[:limit]


def find_job(engines: Sequence[Engine], key: str) -> tuple[Engine, Job]:
    """Of several jobs with one name, the latest."""
    if not key:
        raise UsageError("the job's id is empty", next_step="give an id, a name or @")
    for engine in engines[:1]:  # a whole id that is known here needs no connection
        for job in engine.jobs(key) if len(engines) > 1 else ():
            if job.record.id == key:
                return engine, job
    unreadable: list[Unreadable] = []
    wanted, limit = (None, 1) if key == LATEST else (key, None)
    found = all_jobs(engines, wanted, limit, unreadable=unreadable)
    by_id = [pair for pair in found if key == pair[1].record.id]
    exact = by_id or [pair for pair in found if key in (LATEST, pair[1].record.name)]
    for error, created in () if by_id else unreadable:
        if created > exact[0][1].record.created if exact else not found:
            error.what = f"{key} may mean a job that cannot be read: {error.what}"
            error.next_step = f"name the job by its id, or {error.next_step}"
            raise error
    if exact or len(found) == 1:
        return (exact or found)[0]
    if found:
        ids = ", ".join(job.record.id for _, job in found[:5])
        raise UsageError(f"{key} is the start of several ids: {ids}", next_step="give more of the id")
    raise UsageError(
        "you have no jobs yet" if key == LATEST else f"there is no job {key}",
        next_step="see which there are with `mrctl jobs list`; --cluster NAME looks on another cluster",
    )
