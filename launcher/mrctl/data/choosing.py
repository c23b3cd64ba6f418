"""From what the user names to the files that go into a tag, each shown under the name that it gets there."""

from __future__ import annotations

import posixpath
import re
import tarfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from io import BufferedReader, RawIOBase
from itertools import groupby
from typing import Any, NamedTuple

from mrctl.job.diagnosis import explain
from mrctl.job.engine import Engine
from mrctl.job.inputs import Inputs, joined, tag_sources
from mrctl.job.prepare import input_notes
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.storage.tags.manifest import is_tag, new_id
from mrctl.task.compression import codec_of
from mrctl.task.faults import TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Source
from mrctl.task.source import file_bytes
from mrctl.units import MB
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


def choose(choice: Choice, engine: Engine, scratch: Scratch) -> tuple[list[Source], list[str]]:
    """The files, and notes for the user. Places mean what they mean to a job."""
    hdfs = engine.store if engine.cluster else None
    sources: list[Source] = []
    skipped: list[str] = []
    notes: list[str] = []
    for are_tags, places in groupby(choice.places, is_tag):
        if are_tags:
            found = engine.tags.hold(engine.tags.expand(places), scratch.holds).check()
            listed = zip(tag_sources(found, in_hdfs=bool(hdfs)), found.blobs, strict=True)
            sources += joined(source._replace(shown=blob.name) for source, blob in listed)
        else:
            spec = JobSpec(choice.cwd, "cat", inputs=tuple(places))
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
            sources += _members(archive, store, choice, f"{scratch.path}/{new_id()}", skipped, notes)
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


def inside_name(path: str) -> str:
    """A relative name that cannot lead out of a folder."""
    return re.sub(r"\A(/|\.\.?(/|\Z))+", "", posixpath.normpath(path)) or "_"


def _members(
    archive: Source, store: Store, choice: Choice, spool: str, skipped: list[str], notes: list[str]
) -> Iterator[Source]:
    """All are copied into one file, so no name in the archive ever meets this machine's disk."""
    links: list[str] = []
    copied: dict[str, Source] = {}
    try:
        stream = BufferedReader(_Stream(file_bytes(store, archive, Monitor())))
        with tarfile.open(fileobj=stream, mode="r|*") as tar, open(spool, "wb") as file:
            for member in tar:
                name = inside_name(member.name)
                if content := member.isfile() and tar.extractfile(member):  # a later hard link may need it
                    uri, offset = f"{archive.uri}/{name}", file.tell()
                    while chunk := content.read(MB):
                        file.write(chunk)
                    copied[name] = Source(uri, name, spool, member.size, codec_of(name), offset=offset)
                if member.isdir() or not choice.wants(name):
                    continue
                source = copied.get(inside_name(member.linkname) if member.islnk() else name)
                if not (source and (member.isfile() or member.islnk())):
                    links.append(name)
                elif re.search(r"(\A|/)[_.]", name) and name not in choice.include:
                    skipped += [name] if source.size else []
                else:
                    yield source._replace(uri=f"{archive.uri}/{name}", shown=name, codec=codec_of(name))
    except TaskError as error:
        raise explain(error.failure) from error
    except (tarfile.TarError, EOFError) as error:
        raise UsageError(
            f"{archive.shown} is not a whole tar file: {error}", next_step="check it, or leave out --untar"
        ) from error
    if links:
        notes.append(
            f"skipping what is no plain file in {archive.shown} ({len(links):,}), such as {links[0]}"
        )


class _Stream(RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._held = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(held))
        buffer[:size], self._held = held[:size], held[size:]
        return size
