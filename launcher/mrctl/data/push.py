"""Adds data to a tag. The tag changes once, when all of it has arrived."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from mrctl.data.batch import Packing, new_batch
from mrctl.data.choosing import Choice, choose
from mrctl.job.diagnosis import explain
from mrctl.job.engine import Engine, Watcher
from mrctl.job.inputs import tag_sources
from mrctl.job.scratch import Scratch
from mrctl.storage.local import LocalStore
from mrctl.storage.parallel import map_all
from mrctl.storage.tags.catalog import holding
from mrctl.storage.tags.edits import added, change, moved_link, refuse_emptying
from mrctl.storage.tags.manifest import Blob, Link, Tag, is_tag
from mrctl.task.faults import TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Source
from mrctl.task.records import checked_rule
from mrctl.task.source import file_bytes
from mrctl_cluster.errors import UsageError


class Pushed(NamedTuple):
    tag: Tag
    files: int
    read: int  # bytes
    blobs: list[Blob]


def push(
    engine: Engine,
    name: str,
    choice: Choice,
    packing: Packing,
    watcher: Watcher,
    *,
    records: str | None = None,
    replace: bool = False,
    update: bool = False,
) -> Pushed:
    """`replace` drops all that the tag held, and `update` the files of the same names."""
    if replace and update:
        raise UsageError("--replace and --update contradict each other", next_step="keep one of them")
    if packing.replicas and not engine.cluster:
        raise UsageError("only a cluster keeps replicas", next_step="leave out --replicas")
    checked_rule(records or "")
    shelf, before = engine.tags.writable(name)
    with Scratch() as scratch:
        found, notes = choose(choice, engine, scratch, engine.tags.canonical(name) if update else "")
        for note in notes:
            watcher.say(f"note: {note}")
        sources = [s._replace(records=checked_rule(records or s.records or before.records)) for s in found]
        size = sum(source.size for source in sources)
        if before.entries and (replace or update) and not packing.chunk_bytes:
            _check_packed(sources, engine)
        with new_batch(shelf, sources, packing, engine.store, _progress(watcher, size)) as blobs:
            names = {blob.name for blob in blobs} if update else set()

            def edit(tag: Tag) -> Tag:
                kept = tuple(e for e in tag.entries if not (isinstance(e, Blob) and e.name in names))
                rule = _rule_after(
                    tag._replace(entries=()) if replace else tag, blobs[-1].records, bool(records)
                )
                return added(tag._replace(entries=kept, records=rule), blobs, replace=replace)

            tag = change(engine.tags, name, edit)
    for twin in _twins(tag, names)[:1]:
        watcher.say(f"note: --update goes by the path as you give it, so the tag still holds {twin}")
    return Pushed(tag, len(sources), size, blobs)


def _twins(tag: Tag, names: set[str]) -> list[str]:
    """Its other files that may be the same as these, named from another folder."""

    def endings(name: str) -> set[str]:
        return {name[found.end() :] for found in re.finditer("/", name)}

    shorter = {ending for name in names for ending in endings(name)}
    others = (blob.name for blob in tag.blobs if names and blob.name not in names)
    return [other for other in others if other in shorter or endings(other) & names]


def _rule_after(tag: Tag, of_addition: str, asked_for: bool) -> str:
    """An addition never changes how the tag's linked paths are read, which go by the tag's rule."""
    if any(isinstance(entry, Link) and not is_tag(entry.target) for entry in tag.entries):
        return tag.records
    return of_addition if asked_for or not (tag.entries or tag.records) else tag.records


def copy_tag(engine: Engine, source: str, target: str, watcher: Watcher, *, overwrite: bool) -> Tag:
    """Two tags of one owner share their blobs.

    Between owners the blobs are copied. Nobody can see another user's tags, so this is what keeps one
    user's `gc` from ever touching what another's tag lists.
    """
    tags = engine.tags
    source, target = tags.canonical(source), tags.canonical(target)

    def check(tag: Tag) -> None:
        if tag.entries and not overwrite:
            raise UsageError(f"tag {target} already exists", next_step="pass --overwrite to replace its list")

    shelf, before = tags.writable(target)
    check(before)
    if before.entries and source != target:
        refuse_emptying(tags, target, [source])
    with holding() as holds, ExitStack() as stack:
        found = tags.hold([source], holds, follow=False)
        original, copies = found.tags[source], {blob: blob for blob in found.blobs}
        if copies and shelf is not tags.locate(source)[0]:
            files = list(tag_sources(found, in_hdfs=True))
            progress = _progress(watcher, sum(file.size for file in files))
            made = stack.enter_context(new_batch(shelf, files, Packing(compress=False), tags.store, progress))
            copies = {old: old._replace(path=new.path) for old, new in zip(found.blobs, made, strict=True)}
        entries: list[Blob | Link] = [
            copies[entry] if isinstance(entry, Blob) else moved_link(tags, entry, source, target)
            for entry in original.entries
        ]

        def edit(tag: Tag) -> Tag:
            check(tag)
            return added(tag._replace(records=original.records), entries, replace=True)

        return change(tags, target, edit)


def _check_packed(sources: list[Source], engine: Engine) -> None:
    """They are stored unread, and a damaged one must not take the place of a sound one."""

    def read(source: Source) -> None:
        for _ in file_bytes(engine.store if source.in_hdfs else LocalStore(), source, Monitor()):
            pass

    try:
        map_all(read, [source for source in sources if source.codec])
    except TaskError as error:
        raise explain(error.failure) from error


def _progress(watcher: Watcher, total: int) -> Callable[[int], None]:
    return partial(watcher.add_bytes, "store", total=total)
