"""From a streaming job's spec to a running driver. This part runs on the user's machine."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from mrctl.hadoop.engine import HadoopEngine
from mrctl.job.engine import Watcher
from mrctl.job.events import Finished, Note, Submitted
from mrctl.job.inputs import tag_sources
from mrctl.job.languages import head_of, is_interpreter, is_source
from mrctl.job.launch import new_record, starting
from mrctl.job.output import Output, claim
from mrctl.job.prepare import refuse_tag_overlap
from mrctl.job.record import Record
from mrctl.job.scratch import Scratch
from mrctl.job.tag_output import claim_tag
from mrctl.storage.paths import is_within
from mrctl.storage.store import Store
from mrctl.storage.tags.manifest import is_tag
from mrctl.storage.walk import glob
from mrctl.streaming.cargo import Cargo
from mrctl.streaming.commands import interpreter_named_in, ship_command, words_of
from mrctl.streaming.patterns import as_pattern, check_readable, fewest_paths
from mrctl.streaming.places import Site, is_at, split_inputs
from mrctl.streaming.spec import StreamingSpec
from mrctl.streaming.tuning import TASK_IDENTITY
from mrctl.streaming.work import StreamingWork
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

_FILE_SYSTEM = ("fs.defaultFS", "fs.default.name")
_COMMA = r"{\,}"
_ELSEWHERE = "leave it out, and choose a cluster with --cluster NAME; `mrctl run --local` runs without one"


def launch(spec: StreamingSpec, engine: HadoopEngine, scratch: Scratch, watcher: Watcher) -> Record:
    access = engine.access
    site = Site(access.home, access.namenode_http, access.resourcemanager_http)
    inputs = [_with_literal_commas(text, engine.store, site) for text in spec.inputs]
    inputs, tags_read = _with_blobs(inputs, engine, scratch)
    work = prepare(replace(spec, inputs=inputs), site, scratch.bundle_dir)
    path = site.path_of(spec.output)
    output = _claim(engine.store, path, work.spec, site) if path else None
    if is_tag(spec.output):
        output = claim_tag(engine.tags, spec.output, spec.overwrite)
        refuse_tag_overlap(output, tags_read)
    if spec.overwrite and not output:
        raise UsageError(
            f"--overwrite works only in this cluster's HDFS, not for {spec.output}",
            next_step="remove the old output yourself",
        )
    name = spec.setting("mapreduce.job.name", "mapred.job.name") or _label(work.spec.mapper)
    record = new_record(spec, name, engine, scratch, output, in_hdfs=True, kind="streaming")
    with starting(engine, record.id, watcher):
        engine.start_work(record, work, scratch)
    return record


def prepare(spec: StreamingSpec, site: Site, bundle_dir: str) -> StreamingWork:
    cargo = Cargo(spec.cwd, site)
    for option, values in spec.shipped.items():
        for value in values:
            cargo.add(option, value)
    strict = "conf" not in spec.shipped  # that may ship more
    commands = {role: ship_command(role, text, cargo, strict=strict) for role, text in spec.commands.items()}
    options = {
        name: ship_command(name, value, cargo, strict=strict) if name.endswith("debug") else value
        for name, value in spec.options.items()
        if name not in ("fs", "dfs", "jt")
    }
    inputs = [text for value in spec.inputs for text in split_inputs(value)]
    ready = replace(
        spec,
        inputs=[site.path_of(text) or text for text in inputs],
        mapper=commands.get("mapper"),
        combiner=commands.get("combiner"),
        reducer=commands.get("reducer"),
        settings=_on_this_cluster(spec, site),
        options=options,
    )
    return StreamingWork(
        ready,
        cargo.pack(bundle_dir),
        interpreters={role: interpreter_named_in(text, cargo) for role, text in commands.items()},
        also_local={
            path: text
            for path, text in zip(ready.inputs, inputs)
            if os.path.exists(os.path.join(spec.cwd, text))
        },
        reads_identity=bool(
            TASK_IDENTITY.search(os.fsencode(" ".join([*commands.values(), *spec.env.values()])))
        )
        or any(map(_reads_identity, cargo.local_files())),
    )


def await_submission(engine: HadoopEngine, job_id: str, watcher: Watcher) -> bool:
    """Whether Hadoop took the job."""
    with starting(engine, job_id, watcher):
        for event in engine.follow(job_id):
            if isinstance(event, (Submitted, Finished)):
                return isinstance(event, Submitted)
            if isinstance(event, Note):
                watcher.say(event.text)
    return False


def _with_blobs(inputs: list[str], engine: HadoopEngine, scratch: Scratch) -> tuple[list[str], set[str]]:
    """In place of tags, and all tags that they reach. A blob that several of them reach is read once."""
    texts = [text for value in inputs for text in split_inputs(value)]
    tags = [text for text in texts if is_tag(text)]
    if not tags:
        return inputs, set()
    found = engine.tags.hold(engine.tags.expand(tags), scratch.holds).check()
    sources = list(tag_sources(found, in_hdfs=True))
    for source in sources:
        check_readable(source)
    blobs = fewest_paths(engine.store, [source.path for source in sources])
    paths = [
        *(text for text in texts if not is_tag(text)),
        *(as_pattern(engine.store, path) for path in blobs),
    ]
    if not paths:
        raise UsageError(f"{tags[0]} holds no data", next_step="add some with `mrctl data push`")
    return paths, set(found.tags)


def _with_literal_commas(text: str, hdfs: Store, site: Site) -> str:
    """Hadoop cuts a name at its commas. Where only the whole name exists, a glob gets it through."""
    pieces = split_inputs(text)
    whole, first = (site.path_of(text), site.path_of(pieces[0])) if len(pieces) > 1 else (None, None)
    if whole and first and ":" not in whole and not glob(hdfs, first) and hdfs.stat(whole):
        return text.replace(",", _COMMA)
    return text


def _on_this_cluster(spec: StreamingSpec, site: Site) -> dict[str, str]:
    """Old commands name their cluster. mrctl could not follow a job to another, or into a client's JVM."""
    file_systems = {f"-{name}": spec.options.get(name) for name in ("fs", "dfs")}
    file_systems["-D fs.defaultFS"] = spec.setting(*_FILE_SYSTEM)
    for option, value in file_systems.items():
        if value and site.path_of(value if ":/" in value else f"hdfs://{value}") != "/":
            raise UsageError(f"{option} {value} is not this cluster's HDFS", next_step=_ELSEWHERE)
    if not is_at(spec.options.get("jt", ""), site.resourcemanager_http):
        raise UsageError(f"-jt {spec.options['jt']} is not this cluster's YARN", next_step=_ELSEWHERE)
    if (framework := spec.setting("mapreduce.framework.name")) in ("local", "classic"):
        raise UsageError(f"mapreduce.framework.name={framework} would bypass YARN", next_step=_ELSEWHERE)
    return {key: value for key, value in spec.settings.items() if key not in _FILE_SYSTEM}


def _claim(hdfs: Store, path: str, spec: StreamingSpec, site: Site) -> Output:
    output = claim(hdfs, path, spec.overwrite)
    for pattern in filter(site.path_of, spec.inputs) if output.replaces else ():
        if any(is_within(entry.path, path) for entry in glob(hdfs, pattern.replace(_COMMA, ","))):
            raise UsageError(
                f"the output {hdfs.show(path)} is or holds the input {hdfs.show(pattern)}",
                next_step="choose another -output",
            )
    return output


def _reads_identity(path: str) -> bool:
    if os.path.getsize(path) > MB or not is_source(path, head_of(path)):
        return False
    with open(path, "rb") as file:
        return bool(TASK_IDENTITY.search(file.read()))


def _label(mapper: str | None) -> str:
    words = words_of(mapper or "") or ["streaming"]
    scripts = [word for word in words[1:] if is_source(word, b"") and re.fullmatch(r"[\w ./-]+", word)]
    return os.path.basename(scripts[0] if scripts and is_interpreter(words[0]) else words[0])
