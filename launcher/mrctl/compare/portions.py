"""The samples that all implementations read: ordinary files, under the names of the real ones."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from mrctl.job.pieces import SPLIT_BYTES, StoreOf
from mrctl.job.sample import records_of, take_sample, unpacked_sizes
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore
from mrctl.task.compression import OUTPUT_SUFFIXES, codec_of, pack
from mrctl.task.plan import Source


@dataclass(frozen=True)
class Portion:
    files: tuple[Source, ...]  # on this machine, and known to scripts as the real ones
    size: int  # unpacked
    is_whole: bool


@dataclass(frozen=True)
class WholeInput:
    size: int  # unpacked
    calls: int  # of a mapper


def measure_input(sources: Sequence[Source], spec: JobSpec, store_of: StoreOf) -> WholeInput:
    sizes = unpacked_sizes(sources, store_of)
    cut_at = spec.split_size or SPLIT_BYTES
    calls = sum(
        1 if spec.no_split or (source.codec and not spec.split_size) else -(-source.size // cut_at)
        for source in sources
    )
    return WholeInput(sum(sizes), sum(sizes) if spec.lines_per_map else max(calls, 1))


def take_portion(
    sources: Sequence[Source], size: int, spec: JobSpec, store_of: StoreOf, folder: str
) -> Portion:
    """What came as gzip or bzip2 is packed again, since unpacking is part of the work."""
    sample = take_sample(sources, size, store_of, folder, no_split=spec.no_split)
    codecs = {source.uri: source.codec for source in sources}
    texts: list[tuple[str, list[Source]]] = []
    for source in sample:
        if source.origin and texts and texts[-1][0] == source.uri:  # a later chunk of the same file
            texts[-1][1].append(source)
        else:
            texts.append((source.uri, [source]))
    files: dict[str, Source] = {}
    total = 0

    def counted(chunks: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal total
        for chunk in chunks:
            total += len(chunk)
            yield chunk

    for number, (uri, parts) in enumerate(texts):
        name = os.path.normpath(f"/{uri.partition('://')[2]}").lstrip("/")
        codec = codec_of(name)
        if codec and not (codec == codecs[uri] and codec in OUTPUT_SUFFIXES.values()):
            name, codec = name[: -len(codec)], ""
        path = f"{folder}/input/{name}"
        path = f"{folder}/input-{number}/{name}" if path in files else path
        text = chain.from_iterable(records_of(store_of(part), part) for part in parts)
        stored = LocalStore().write(path, pack(counted(text), codec))
        files[path] = Source(uri, parts[0].shown, path, stored, codec)
    return Portion(tuple(files.values()), total, list(sample) == list(sources))
