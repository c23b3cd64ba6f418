"""The process that runs a job and commits its output, with or without a client."""

from __future__ import annotations

import os
import signal
import traceback
from dataclasses import replace
from typing import Protocol

from mrctl.job.events import FAILED, KILLED, SUCCEEDED, Finished, error_fields
from mrctl.job.output import SUCCESS, OutputTakenError, commit, stamp_of
from mrctl.job.record import JobFolder, Record
from mrctl.storage.store import Store
from mrctl.task.report import UNFINISHED
from mrctl_cluster.errors import MrctlError, from_os_error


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


def close_parts(store: Store, record: Record, so_far: Finished) -> Finished:
    for entry in list(store.list(record.parts_dir)):
        if entry.name.startswith(UNFINISHED):
            store.delete(entry.path)
    if not record.output:
        return replace(so_far, state=SUCCEEDED, result=record.parts_dir)
    stamp = stamp_of(store, record.parts_dir)
    commit(store, record.output, record.id)
    return replace(so_far, state=SUCCEEDED, result=record.output.path, stamp=stamp)
