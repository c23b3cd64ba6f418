"""Removes the blobs that nothing uses. It touches nothing outside the user's own shelf.

The order makes it safe beside any other command, with any grace period. It announces itself, lists the blobs,
reads the tags, and only then reads the holds. A blob that entered a tag too late to be seen there did so
under a hold, and no hold disappears while a collection runs.
"""

from __future__ import annotations

import time
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from mrctl.storage.parallel import map_all
from mrctl.storage.store import Entry
from mrctl.storage.tags.holds import HOLD, RELEASED, Hold, held_batches, is_alive
from mrctl.storage.tags.manifest import BATCH
from mrctl.storage.tags.shelf import REMOVED, Shelf
from mrctl.storage.walk import is_hidden, walk


class Collected(NamedTuple):
    removed: list[Entry]
    young: list[Entry]  # unused, but within the grace period
    held: list[Entry]  # in no tag, but in use


def collect(shelf: Shelf, grace_s: float, *, dry_run: bool = False) -> Collected:
    store = shelf.store
    with nullcontext() if dry_run else Hold.take(shelf, (), shelf.sweeps_dir) as sweep:
        spent = _spent_holds(shelf, sweep)
        for path in () if dry_run else spent:
            store.delete(path)
        batches = [entry for entry in shelf.listing(shelf.blobs_dir) if BATCH.fullmatch(entry.name)]
        contents = map_all(partial(_blobs_in, shelf), batches)
        tags = map_all(shelf.find, shelf.names())
        listed = {blob.path for tag in tags if tag for blob in tag.blobs}
        holds = [e for e in shelf.listing(shelf.holds_dir) if e.name.endswith(HOLD) and e.path not in spent]
        held = {batch for found in map_all(partial(held_batches, store), holds) for batch in found}
        if sweep:
            sweep.check()
    in_tags = set(map(shelf.batch_of, listed))
    result, doomed = Collected([], [], []), []
    for batch, blobs in zip(batches, contents):
        unlisted = [blob for blob in blobs or () if blob.path not in listed]
        if blobs is None or batch.name in held:
            result.held.extend(unlisted)
        elif grace_s and time.time() - batch.mtime < grace_s:
            result.young.extend(unlisted)
        else:
            result.removed.extend(unlisted)
            doomed += [blob.path for blob in unlisted] if batch.name in in_tags else [batch.path]
    doomed += [entry.path for entry in shelf.listing(shelf.tags_dir) if entry.name.startswith(REMOVED)]
    map_all(store.delete, [] if dry_run else doomed)
    return result


def _spent_holds(shelf: Shelf, own: Hold | None) -> dict[str, None]:
    """What has run out, and what was released unless another collection has yet to see it."""
    holds, sweeps = shelf.listing(shelf.holds_dir), shelf.listing(shelf.sweeps_dir)
    spent = [entry.path for entry in (*holds, *sweeps) if not is_alive(entry)]
    if all(not is_alive(sweep) or (own and sweep.path == own.path) for sweep in sweeps):
        for mark in (entry.path for entry in holds if entry.name.endswith(RELEASED)):
            spent += [mark.removesuffix(RELEASED), mark]
    return dict.fromkeys(spent)


def _blobs_in(shelf: Shelf, batch: Entry) -> list[Entry] | None:
    """None for one that has just gone, or that a guest has yet to open."""
    try:
        return list(walk(shelf.store, batch, is_hidden))
    except (FileNotFoundError, PermissionError):
        return None
