"""An output is all or nothing: it is written beside its place, and moved there by one rename."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from mrctl.storage.store import Entry, Store
from mrctl_cluster.errors import MrctlError, UsageError

SUCCESS = "_SUCCESS"
PART = re.compile(r"part-([mr]-)?\d{5,}(\.(gz|bz2|deflate|snappy|lz4|zst))?")
DRAFT_PREFIX = "_mrctl-"


class Output(NamedTuple):
    path: str
    replaces: str | None = None  # the stamp of the old output that the user agreed to lose
    tag: str = ""  # lists the parts once they are in `path`
    tag_replaces: str = ""  # the stamp of what that tag held before

    def shown(self, store: Store) -> str:
        return f"tag://{self.tag}" if self.tag else store.show(self.path)

    def draft(self, job_id: str) -> str:
        """Beside it, so that it is on the same disk, and hidden from other jobs."""
        return posixpath.join(posixpath.dirname(self.path), DRAFT_PREFIX + job_id)


class OutputTakenError(MrctlError):
    """The job's result is whole, but lies in `kept`."""

    def __init__(self, output: str, kept_as: str, kept: str) -> None:
        super().__init__(
            f"something else wrote {output} while this job ran",
            next_step=f"this job's result is whole, in {kept_as}",
        )
        self.kept = kept


def is_litter(name: str) -> bool:
    """What tools leave beside data."""
    names = (SUCCESS, "_logs", "_temporary", ".DS_Store")
    return name in names or name.startswith(DRAFT_PREFIX) or (name.startswith(".") and name.endswith(".crc"))


def claim(store: Store, path: str, overwrite: bool) -> Output:
    """Check before any work that the output can be made."""
    found = store.stat(path)
    if found is None:
        return Output(path)
    foreign = _foreign(store, found)
    if foreign:
        raise UsageError(
            f"the output {store.show(path)} exists, and {foreign}",
            next_step="choose another --output; --overwrite replaces only a job's output",
        )
    if not overwrite:
        raise UsageError(
            f"the output {store.show(path)} already exists",
            next_step="choose another --output, or replace it with --overwrite",
        )
    return Output(path, stamp_of(store, path))


def commit(store: Store, output: Output, job_id: str) -> None:
    draft = output.draft(job_id)
    if output.replaces and stamp_of(store, output.path) == output.replaces:
        with suppress(FileNotFoundError):  # another job is replacing it too; the next rename picks the winner
            store.rename(output.path, _aside(draft))
        if stamp_of(store, _aside(draft)) != output.replaces:
            _put_back(store, output, draft)
    try:
        store.rename(draft, output.path)
    except (FileExistsError, FileNotFoundError) as error:
        if not store.stat(draft) and store.stat(output.path):
            return  # an earlier try went through, and its answer was lost
        if isinstance(error, FileNotFoundError):
            raise
        kept = f"{output.path}.{job_id}"
        store.rename(draft, kept)
        raise OutputTakenError(store.show(output.path), store.show(kept), kept) from None
    finally:
        _put_back(store, output, draft)


def abandon(store: Store, output: Output, job_id: str) -> None:
    """Remove what a job left beside its output, wherever it was stopped."""
    _put_back(store, output, output.draft(job_id))
    if store.stat(output.draft(job_id)):  # HDFS refuses to delete even nothing where it may not write
        store.delete(output.draft(job_id))


def _aside(draft: str) -> str:
    return f"{draft}-old"


def _put_back(store: Store, output: Output, draft: str) -> None:
    """An output that was moved aside returns, unless another has taken its place."""
    if not (output.replaces and store.stat(_aside(draft))):
        return
    try:
        store.rename(_aside(draft), output.path)
    except FileNotFoundError:
        pass
    except FileExistsError:
        if stamp_of(store, _aside(draft)) == output.replaces:
            store.delete(_aside(draft))


def _foreign(store: Store, folder: Entry) -> str:
    if not folder.is_dir:
        return "is a file"
    for entry in store.list(folder.path):
        if entry.is_dir or not (is_litter(entry.name) or PART.fullmatch(entry.name)):
            return f"holds {entry.name}, which no job wrote"
    return ""


def stamp_of(store: Store, path: str) -> str | None:
    folder = store.stat(path)
    return stamp_from(store.list(path)) if folder and folder.is_dir else None


def stamp_from(listing: Iterable[Entry]) -> str:
    """Changes when a folder's content does, but not when the folder is renamed."""
    from hashlib import sha256

    files = [(e.name, e.size, e.mtime) for e in listing if e.name == SUCCESS or not is_litter(e.name)]
    return sha256(ascii(files).encode()).hexdigest()
