"""The options that describe a job, for every command that takes one."""

import os
import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Annotated, Any, Protocol

import typer

from mrctl.cli import completion
from mrctl.cli.commands import WHERE, Command
from mrctl.cli.options import Handler, with_options_of
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl.job.spec import JobSpec

_DATA, _ORDER, _CUTS, _TASKS = "Input and output", "Sorting", "Splitting", "Tasks"
_OTHER = "Python programs and jars"
_TAKE_MANY = ("--input", "-input", "--file", "-file", "--archive")


class JobCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`--input logs/*.gz` reaches us as one option and many words."""
        spread: list[str] = []
        for number, arg in enumerate(args):
            if arg == "--":
                spread += args[number:]
                break
            if len(spread) > 1 and spread[-2] in _TAKE_MANY and (arg == "-" or not arg.startswith("-")):
                spread.append(spread[-2])
            spread.append(arg)
        return super().parse_args(ctx, spread)


def job_option(panel: str | None, names: str, metavar: str | None, text: str) -> Any:
    offers = completion.places if metavar and metavar.startswith("PLACE") else None
    return typer.Option(
        *names.split(), metavar=metavar, help=text, rich_help_panel=panel, autocompletion=offers
    )


class SpecMaker(Protocol):
    def __call__(self, **options: Any) -> "JobSpec":
        """The job that the user described. `options` adds those that the command does not take itself."""


def with_job_options(without: Collection[str] = ()) -> Callable[[Handler], Handler]:
    """The command's first parameter gets a `SpecMaker`."""
    return with_options_of(_spec, without)


def _spec(
    *,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PROGRAM]",
            help="A program written to the Python API. With --jar: its arguments, after --.",
        ),
    ] = None,
    mapper: Annotated[
        str | None, job_option(None, "--mapper -mapper", "M", "A script, or a command such as 'cut -f2'.")
    ] = None,
    reducer: Annotated[
        str | None,
        job_option(None, "--reducer -reducer", "R", "Reads the sorted lines. Without it, nothing is sorted."),
    ] = None,
    combiner: Annotated[
        str | None, job_option(None, "--combiner -combiner", "C", "Shrinks each mapper's sorted output.")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        job_option(
            _DATA,
            "--input -input",
            "PLACE...",
            "Files, folders, globs, hdfs:PATH or tag://NAME. Default: stdin.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        job_option(
            _DATA, "--output -output", "PLACE", "A new folder, hdfs:PATH or tag://NAME. Default: stdout."
        ),
    ] = None,
    overwrite: Annotated[
        bool, job_option(_DATA, "--overwrite", None, "Replace an earlier job's output.")
    ] = False,
    skip_header: Annotated[
        bool, job_option(_DATA, "--skip-header", None, "Drop each file's first line.")
    ] = False,
    records: Annotated[
        str | None,
        job_option(
            _DATA, "--records", "RULE", "Never cut these: paragraph, start:REGEX, delimiter:TEXT or file."
        ),
    ] = None,
    sample: Annotated[
        str | None, job_option(_DATA, "--sample", "SIZE", "Use only this much of the input, such as 20MB.")
    ] = None,
    compress: Annotated[
        str | None, job_option(_DATA, "--compress", "gzip|bzip2", "Compress the parts.")
    ] = None,
    reducers: Annotated[
        str | None, job_option(_ORDER, "--reducers", "N|auto", "How many reducers. Default: 1.")
    ] = None,
    key_fields: Annotated[
        int,
        job_option(
            _ORDER, "--key-fields", "N", "The leading fields that must meet in one reducer. Default: 1."
        ),
    ] = 1,
    separator: Annotated[
        str, job_option(_ORDER, "--separator", "TEXT", "Between fields. Default: a TAB.")
    ] = "\t",
    sort: Annotated[
        str | None, job_option(_ORDER, "--sort", "KEYS", "Options for sort, such as '-k1,1 -k2,2nr'.")
    ] = None,
    no_split: Annotated[
        bool, job_option(_CUTS, "--no-split", None, "One mapper call for each file.")
    ] = False,
    split_size: Annotated[
        str | None, job_option(_CUTS, "--split-size", "SIZE", "Cut files larger than this. Default: 32MB.")
    ] = None,
    lines_per_map: Annotated[
        int | None, job_option(_CUTS, "--lines-per-map", "N", "One mapper call for each N lines.")
    ] = None,
    files: Annotated[
        list[str] | None,
        job_option(_TASKS, "--file -file", "PATH...", "More files or folders that the scripts need."),
    ] = None,
    archives: Annotated[
        list[str] | None,
        job_option(_TASKS, "--archive", "PATH[#NAME]", "A zip or tar file to unpack for the scripts."),
    ] = None,
    env: Annotated[
        list[str] | None, job_option(_TASKS, "--env", "NAME[=VALUE]", "A variable for the scripts.")
    ] = None,
    memory: Annotated[
        str | None, job_option(_TASKS, "--memory", "SIZE", "The memory that a script may use.")
    ] = None,
    timeout: Annotated[
        str,
        job_option(
            _TASKS, "--timeout", "TIME", "Fail a script that does nothing for this long. Default: 10m."
        ),
    ] = "10m",
    settings: Annotated[list[str] | None, job_option(_TASKS, "-D", "KEY=VALUE", "A Hadoop property.")] = None,
    name: Annotated[str | None, job_option(WHERE, "--name", "NAME", "What `mrctl jobs` calls it.")] = None,
    queue: Annotated[str | None, job_option(WHERE, "--queue", "NAME", "The YARN queue.")] = None,
    no_trial: Annotated[
        bool, job_option(WHERE, "--no-trial", None, "Do not try a large job on a sample first.")
    ] = False,
    params: Annotated[
        list[str] | None, job_option(_OTHER, "--param", "NAME=VALUE", "A parameter for the Python program.")
    ] = None,
    profile: Annotated[
        bool, job_option(_OTHER, "--profile", None, "Profile the Python program, for `mrctl jobs pstats`.")
    ] = False,
    jar: Annotated[str | None, job_option(_OTHER, "--jar", "FILE", "A Java job, for a cluster.")] = None,
    main_class: Annotated[
        str | None,
        job_option(_OTHER, "--class", "CLASS", "Its main class. Default: the manifest's, or its only one."),
    ] = None,
) -> "JobSpec":
    from mrctl.job.settings import parse_pairs
    from mrctl.job.spec import JobSpec
    from mrctl.units import parse_seconds, parse_size

    if env:
        from setproctitle import setproctitle

        setproctitle("mrctl")  # the values may be secrets, and anyone can list processes
    program, *extra = [None] if jar is not None or not words else words
    if extra or (program is not None and mapper is not None):
        raise UsageError(
            f"{(extra or [program])[0]} belongs to no option",
            next_step="put --input before the input, and quotes around a command: --mapper 'cut -f2'",
        )
    return JobSpec(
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
        sample=None if sample is None else parse_size(sample, "--sample"),
        records=records,
        program=program,
        params=parse_pairs(params or (), "--param"),
        profile=profile,
        jar=jar,
        main_class=main_class,
        arguments=tuple(words or ()) if jar is not None else (),
    )


def _unescaped(separator: str) -> str:
    r"""Few shells make it easy to type a TAB, or Hive's \001. As for printf, \376 and \xfe are one byte."""

    def meant(found: re.Match[str]) -> str:
        character = found[0].encode().decode("unicode_escape")
        return character if found[1][0] == "u" else os.fsdecode(character.encode("latin-1"))

    escape = r"\\(t|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})"
    return re.sub(escape, meant, separator)


def _with_value(pair: str) -> str:
    return f"{pair}={os.environ[pair]}" if pair in os.environ else pair
