"""A program written to the Python API, as the steps of an ordinary job.

mrctl never imports the program. The program's own Python runs it up to `dumbo.run`, which leaves an outline.
"""

from __future__ import annotations

import os
import subprocess
import sys
from dataclasses import replace
from typing import Any

from dumbo.boot import NO_JOB
from dumbo.literals import load
from dumbo.process import PYTHON
from dumbo.util import Options
from mrctl.job import program_options as options
from mrctl.job.diagnosis import explain
from mrctl.job.engine import Engine
from mrctl.job.places import local_path, missing_file
from mrctl.job.program_cache import Cache
from mrctl.job.program_modules import numbers_its_jobs, own_files
from mrctl.job.program_runtime import archive, argv_for, command_for, locate, variables
from mrctl.job.spec import JobSpec
from mrctl.job.steps import Step
from mrctl.task.faults import Failure
from mrctl_cluster.errors import UsageError

Outline = dict[str, Any]  # made by `dumbo.launcher`


def steps_of(spec: JobSpec, engine: Engine, scratch_dir: str) -> list[Step]:
    for option, given in (
        ("--sort", spec.sort),
        ("--key-fields", spec.key_fields != 1),
        ("--separator", spec.separator != "\t"),
    ):
        if given:
            raise UsageError(
                f"{option} does not go with a Python program, whose keys are values and not fields",
                next_step="leave it out; a tuple as the key sorts by each of its items",
            )
    outline = spec.outline or _ask_for_outline(spec, f"{scratch_dir}/outline")
    files, import_dirs = _own_code(outline, spec.cwd)
    spec = replace(spec, files=(archive(), *files, *spec.files))
    if spec.reducers and not any("reducer" in step["roles"] for step in outline["steps"]):
        raise UsageError(f"--reducers needs a reducer, and {spec.program} has none", next_step="leave it out")
    cache = Cache(engine, spec.cwd, f"{scratch_dir}/cached")
    return [_step(spec, outline, step, import_dirs, cache) for step in outline["steps"]]


def _ask_for_outline(spec: JobSpec, path: str) -> Outline:
    assert spec.program
    where, python = locate(spec.program, spec.cwd)
    places = {"input": spec.inputs, "output": (spec.output or "-",)}
    settings = [
        *where,
        ("python", python),
        ("outline", path),
        *(("param", f"{name}={value}") for name, value in spec.params.items()),
        *((option, value) for option, values in places.items() for value in values),
    ]
    done = subprocess.run(
        argv_for(python, spec.program),
        cwd=spec.cwd,
        env={**os.environ, **spec.env, **variables(settings), PYTHON: sys.executable},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    said = done.stderr.decode(errors="backslashreplace").replace(f"{spec.cwd}/", "")
    if not os.path.exists(path) and (NO_JOB in said or not done.returncode):
        raise UsageError(
            f"{spec.program} {NO_JOB}",
            next_step=f"call one under `if __name__ == '__main__':`, or run it with --mapper {spec.program}",
        )
    if done.returncode:
        raise explain(Failure("exit", "", "program", spec.program, done.returncode, said), in_job=False)
    with open(path, encoding="utf-8") as file:
        outline: Outline = load(file.read())
    if os.path.isfile(outline["file"]) and numbers_its_jobs(outline["file"]):
        raise UsageError(
            f"{spec.program} starts several jobs, with dumbo.run(..., iter=N)",
            next_step=f"make them steps of one dumbo.Job, or run it with: dumbo start {spec.program}",
        )
    for step in outline["steps"]:
        opts = Options(step["options"])
        changed = [name for name, values in places.items() if set(opts.pop(name)) - set(values)]
        for name in (*changed, *(name for name, _ in opts if name in options.JOB_OPTIONS)):
            raise UsageError(
                f"{spec.program} sets -{name} by itself", next_step=f"run it with: dumbo start {spec.program}"
            )
        step["options"] = opts.allopts()
    return outline


def _own_code(outline: Outline, cwd: str) -> tuple[list[str], list[str]]:
    """The files to ship, and the folders from which a task imports them."""
    program = outline["file"]
    if not os.path.isfile(program):
        raise missing_file("the program", program, program, "save it as a file: its tasks run it again")
    named = [
        local_path(text, cwd) for step in outline["steps"] for text in Options(step["options"])["pypath"]
    ]
    roots = [root for root in dict.fromkeys([*outline["path"], *named]) if os.path.isdir(root)]
    modules = own_files(program, filter(os.path.isfile, outline["imported"]), roots)
    zips = list(filter(os.path.isfile, named))
    used = [
        os.path.relpath(root, cwd) for root in (*roots, *zips) if root in zips or root in modules.values()
    ]
    on_nodes = [path for path in named if not os.path.exists(path)]
    return [program, *modules, *zips], [*used, *on_nodes]


def _step(job: JobSpec, outline: Outline, step: dict[str, Any], import_dirs: list[str], cache: Cache) -> Step:
    opts, roles, reads = Options(step["options"]), step["roles"], tuple(step["reads"])
    options.check_known(opts, options.STEP_OPTIONS)
    if reads:  # how the job's input is read and cut says nothing about what lies between steps
        job = replace(job, records=None, skip_header=False, no_split=False, lines_per_map=None)
        if opts.filter(["input", "records"]):
            raise UsageError(
                f"step {step['number'] + 1} reads earlier steps, and so takes neither -input nor -records",
                next_step="give it input=job.root",
            )
    for name in ("cachefile", "cachearchive"):
        opts.update(name, map(cache.fetched, opts.pop(name)))
    spec = options.applied(job, opts)
    is_last = step is outline["steps"][-1]
    reduces = "reducer" in roles and spec.reducers != 0
    if "reader" in roles:
        if spec.records or spec.split_size or spec.lines_per_map or spec.skip_header:
            raise UsageError(
                f"{job.program} has a reader, which gets each file whole",
                next_step="leave out --records, --skip-header, --split-size and --lines-per-map",
            )
        spec = replace(spec, no_split=True)
    writes = options.format_of(
        opts, "outputformat", options.OUTPUT_FORMATS, "typed" if job.outline else "text"
    )
    inputs = tuple(opts["input"]) or job.inputs
    settings: list[tuple[str, object]] = [
        ("file", os.path.relpath(outline["file"], job.cwd)),
        ("job", outline["job"]),
        ("shape", outline["shape"]),
        ("reads", options.format_of(opts, "inputformat", options.INPUT_FORMATS, "auto")),
        ("writes", writes if is_last else "typed"),
        *(("pypath", folder) for folder in import_dirs),
        *(("param", f"{name}={value}") for name, value in spec.params.items()),
        *((name, True) for name in ("addpath", "joinkeys", "debug") if options.switch(opts, name)),
    ]
    wanted = {"module": outline["module"], "reduces": reduces, "profile": job.profile}
    if options.switch(opts, "addpath"):
        wanted["between"] = reads and f"{job.output or ''}_pre"
        settings += [] if reads else [("path", each) for each in _as_typed(inputs, job.cwd)]
    settings += [pair for pair in wanted.items() if pair[1]]
    spec = replace(
        spec,
        program=None,
        outline=None,
        params={},
        profile=False,
        mapper=f"{job.program} map {step['number']}",
        reducer=f"{job.program} red {step['number']}" if reduces else None,
        reducers=spec.reducers if reduces else None,
        inputs=inputs,
        compress=spec.compress if is_last else None,
        verbatim=True,
        env={**spec.env, **variables(settings), **({"MRCTL_COMBINE": "1"} if "combiner" in roles else {})},
    )
    return Step(spec, reads, command_for(opts.first("python", outline["python"])))


def _as_typed(inputs: tuple[str, ...], cwd: str) -> list[tuple[str, str]]:
    """The start of a local file's URI, and what the user typed for it."""
    fixed = {os.path.dirname(text) if any(c in text for c in "*?[{") else text for text in inputs}
    found = {f"file://{local_path(text, cwd)}": text.rstrip("/") for text in fixed if text != "-"}
    return [*sorted(found.items(), reverse=True), (f"file://{cwd}", "")]
