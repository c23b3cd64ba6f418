"""From what the user names to the files that go into a tag, each shown under the name that it gets there."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from typing import NamedTuple

from mrctl.data.tar_files import members
from mrctl.job.engine import Engine
from mrctl.job.inputs import Inputs, joined, tag_sources
from mrctl.job.prepare import input_notes
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore
from mrctl.storage.paths import inside_name
from mrctl.storage.tags.manifest import is_tag, new_id
from mrctl.task.plan import Source
from mrctl_cluster.errors import UsageError


class Choice(NamedTuple):
    cwd: str
    places: Sequence[str]
    untar: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def wants(self, name: str) -> bool:
        def matches(patterns: Sequence[str]) -> bool:
            return any(fnmatchcase(form, p) for p in patterns for form in (name, posixpath.basename(name)))

        return (not self.include or matches(self.include)) and not matches(self.exclude)


def choose(
    choice: Choice, engine: Engine, scratch: Scratch, updated: str = ""
) -> tuple[list[Source], list[str]]:
    """The files, and notes for the user. Places mean what they mean to a job.

    Of the tag that is `updated`, only its own files are taken, since it keeps its links.
    """
    hdfs = engine.store if engine.cluster else None
    sources: list[Source] = []
    skipped: list[str] = []
    notes: list[str] = []
    for kind, places in groupby(choice.places, _kind):
        if kind == "tag":
            names = engine.tags.expand(places)
            found = engine.tags.hold(names, scratch.holds, follow=names != [updated]).check()
            listed = zip(tag_sources(found, in_hdfs=bool(hdfs)), found.blobs, strict=True)
            sources += joined(source._replace(shown=blob.name) for source, blob in listed)
        else:
            # The name of a file must not depend on where the command runs, or `--update` would miss it.
            spec = JobSpec("/" if kind == "absolute" else choice.cwd, "cat", inputs=tuple(places))
            inputs = Inputs(spec, hdfs, engine.hdfs_home, scratch.path)
            sources += (
                s._replace(shown=inside_name(s.shown.removeprefix("hdfs:"))) for s in inputs.sources()
            )
            skipped += inputs.skipped
            notes += [] if choice.untar else inputs.notes
    if choice.untar:
        archives, sources = sources, []
        for archive in archives:
            store = hdfs if hdfs and archive.in_hdfs else LocalStore()
            files, others = members(archive, store, choice.wants, f"{scratch.path}/{new_id()}")
            for file in files:
                if not re.search(r"(\A|/)[_.]", file.shown) or file.shown in choice.include:
                    sources.append(file)
                elif file.size:
                    skipped.append(file.shown)
            if others:
                what = f"what is no plain file in {archive.shown} ({len(others):,})"
                notes.append(f"skipping {what}, such as {others[0]}")
    sources = [source for source in sources if choice.wants(source.shown)]
    if not sources:
        raise UsageError(
            "no file is left to store" if choice.include or choice.exclude else "there is no file to store",
            next_step="check what you named; in a folder, names that start with _ or . are skipped",
        )
    return sources, [
        note.replace("--input names", "--include names" if choice.untar else "you name")
        for note in (*notes, *input_notes(sources, skipped))
    ]


def _kind(place: str) -> str:
    if is_tag(place):
        return "tag"
    return "absolute" if os.path.isabs(os.path.expanduser(place.removeprefix("file://"))) else "other"
