"""`mrctl run`."""

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from mrctl.cli.options import AcceptKeysFlag, ClusterOption, DetachFlag, JsonFlag, LocalFlag
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl.job.engine import Engine
    from mrctl.job.spec import JobSpec

EXAMPLE = "Example: mrctl run --mapper m.rb --reducer r.rb --input books/ --output counts/"
_DATA, _ORDER, _CUTS, _TASKS, _WHERE = "Input and output", "Sorting", "Splitting", "Tasks", "Where and how"
_TAKE_MANY = ("--input", "-input", "--file", "-file", "--archive")


class RunCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`--input logs/*.gz` reaches us as one option and many words."""
        spread: list[str] = []
        for arg in args:
            if len(spread) > 1 and spread[-2] in _TAKE_MANY and (arg == "-" or not arg.startswith("-")):
                spread.append(spread[-2])
            spread.append(arg)
        return super().parse_args(ctx, spread)


def _option(panel: str | None, names: str, metavar: str | None, text: str) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def run(
    *,
    mapper: Annotated[
        str, _option(None, "--mapper -mapper", "M", "A script, or a command such as 'cut -f2'.")
    ],
    reducer: Annotated[
        str | None,
        _option(None, "--reducer -reducer", "R", "Reads the sorted lines. Without it, nothing is sorted."),
    ] = None,
    combiner: Annotated[
        str | None, _option(None, "--combiner -combiner", "C", "Shrinks each mapper's sorted output.")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        _option(_DATA, "--input -input", "PLACE...", "Files, folders, globs or hdfs:PATH. Default: stdin."),
    ] = None,
    output: Annotated[
        str | None,
        _option(_DATA, "--output -output", "PLACE", "A new folder, or hdfs:PATH. Default: stdout."),
    ] = None,
    overwrite: Annotated[
        bool, _option(_DATA, "--overwrite", None, "Replace an earlier job's output.")
    ] = False,
    skip_header: Annotated[
        bool, _option(_DATA, "--skip-header", None, "Drop each file's first line.")
    ] = False,
    compress: Annotated[str | None, _option(_DATA, "--compress", "gzip|bzip2", "Compress the parts.")] = None,
    reducers: Annotated[
        str | None, _option(_ORDER, "--reducers", "N|auto", "How many reducers. Default: 1.")
    ] = None,
    key_fields: Annotated[
        int,
        _option(_ORDER, "--key-fields", "N", "The leading fields that must meet in one reducer. Default: 1."),
    ] = 1,
    separator: Annotated[
        str, _option(_ORDER, "--separator", "TEXT", "Between fields. Default: a TAB.")
    ] = "\t",
    sort: Annotated[
        str | None, _option(_ORDER, "--sort", "KEYS", "Options for sort, such as '-k1,1 -k2,2nr'.")
    ] = None,
    no_split: Annotated[bool, _option(_CUTS, "--no-split", None, "One mapper call for each file.")] = False,
    split_size: Annotated[
        str | None, _option(_CUTS, "--split-size", "SIZE", "Cut files larger than this. Default: 32MB.")
    ] = None,
    lines_per_map: Annotated[
        int | None, _option(_CUTS, "--lines-per-map", "N", "One mapper call for each N lines.")
    ] = None,
    files: Annotated[
        list[str] | None,
        _option(_TASKS, "--file -file", "PATH...", "More files or folders that the scripts need."),
    ] = None,
    archives: Annotated[
        list[str] | None,
        _option(_TASKS, "--archive", "PATH[#NAME]", "A zip or tar file to unpack for the scripts."),
    ] = None,
    env: Annotated[
        list[str] | None, _option(_TASKS, "--env", "NAME[=VALUE]", "A variable for the scripts.")
    ] = None,
    memory: Annotated[
        str | None, _option(_TASKS, "--memory", "SIZE", "The memory that a script may use.")
    ] = None,
    timeout: Annotated[
        str,
        _option(_TASKS, "--timeout", "TIME", "Fail a script that does nothing for this long. Default: 10m."),
    ] = "10m",
    settings: Annotated[list[str] | None, _option(_TASKS, "-D", "KEY=VALUE", "A Hadoop property.")] = None,
    name: Annotated[str | None, _option(_WHERE, "--name", "NAME", "What `mrctl jobs` calls it.")] = None,
    queue: Annotated[str | None, _option(_WHERE, "--queue", "NAME", "The YARN queue.")] = None,
    no_trial: Annotated[
        bool, _option(_WHERE, "--no-trial", None, "Do not try a large job on a sample first.")
    ] = False,
    dry_run: Annotated[bool, _option(_WHERE, "--dry-run", None, "Check the job and show its plan.")] = False,
    detach: DetachFlag = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Run `mapper | sort | reducer`, on the current cluster or else on this machine."""
    from mrctl.cli.engines import open_engine
    from mrctl.job.settings import parse_pairs
    from mrctl.job.spec import JobSpec
    from mrctl.units import parse_seconds, parse_size

    if env:
        from setproctitle import setproctitle

        setproctitle(
            f"mrctl run --mapper {mapper}"
        )  # the values may be secrets, and anyone can list processes
    spec = JobSpec(
        cwd=os.getcwd(),
        mapper=mapper,
        reducer=reducer,
        combiner=combiner,
        inputs=tuple(inputs or "-"),
        output=None if output == "-" else output,
        overwrite=overwrite,
        files=tuple(files or ()),
        archives=tuple(archives or ()),
        reducers=int(reducers) if reducers and reducers.isdecimal() else reducers and reducers.lower(),
        key_fields=key_fields,
        separator=_unescaped(separator),
        sort=sort,
        skip_header=skip_header,
        no_split=no_split,
        split_size=None if split_size is None else parse_size(split_size, "--split-size"),
        lines_per_map=lines_per_map,
        compress=compress and compress.lower(),
        env=parse_pairs(map(_with_value, env or ()), "--env"),
        settings=parse_pairs(settings or (), "-D"),
        memory=None if memory is None else parse_size(memory, "--memory"),
        queue=queue,
        name=name,
        timeout_s=parse_seconds(timeout, "--timeout"),
        trial=not no_trial,
    )
    with open_engine(cluster, local, accept_new_host_keys) as engine:
        run_spec(spec, engine, dry_run=dry_run, detach=detach, as_json=as_json)


def _unescaped(separator: str) -> str:
    r"""Few shells make it easy to type a TAB, or Hive's \001."""
    escape = r"\\(t|[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})"
    return re.sub(escape, lambda found: found[0].encode().decode("unicode_escape"), separator)


def _with_value(pair: str) -> str:
    return f"{pair}={os.environ[pair]}" if pair in os.environ else pair


def run_spec(
    spec: "JobSpec", engine: "Engine", *, dry_run: bool = False, detach: bool, as_json: bool
) -> None:
    from mrctl.cli.engines import engine_name
    from mrctl.cli.watching import screen, see_through
    from mrctl.job.launch import launch
    from mrctl.job.prepare import prepare
    from mrctl.job.scratch import Scratch

    if "-" in spec.inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("the job has no input", next_step="name it with --input, or pipe it in")
    with screen() as shown:
        shown.say(f"{'would run' if dry_run else 'running'} on {engine_name(engine)}")
        with Scratch() as scratch:
            job = prepare(spec, engine, scratch)
            for note in job.notes:
                shown.say(f"note: {note}")
            if dry_run:
                from mrctl.cli.plan_view import show_plan

                show_plan(job, engine, as_json=as_json)
                return
            record = launch(job, engine, scratch, shown, detached=detach)
        see_through(engine, record, shown, detach=detach, as_json=as_json)
