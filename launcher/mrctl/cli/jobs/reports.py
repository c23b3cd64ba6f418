"""The `mrctl jobs` commands that show what one job has left."""

import json
import os
from enum import StrEnum
from typing import Annotated

import typer

from mrctl.cli.commands import Commands
from mrctl.cli.jobs.argument import Finder, on_a_job
from mrctl.cli.options import JsonFlag, OverwriteFlag
from mrctl.cli.output import say, show, show_bytes, show_json, show_lines, show_table
from mrctl_cluster.errors import MrctlError, UsageError

app = Commands()


@app.add("mrctl jobs events @ --follow")
@on_a_job
def events(
    find: Finder,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show what has happened to a job, in order."""
    from mrctl.cli.jobs.view import event_line

    with find() as (engine, found):
        documents = engine.documents(found.record.id, follow=follow)
        show_lines(map(json.dumps if as_json else event_line, documents))


@app.add("mrctl jobs logs @ | less")
@on_a_job
def logs(find: Finder, as_json: JsonFlag = False) -> None:
    """Show what the scripts wrote to stderr, for each task that has ended."""
    with find() as (engine, found):
        tasks = engine.ask("logs", found.record.id)
        if as_json:
            show_json(list(tasks))
            return
        task = None
        for task in tasks:
            show(f"== {task['task']} ==\n{task['text']}".rstrip("\n"))
        if task is None:
            say("the scripts wrote nothing to stderr" if found.finished else "no task has left a log yet")


@app.add("mrctl jobs counters @ --json")
@on_a_job
def counters(find: Finder, as_json: JsonFlag = False) -> None:
    """Show a job's record counts, and its scripts' own counters."""
    with find() as (_, found):
        groups = found.ended().counters
    if as_json:
        show_json(groups)
    else:
        show_table(
            [(g, name, f"{n:,}") for g, group in groups.items() for name, n in group.items()], right=[2]
        )


@app.add("mrctl jobs oob @ summary.txt")
@on_a_job
def oob(
    find: Finder,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Print this one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the side results that a job's scripts saved in $MRCTL_OOB, or print one."""
    from mrctl.job.side_results import list_side_results, read_side_result
    from mrctl.units import show_size

    with find() as (engine, found):
        found.ended()
        if name is not None:
            show_bytes(read_side_result(engine, found.record.id, name))
            return
        sizes = list_side_results(engine, found.record.id)
    if as_json:
        show_json([{"name": name, "size": size} for name, size in sizes.items()])
    elif sizes:
        show_table([(name, show_size(size)) for name, size in sizes.items()], right=[1])
    else:
        say(f"job {found.record.id} has no side results")


@app.add("mrctl jobs results @ | head")
@on_a_job
def results(
    find: Finder,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", metavar="FOLDER", help="Copy the parts to this new folder, in place of printing."
        ),
    ] = None,
    overwrite: OverwriteFlag = False,
    places: Annotated[
        bool, typer.Option("--places", help="List where the parts are, in place of printing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="The places, with their sizes, as JSON.")] = False,
) -> None:
    """Print a job's result, copy it, or list where it is."""
    from mrctl.cli.watching import print_result, screen
    from mrctl.job.places import parse_place
    from mrctl.job.prepare import claim_place
    from mrctl.job.results import check_still_there, deliver, place_now, result_files
    from mrctl.storage.walk import is_hidden

    if output is not None and (places or as_json):
        raise UsageError("--output contradicts --places and --json", next_step="keep one of them")
    with find() as (engine, found), screen() as shown:
        result = found.ended().result
        if not result:
            what = f"job {found.record.id} has no result: its state is {found.state}"
            raise MrctlError(what, next_step=f"see why: mrctl jobs show {found.record.id}")
        store = engine.store
        check_still_there(store, found.record, found.ended())
        if places or as_json:
            store, result = place_now(store, found.record, result)
            parts = (part for part in result_files(store, found.record, result) if not is_hidden(part))
            sizes = {store.show(part.path): part.size for part in parts}
            if as_json:
                show_json([{"place": place, "size": size} for place, size in sizes.items()])
            else:
                show_lines(sizes)
        elif output is None:
            print_result(store, found.record, result, shown)
        else:
            target = claim_place(parse_place(output, os.getcwd(), None), store, overwrite=overwrite)
            deliver(store, found.record, result, target, shown)


class Order(StrEnum):
    cumulative = "cumulative"
    own = "own"
    calls = "calls"


@app.add("mrctl jobs pstats @ --sort own")
@on_a_job
def pstats(
    find: Finder,
    sort: Annotated[
        Order,
        typer.Option("--sort", metavar="KEY", help="cumulative, own or calls. Default: cumulative."),
    ] = Order.cumulative,
    limit: Annotated[
        int, typer.Option("--limit", metavar="N", min=0, help="How many functions; 0 shows all. Default: 30.")
    ] = 30,
    output: Annotated[
        str | None, typer.Option("--output", metavar="FILE", help="Save it for Python's pstats or a viewer.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file if it exists.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the profile of a Python program that ran with --profile, summed over its tasks."""
    from mrctl.job.profiles import profile_of

    if output is not None and os.path.isfile(output) and not overwrite:
        raise UsageError(f"{output} already exists", next_step="pass --overwrite to replace it")
    with find() as (engine, found):
        found.ended()
        profile = profile_of(engine, found.record.id)
    if output is not None:
        profile.dump_stats(output)
        return
    functions = [
        {"calls": calls, "own": own, "cumulative": total, "function": name, "file": file, "line": line}
        for (file, line, name), (_, calls, own, total, _) in vars(profile)["stats"].items()
    ]
    functions = sorted(functions, key=lambda function: -function[sort])[: limit or None]
    if as_json:
        show_json(functions)
        return
    cells = ("{calls:,}", "{own:.3f}", "{cumulative:.3f}", "{function}", "{file}:{line}")
    rows = [[cell.format_map(function).removeprefix("~:0") for cell in cells] for function in functions]
    show_table([("CALLS", "OWN S", "CUMULATIVE S", "FUNCTION", "WHERE"), *rows], right=[0, 1, 2])
