"""From the outline that a program's launcher hands over to a job like any other."""

import os
from dataclasses import replace
from typing import Any, NamedTuple

import typer

from dumbo.literals import load
from dumbo.util import Options
from mrctl.cli.dumbo.hadoop import cluster_for, place_of
from mrctl.cli.engines import open_engine
from mrctl.cli.run import run_spec
from mrctl.job import program_options as options
from mrctl.job.engine import Engine
from mrctl.job.output import SUCCESS
from mrctl.job.places import parse_place
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore
from mrctl.storage.paths import is_within
from mrctl.storage.store import Entry, Store
from mrctl.storage.walk import glob, is_hidden, walk
from mrctl_cluster.errors import UsageError


class _Spent(NamedTuple):
    store: Store
    prefix: str  # makes a place of a path
    named: Entry
    files: list[Entry]


def submit(descriptor: int) -> int:
    with open(descriptor, encoding="utf-8") as file:
        outline = load(file.read())
    steps = [Options(step["options"]) for step in outline["steps"]]
    whole = Options()
    for opts in reversed(steps):
        options.check_known(opts, (*options.JOB_OPTIONS, *options.STEP_OPTIONS))
        whole += [pair for pair in opts if pair[0] in options.JOB_OPTIONS and pair[1] not in whole[pair[0]]]
        opts.remove(*options.JOB_OPTIONS)
    flags = {name for name in ("fake", "detach", "delinputs", "preoutputs") if options.switch(whole, name)}
    for name in sorted(flags & {"delinputs", "preoutputs"}) if "detach" in flags else ():
        raise UsageError(
            f"-{name} needs this command to stay, and -detach ends it", next_step="keep one of them"
        )
    if "sorttmpdir" in whole:
        if not os.path.isdir(whole.first("sorttmpdir")):
            raise UsageError(
                f"-sorttmpdir {whole.first('sorttmpdir')} is no folder", next_step="check its name"
            )
        os.environ["TMPDIR"] = os.path.abspath(whole.first("sorttmpdir"))
    cluster = cluster_for(whole)
    with open_engine(cluster, not cluster, False) as engine:
        for opts in steps:
            for name in ("input", "cachefile", "cachearchive"):
                opts.update(name, [place_of(path, cluster) for path in opts.pop(name)])
        spec = _spec(outline, steps, whole, cluster)
        spent = _deletable(spec, engine) if "delinputs" in flags else []
        try:
            for job in _step_by_step(spec) if flags & {"preoutputs", "fake"} == {"preoutputs"} else [spec]:
                run_spec(job, engine, dry_run="fake" in flags, detach="detach" in flags, as_json=False)
        except typer.Exit as ending:
            return ending.exit_code
        if "fake" not in flags:
            _delete(spent, cluster)
    return 0


def _spec(outline: dict[str, Any], steps: list[Options], whole: Options, cluster: str | None) -> JobSpec:
    if not all(step["reads"] or "input" in opts for step, opts in zip(outline["steps"], steps, strict=True)):
        raise UsageError("the job has no input", next_step="name it with -input PATH")
    if "output" not in whole:
        raise UsageError("the job has no output", next_step="name it with -output PATH; a dash is stdout")
    # Values of the spec's own variables are kept out of what `mrctl jobs` shows.
    shared = [pair for pair in steps[0]["cmdenv"] if all(pair in opts["cmdenv"] for opts in steps)]
    for step, opts in zip(outline["steps"], steps, strict=True):
        step["options"] = [[name, value] for name, value in opts if name != "cmdenv" or value not in shared]
    output = place_of(whole.first("output"), cluster)
    return JobSpec(
        cwd=os.getcwd(),
        program=outline["module"] or os.path.relpath(outline["file"]),
        outline=outline,
        inputs=tuple(dict.fromkeys(path for opts in steps for path in opts["input"])),
        output=None if output == "-" else output,
        overwrite=options.switch(whole, "overwrite"),
        profile=options.switch(whole, "profile"),
        env=options.pairs(Options(("cmdenv", pair) for pair in shared), "cmdenv"),
        name=steps[-1].first("name"),
    )


def _step_by_step(spec: JobSpec) -> list[JobSpec]:
    """`-preoutputs yes`: each step is a job of its own, whose output stays."""
    assert spec.outline
    if not spec.output:
        raise UsageError("-preoutputs has no output to put them beside", next_step="name one with -output")
    steps = spec.outline["steps"]
    outputs = [*(f"{spec.output.rstrip('/')}_pre{n}" for n in range(1, len(steps))), spec.output]
    jobs = []
    for step, output in zip(steps, outputs, strict=True):
        opts = Options([*step["options"], *(("input", outputs[read]) for read in step["reads"])])
        outline = {**spec.outline, "steps": [{**step, "reads": [], "options": opts.allopts()}]}
        jobs.append(replace(spec, outline=outline, inputs=tuple(opts["input"]), output=output))
    return jobs


def _deletable(spec: JobSpec, engine: Engine) -> list[_Spent]:
    """The inputs as they are before the job, so that a pattern cannot come to match its output."""
    output = parse_place(spec.output or "-", spec.cwd, engine.hdfs_home)
    paths = []
    for text in spec.inputs:
        if text == "-" or text.startswith("tag://"):
            raise UsageError(f"-delinputs removes files, and {text} is none", next_step="leave it out")
        place = parse_place(text, spec.cwd, engine.hdfs_home)
        real = str if place.in_hdfs else os.path.realpath
        for entry in glob(engine.store if place.in_hdfs else LocalStore(), place.path):
            if place.in_hdfs == output.in_hdfs and is_within(real(output.path), real(entry.path)):
                raise UsageError(
                    f"-delinputs would remove the output with {text}",
                    next_step="choose an -output apart from it",
                )
            store = engine.store if place.in_hdfs else LocalStore()
            prefix = "hdfs:" if place.in_hdfs else "file://"
            paths.append(_Spent(store, prefix, entry, list(walk(store, entry, is_hidden))))
    return paths


def _delete(spent: list[_Spent], cluster: str | None) -> None:
    """Only the files that the job read and that are unchanged, and a folder only if it holds no others."""
    from mrctl.cli.dumbo.files import remove

    for store, prefix, named, files in spent:
        now = store.stat(named.path)
        read = set(files)
        there = list(walk(store, now)) if now else []
        doomed = [file for file in there if file in read]
        if now and all(file in read or (file.name == SUCCESS and not file.size) for file in there):
            doomed = [now]
        remove([prefix + entry.path for entry in doomed], cluster)
