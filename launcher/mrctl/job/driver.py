"""The process that runs a job and commits its output, with or without a client."""

from __future__ import annotations

import os
import signal
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, TypeVar

from mrctl.job.events import FAILED, KILLED, SUCCEEDED, Finished, Note, error_fields
from mrctl.job.output import PART, SUCCESS, OutputTakenError, commit, stamp_from
from mrctl.job.record import JobFolder, Record
from mrctl.storage import outages
from mrctl.storage.store import Store
from mrctl.task.report import UNFINISHED
from mrctl_cluster.errors import MrctlError, from_os_error

_T = TypeVar("_T")


class KilledError(Exception):
    pass


class Work(Protocol):
    """One kind of job on one engine."""

    def run(self, folder: JobFolder) -> Finished:
        """Returns once the job has succeeded. Raises `KilledError` when asked to stop."""

    def so_far(self) -> Finished:
        """The counters and such of a job that did not succeed."""


def check_not_killed(folder: JobFolder) -> None:
    if folder.has("kill"):
        raise KilledError


def detach(folder: JobFolder) -> None:
    """Cut a forked process loose from its terminal and its parent's pipes."""
    os.setsid()
    os.chdir("/")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log = os.open(f"{folder.path}/driver.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, 1)
    os.dup2(log, 2)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: folder.mark("kill"))


def outcome_of(work: Work, folder: JobFolder) -> Finished:
    try:
        return work.run(folder)
    except KilledError:
        return replace(work.so_far(), state=KILLED)
    except OutputTakenError as error:
        return replace(work.so_far(), result=error.kept, error=error_fields(error))
    except MrctlError as error:
        return replace(work.so_far(), error=error_fields(error))
    except OSError as error:
        return replace(work.so_far(), error=error_fields(from_os_error(error)))
    except Exception as error:
        fault = MrctlError(
            f"mrctl itself failed: {error!r}", detail=traceback.format_exc(), next_step="please report this"
        )
        return Finished(FAILED, error=error_fields(fault))


def open_parts(store: Store, record: Record) -> None:
    """Nobody sees the folder before it is whole, so its mark of success need not wait."""
    store.mkdir(record.parts_dir)
    store.write(f"{record.parts_dir}/{SUCCESS}", [])


def close_parts(store: Store, folder: JobFolder, so_far: Finished, parts: int | None) -> Finished:
    """Commit a job's result, which has `parts` parts where that is known."""
    record, output = folder.record, folder.record.output

    def check() -> str:
        whole = []
        for entry in list(store.list(record.parts_dir)):
            if entry.name.startswith(UNFINISHED):
                store.delete(entry.path)
            else:
                whole.append(entry)
        names = [entry.name for entry in whole]
        if parts is not None and (SUCCESS not in names or sum(1 for n in names if PART.fullmatch(n)) < parts):
            raise MrctlError(
                f"something removed files from {store.show(record.parts_dir)} while the job ran",
                next_step=f"run it again: mrctl jobs rerun {record.id}",
            )
        return stamp_from(whole)

    stamp = through_outages(check, folder)
    if output and output.tag:
        from mrctl.job.tag_output import commit_tag

        through_outages(lambda: commit_tag(store, output, record.id), folder)
    elif output:
        through_outages(lambda: commit(store, output, record.id), folder)
    return replace(so_far, state=SUCCEEDED, result=output.path if output else record.parts_dir, stamp=stamp)


def through_outages(action: Callable[[], _T], folder: JobFolder) -> _T:
    """The user is told once, and may still kill the job."""
    told = False

    def waiting(error: MrctlError) -> None:
        nonlocal told
        if not told:
            told = True
            folder.emit(Note(f"{error.what}; waiting for it"))
        check_not_killed(folder)

    return outages.through_outages(action, waiting)


def patient_once_begun(action: Callable[[], _T], folder: JobFolder) -> _T:
    """A job with work to lose waits for the cluster. One that has none yet is refused at once."""
    return through_outages(action, folder) if "submitted" in folder.latest_events() else action()
