"""From a spec with a jar to what its driver needs. This part runs on the user's machine."""

from __future__ import annotations

import os
import posixpath
from dataclasses import dataclass, field, replace

from mrctl.jar.arguments import inputs_by_place, places_in, with_places
from mrctl.jar.classes import Program, inspect_jar
from mrctl.jar.options import check_options, settings_of
from mrctl.jar.staging import staged_names
from mrctl.job.engine import Engine
from mrctl.job.inputs import Inputs
from mrctl.job.output import Output
from mrctl.job.places import Place, local_path, missing_file, parse_place
from mrctl.job.prepare import claim_place, input_notes, refuse_found_overlap, refuse_overlap
from mrctl.job.sample import take_sample
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.job.workload import unpacked_bytes
from mrctl.storage.store import Store
from mrctl.storage.walk import glob
from mrctl.streaming.cargo import Cargo, Item
from mrctl.streaming.patterns import as_pattern, check_readable, fewest_paths, visible_name
from mrctl.streaming.places import Site
from mrctl.task.plan import Source
from mrctl_cluster.errors import UsageError

LIBRARY = "libjars"
_RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive"


@dataclass
class Input:
    """What one of the driver's arguments names."""

    local: list[Source] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)  # in HDFS
    nested: bool = False  # it has files in sub-folders


@dataclass(frozen=True)
class PreparedJar:
    spec: JobSpec
    program: Program
    arguments: list[str]  # with their {places}
    inputs: dict[str, Input]  # by place
    sources: list[Source]
    settings: dict[str, str]
    items: list[Item]  # the job's jar comes first
    place: Place | None  # of the output
    output: Output | None
    notes: list[str]

    @property
    def shipped(self) -> list[str]:
        return [self.spec.jar or "", *self.spec.files, *self.spec.archives]


def prepare_jar(spec: JobSpec, engine: Engine, scratch: Scratch) -> PreparedJar:
    if not (engine.cluster and engine.hdfs_home):
        raise UsageError(
            "a jar needs Hadoop, and this job would run on this machine",
            next_step="run it on a cluster: --cluster NAME; `mrctl cluster up` or `attach` gets you one",
        )
    check_options(spec)
    arguments = with_places(spec.arguments)
    jar = _local_jar(spec.jar or "", spec.cwd)
    items = _ship(spec, jar, arguments, Site(engine.hdfs_home, "", ""), scratch.bundle_dir)
    has_libraries = any(item.option == LIBRARY for item in items[1:])
    program = inspect_jar(jar, spec.jar or "", spec.main_class, has_libraries=has_libraries)

    readers = {
        name: Inputs(replace(spec, inputs=texts), engine.store, engine.hdfs_home, scratch.path, scratch.holds)
        for name, texts in inputs_by_place(spec, arguments).items()
    }
    place = None if spec.output in (None, "-") else parse_place(spec.output or "", spec.cwd, engine.hdfs_home)
    if place:
        refuse_overlap(place, [each for reader in readers.values() for each in reader.places()])
    output = place and claim_place(place, engine.store, spec.overwrite)
    found = {name: reader.sources() for name, reader in readers.items()}
    if place and output:
        refuse_found_overlap(place, output, readers.values(), found.values())

    inputs, sources = {}, []
    for name, files in found.items():
        reader = readers[name]
        if spec.sample:
            files = take_sample(files, spec.sample, reader.store_of, scratch.path, no_split=spec.no_split)
        inputs[name] = _input(files, [] if spec.sample else reader.places(), engine.store)
        sources += files
    settings = settings_of(spec, unpacked_bytes(sources))
    if any(each.nested for each in inputs.values()):
        settings = {_RECURSIVE: "true", **settings}
    skipped = [name for reader in readers.values() for name in reader.skipped]
    notes = [*(input_notes(sources, skipped) if inputs else ()), *_renamed(sources)]
    return PreparedJar(spec, program, arguments, inputs, sources, settings, items, place, output, notes)


def _local_jar(text: str, cwd: str) -> str:
    path = local_path(text, cwd)
    if os.path.isfile(path):
        return path
    if os.path.isdir(path):
        raise UsageError(f"--jar {text} is a folder", next_step=f"pack it: jar cf job.jar -C {text} .")
    advice = (
        "fetch it with `mrctl fs get`, and name the copy" if text.startswith("hdfs:") else "check its name"
    )
    raise missing_file("--jar", text, path, advice)


def _ship(spec: JobSpec, jar: str, arguments: list[str], site: Site, bundle_dir: str) -> list[Item]:
    cargo = Cargo(spec.cwd, site)
    try:
        cargo.add(LIBRARY, jar)
        for text in spec.files:
            cargo.add(LIBRARY if text.endswith(".jar") else "files", text)
        for text in spec.archives:
            cargo.add("archives", text)
    except UsageError as error:
        for theirs, ours in (("-files", "--file"), ("-libjars", "--file"), ("-archives", "--archive")):
            error.what, error.next_step = (
                text.replace(theirs, ours) for text in (error.what, error.next_step)
            )
        raise
    items = cargo.pack(bundle_dir)
    for place in places_in(arguments):
        if place.startswith("file:") and not any(place == f"file:{item.link}" for item in items):
            raise UsageError(f"no shipped file goes with {{{place}}}", next_step="ship it with --file")
    return items


def _input(sources: list[Source], named: list[Place], hdfs: Store) -> Input:
    """Files in HDFS are named as the user named them, where that means the same to Hadoop."""
    for source in sources:
        check_readable(source)
    made = Input([source for source in sources if not source.in_hdfs])
    made.nested = any(name.count("/") > 1 for name in staged_names(made.local))
    paths = [source.path for source in sources if source.in_hdfs]
    tops = [entry.path for place in named if place.in_hdfs for entry in glob(hdfs, place.path)]
    known = set(tops)
    loose = [path for path in paths if not known.intersection(_with_parents(path))]
    made.nested |= any(known.intersection(parents[2:]) for parents in map(_with_parents, paths))
    made.patterns = [as_pattern(hdfs, path) for path in (*tops, *fewest_paths(hdfs, loose))]
    return made


def _with_parents(path: str) -> list[str]:
    return [path] if path == "/" else [path, *_with_parents(posixpath.dirname(path))]


def _renamed(sources: list[Source]) -> list[str]:
    names = (posixpath.basename(source.uri) for source in sources if not source.in_hdfs)
    odd = [name for name in names if visible_name(name) != name]
    return [
        f"Hadoop cannot read a file named like {name}; the job sees {visible_name(name)}" for name in odd[:1]
    ]
