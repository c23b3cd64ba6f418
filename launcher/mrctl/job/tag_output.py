"""A tag as a job's output: the parts become a batch of blobs, and then the tag lists them."""

from __future__ import annotations

import posixpath

from mrctl.job.output import PART, Output, OutputTakenError, commit
from mrctl.storage.store import Store
from mrctl.storage.tags.catalog import TagStore
from mrctl.storage.tags.holds import Hold
from mrctl.storage.tags.manifest import SCHEME, Blob, Tag, new_id
from mrctl.storage.tags.shelf import Shelf
from mrctl.storage.walk import is_hidden, walk
from mrctl_cluster.errors import UsageError


class _TakenError(Exception):
    pass


def claim_tag(tags: TagStore, text: str, overwrite: bool) -> Output:
    """An empty tag is as good as none, and keeps its attributes and its guests."""
    name = tags.canonical(text)
    shelf, tag = tags.writable(name)
    for entry in tag.entries:
        if not (isinstance(entry, Blob) and PART.fullmatch(posixpath.basename(entry.path))):
            held = entry.name if isinstance(entry, Blob) else tags.show_link(name, entry)
            raise UsageError(
                f"the output {SCHEME}{name} exists, and holds {held}, which no job wrote",
                next_step="choose another --output; --overwrite replaces only a job's output",
            )
    if tag.entries and not overwrite:
        raise UsageError(
            f"the output {SCHEME}{name} already exists",
            next_step="choose another --output, or replace it with --overwrite",
        )
    shelf.set_up()
    return Output(f"{shelf.blobs_dir}/{new_id()}", tag=name, tag_replaces=_stamp(tag))


def commit_tag(store: Store, output: Output, job_id: str) -> None:
    """May be repeated. A try that the connection cuts short leaves its hold, which covers the wait."""
    blobs_dir, batch = posixpath.split(output.path)
    shelf = Shelf(store, posixpath.dirname(blobs_dir))
    hold = Hold.take(shelf, [batch])
    hold.hand_over()
    commit(store, output, job_id)
    folder = store.stat(output.path)
    assert folder
    shelf.open_batch(folder.path, list(walk(store, folder, folders=True))[1:])
    parts = tuple(
        Blob(file.path, file.path.removeprefix(f"{folder.path}/"), file.size)
        for file in walk(store, folder, is_hidden)
    )

    def fill(tag: Tag) -> Tag:
        if tag.entries and _stamp(tag) != output.tag_replaces:
            raise _TakenError
        return tag._replace(entries=parts, records="")

    owner, _, name = output.tag.rpartition("/")
    try:
        shelf.update(name, fill, job_id)
    except _TakenError:
        kept = f"{name[:500]}:{job_id}"
        if owner:  # a guest makes no tags there, so the hold stays for its day
            raise OutputTakenError(SCHEME + output.tag, store.show(output.path), output.path) from None
        shelf.update(kept, fill, job_id)
        hold.release()
        raise OutputTakenError(SCHEME + output.tag, SCHEME + kept, output.path) from None
    hold.release()


def _stamp(tag: Tag) -> str:
    from hashlib import sha256

    return sha256(ascii(tag.entries).encode()).hexdigest()
