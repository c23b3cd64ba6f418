"""The `dumbo` command's work on files: in HDFS as `mrctl fs` does it, and on this machine."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import groupby

from dumbo.printing import as_code, as_text
from dumbo.streams import chunks_of
from dumbo.util import Options
from mrctl.cli.dumbo.hadoop import cluster_for, place_of
from mrctl.cli.engines import open_engine
from mrctl.cli.output import show_bytes
from mrctl.job.places import local_path, parse_place
from mrctl.job.program_options import check_known, switch
from mrctl.storage.local import LocalStore
from mrctl.storage.paths import find, is_within, place
from mrctl.storage.store import Entry
from mrctl.storage.tags.manifest import is_tag
from mrctl.storage.walk import glob
from mrctl_cluster.errors import UsageError

_OPTIONS = {
    "cat": ("ascode", "combined"),
    "put": ("overwrite",),
    "get": ("overwrite",),
    "encodepipe": ("file", "addpath", "alreadycoded"),
    "decodepipe": ("file",),
}


def run_command(verb: str, paths: list[str], opts: Options) -> int:
    check_known(opts, ("hadoop", "hadooplib", *_OPTIONS.get(verb, ())))
    if verb.endswith("pipe"):
        show_bytes(_piped(verb, opts))
        return 0
    cluster = cluster_for(opts)
    for path in paths:
        parse_place(path, "/", cluster and "/")
    if verb == "cat":
        show_bytes(_printed([place_of(path, cluster) for path in paths], cluster, switch(opts, "ascode")))
    elif verb == "exists":
        return 0 if _exists(place_of(paths[0], cluster), cluster) else 1
    elif any(map(is_tag, paths)):
        raise UsageError(f"dumbo {verb} works on files, not on tags", next_step="use `mrctl data`")
    elif verb == "rm":
        remove([place_of(path, cluster) for path in paths], cluster)
    elif verb == "ls":
        return _list(paths, cluster)
    else:
        _copy(verb, paths, cluster, switch(opts, "overwrite"))
    return 0


def remove(places: list[str], cluster: str | None) -> None:
    """In HDFS, to the trash."""
    entries = [entry for text in places if not text.startswith("hdfs:") for entry in _found(text)]
    for entry in entries:
        real = entry.path if os.path.islink(entry.path) else os.path.realpath(entry.path)
        if any(is_within(os.path.realpath(vital), real) for vital in (".", os.path.expanduser("~"))):
            raise UsageError(
                f"{entry.path} cannot be removed: it is or holds your home or working folder",
                next_step="name the files and folders inside it",
            )
    if in_hdfs := [text for text in places if text.startswith("hdfs:")]:
        from mrctl.cli import fs

        fs.rm(paths=in_hdfs, recursive=True, cluster=cluster)
    for entry in entries:
        LocalStore().delete(entry.path)


def _found(text: str) -> list[Entry]:
    return find(LocalStore(), parse_place(text, os.getcwd(), None).path)


def _printed(places: list[str], cluster: str | None, code: bool) -> Iterator[bytes]:
    """The files that a job would read."""
    from mrctl.job.inputs import Inputs
    from mrctl.job.output import PART
    from mrctl.job.spec import JobSpec
    from mrctl.storage.sequence import read_in_order
    from mrctl.task.compression import DamagedError, codec_of, unpack

    spec = JobSpec(os.getcwd(), "cat", inputs=tuple(places))
    with open_engine(cluster, not cluster, False) as engine, tempfile.TemporaryDirectory() as spool:
        inputs = Inputs(spec, engine.store if cluster else None, engine.hdfs_home, spool)
        for _, group in groupby(inputs.sources(), lambda source: source.in_hdfs):
            sources = list(group)
            entries = [Entry(source.path, False, source.size, 0) for source in sources]
            for entry, stored in read_in_order(inputs.store_of(sources[0]), entries):
                try:
                    chunks = unpack(stored, codec_of(entry.name))
                    is_part = PART.fullmatch(entry.name)  # Dumbo left code as one file, and never in parts
                    yield from as_code(chunks) if code else as_text(chunks, may_be_code=not is_part)
                except DamagedError as damage:
                    raise OSError(f"{entry.path} is damaged: {damage}") from damage


def _piped(verb: str, opts: Options) -> Iterator[bytes]:
    for path in opts["file"] or ["/dev/stdin"]:
        with open(path if "file" in opts else sys.stdin.fileno(), "rb") as file:
            if verb == "decodepipe":
                yield from as_text(chunks_of(file), "code")
            else:
                kind = "code" if switch(opts, "alreadycoded") else "auto"
                added = path if opts.first("addpath") == "yes" else opts.first("addpath")
                yield from as_code(chunks_of(file), kind, added)


def _exists(text: str, cluster: str | None) -> bool:
    with open_engine(cluster, not cluster, False) as engine:
        if is_tag(text):
            return engine.tags.find(text) is not None
        where = parse_place(text, os.getcwd(), engine.hdfs_home)
        return bool(glob(engine.store if where.in_hdfs else LocalStore(), where.path))


def _list(paths: list[str], cluster: str | None) -> int:
    if not cluster:
        names = [os.path.relpath(entry.path) for text in paths for entry in _found(text)]
        return subprocess.call(["ls", "-l", "--", *names])
    from mrctl.cli import fs

    fs.ls(paths=paths, cluster=cluster)
    return 0


def _copy(verb: str, paths: list[str], cluster: str | None, overwrite: bool) -> None:
    if cluster:
        from mrctl.cli import fs

        (fs.put if verb == "put" else fs.get)(paths=paths, overwrite=overwrite, cluster=cluster)
        return
    from mrctl.storage.tree_copy import TreeCopy

    disk, (source, target) = LocalStore(), paths
    placed = place(disk, _found(source), local_path(target, os.getcwd()), into=target.endswith("/"))
    if any(is_within(os.path.realpath(path), os.path.realpath(entry.path)) for entry, path in placed):
        raise UsageError(f"{source} cannot be copied into itself", next_step="name another target")
    TreeCopy(disk, disk, placed, overwrite=overwrite).run(lambda count: None)
