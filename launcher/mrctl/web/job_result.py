"""Where a job's result is now, and a look at its start. Nothing here moves or removes it."""

from __future__ import annotations

from typing import NamedTuple

from mrctl.job.engine import Engine, Job
from mrctl.job.results import check_still_there, place_now, result_files
from mrctl.storage.store import Store
from mrctl.storage.walk import is_hidden
from mrctl.web.preview import Preview, preview_files


class Result(NamedTuple):
    store: Store
    path: str
    parts: int
    size: int
    preview: Preview


def find_result(engine: Engine, job: Job) -> Result:
    """Raises if it is gone, or another output has taken its place."""
    record, finished = job.record, job.ended()
    check_still_there(engine.store, record, finished)
    store, path = place_now(engine.store, record, finished.result or "")
    # A jar or an output format may name its files as it likes.
    parts = [e for e in result_files(store, record, path) if not (e.is_dir or is_hidden(e))]
    return Result(store, path, len(parts), sum(part.size for part in parts), preview_files(store, parts))
