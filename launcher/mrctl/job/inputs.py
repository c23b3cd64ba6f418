"""From the places that the user named to the files that a job reads, in their order."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from mrctl.job.output import is_litter
from mrctl.job.places import Place, missing_file, parse_place
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore, is_special
from mrctl.storage.store import Entry, Store
from mrctl.storage.tags.catalog import Contents, open_tags
from mrctl.storage.tags.holds import Hold
from mrctl.storage.tags.manifest import SCHEME, is_tag
from mrctl.storage.walk import glob, is_hidden, walk
from mrctl.task.compression import codec_of
from mrctl.task.plan import Sequel, Source
from mrctl.task.records import LINE, parse_rule
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

_OTHER_PACKING = re.compile(r"\.(zip|7z|rar|tgz|tar(\.\w+)?|lz4|snappy|xlsx|parquet)$", re.IGNORECASE)
MAX_FILES = 200_000


class Inputs:
    def __init__(
        self,
        spec: JobSpec,
        hdfs: Store | None,
        hdfs_home: str | None,
        spool_dir: str,
        holds: list[Hold] | None = None,
    ) -> None:
        """With `holds`, the blobs of tags are held, and it gets the holds."""
        self._holds = holds
        self._blobs_seen: set[str] = set()
        self._cwd = spec.cwd
        self._hdfs = hdfs
        self._spool_dir = spool_dir
        self._named = [(text, parse_place(text, spec.cwd, hdfs_home)) for text in spec.inputs]
        self.notes: list[str] = []
        self.skipped: list[str] = []  # hidden, yet not empty
        self.tags_read: set[str] = set()  # linked ones too

    def places(self) -> list[Place]:
        return [place for text, place in self._named if text != "-" and not is_tag(text)]

    def store_of(self, source: Source) -> Store:
        return self._store(source.in_hdfs)

    def sources(self) -> list[Source]:
        if self._hdfs:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(8) as pool:  # each look-up in HDFS is a round trip
                matches = list(pool.map(self._matches, self._named))
        else:
            matches = list(map(self._matches, self._named))
        self._blobs_seen.clear()
        found = chain.from_iterable(
            self._files(*named, entries) for named, entries in zip(self._named, matches)
        )
        sources = list(islice(found, MAX_FILES + 1))
        if len(sources) > MAX_FILES:
            raise UsageError(
                f"the input has more than {MAX_FILES:,} files",
                next_step="join small files into larger ones, or run the job on a part at a time",
            )
        return sources

    def _store(self, is_hdfs: bool) -> Store:
        return self._hdfs if is_hdfs and self._hdfs else LocalStore()

    def _matches(self, named: tuple[str, Place]) -> list[Entry]:
        text, place = named
        if is_tag(text):
            return []
        entries = [] if text == "-" else glob(self._store(place.in_hdfs), place.path)
        if entries or text == "-":
            return entries
        if place.in_hdfs:
            raise UsageError(
                f"the input {place} does not exist", next_step="see what does with `mrctl fs ls`"
            )
        advice = f"check its name; for a path in HDFS, write hdfs:{text}" if self._hdfs else "check its name"
        raise missing_file("the input", text, place.path, advice)

    def _files(self, text: str, place: Place, entries: list[Entry]) -> Iterator[Source]:
        store = self._store(place.in_hdfs)

        def shown(entry: Entry) -> str:
            return store.show(entry.path) if place.in_hdfs else entry.path.removeprefix(f"{self._cwd}/")

        def hidden(entry: Entry) -> bool:
            if is_hidden(entry) and _is_missed(entry):
                self.skipped.append(shown(entry))
            return is_hidden(entry)

        if is_tag(text):
            yield from self._blobs(text)
        if text == "-":
            yield self._spool(sys.stdin.fileno(), "stdin", "/dev/stdin")
        for named in entries:
            # A pipe, as in --input <(command), or a file that does not know its size.
            if is_special(named) or (
                named.path.startswith(("/proc/", "/sys/")) and not place.in_hdfs and not named.is_dir
            ):
                with open(named.path, "rb") as pipe:
                    yield self._spool(pipe.fileno(), text, named.path)
                continue
            for entry in walk(store, named, hidden):
                if not place.in_hdfs and (is_special(entry) or not os.access(entry.path, os.R_OK)):
                    why = (
                        "it is a broken link or no plain file"
                        if is_special(entry)
                        else os.strerror(errno.EACCES)
                    )
                    raise UsageError(
                        f"cannot read {shown(entry)}: {why}", next_step="fix it, or move it away"
                    )
                if _OTHER_PACKING.search(entry.name) and not self.notes:
                    self.notes.append(f"{shown(entry)} is no file of lines; the mapper gets its raw bytes")
                uri = f"{'hdfs' if place.in_hdfs else 'file'}://{entry.path}"
                yield Source(uri, shown(entry), entry.path, entry.size, codec_of(entry.name), place.in_hdfs)

    def _blobs(self, text: str) -> Iterator[Source]:
        """One that several of the job's tags reach is read once."""
        tags = open_tags(self._hdfs)
        names = tags.expand([text])
        found = tags.resolve(names) if self._holds is None else tags.hold(names, self._holds)
        self.tags_read.update(found.tags)
        self.skipped += (tags.store.show(entry.path) for entry in found.hidden if _is_missed(entry))
        for source in tag_sources(found.check(), in_hdfs=bool(self._hdfs)):
            if source.path not in self._blobs_seen:
                self._blobs_seen.add(source.path)
                yield source

    def _spool(self, descriptor: int, shown: str, origin: str) -> Source:
        path = f"{self._spool_dir}/piped-{os.urandom(4).hex()}"
        size = LocalStore().write(path, iter(lambda: os.read(descriptor, MB), b""))
        if b"".join(LocalStore().read(path, 0, 3)) == b"\x1f\x8b\x08" and not codec_of(origin):
            self.notes.append(f"{shown} looks like gzip data, and is not unpacked; pipe it through gzip -d")
        return Source(f"file://{origin}", shown, path, size, codec_of(origin))


def _is_missed(hidden: Entry) -> bool:
    return bool(hidden.size or hidden.is_dir) and not is_litter(hidden.name)


def tag_sources(found: Contents, *, in_hdfs: bool) -> Iterator[Source]:
    for holder, blob in zip(found.holders, found.blobs):
        uri = f"{SCHEME}{holder}/{blob.name}"
        codec = codec_of(blob.path)
        source = Source(uri, uri, blob.path, blob.size, codec, in_hdfs, records=blob.records)
        yield source._replace(origin=blob.origin, unpacked=blob.unpacked or 0)


def as_read(sources: list[Source], spec: JobSpec) -> list[Source]:
    """The input under the job's own rule for records. Chunks whose cuts might break that rule are joined."""

    def must_join(chunk: Source) -> bool:
        if spec.no_split or spec.lines_per_map:
            return True
        if (spec.skip_header or spec.records == LINE) and not parse_rule(chunk.records).whole_lines:
            return True
        return spec.records not in (None, LINE, chunk.records)

    return [
        source._replace(records=spec.records or source.records, verbatim=spec.verbatim)
        for source in joined(sources, must_join)
    ]


def joined(sources: Iterable[Source], must_join: Callable[[Source], bool] = bool) -> Iterator[Source]:
    """The chunks of a file as that one file again. Packed ones in a row unpack as one."""
    files: list[list[Source]] = []
    for source in sources:
        last = files[-1][-1] if files and source.origin else None
        if last and last.uri == source.uri and last.origin < source.origin and must_join(source):
            files[-1].append(source)
        else:
            files.append([source])
    for first, *rest in files:
        more = tuple(Sequel(chunk.path, chunk.size, chunk.unpacked) for chunk in rest)
        yield first._replace(size=first.size + sum(sequel.size for sequel in more), more=first.more + more)
