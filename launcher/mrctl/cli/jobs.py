"""`mrctl jobs`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, DetachFlag, JsonFlag, LocalFlag, YesFlag
from mrctl.cli.output import printable, say, show_bytes, show_error, show_json, show_table
from mrctl_cluster.errors import MrctlError, UsageError

if TYPE_CHECKING:
    from mrctl.job.engine import Engine, Job

app = typer.Typer(
    no_args_is_help=True, help="See, follow and kill your jobs, here and on the current cluster."
)
_JOB_HELP = "A job's id, the start of one, its name, or @ for the latest."
JobArgument = Annotated[str, typer.Argument(metavar="JOB", help=_JOB_HELP, autocompletion=completion.jobs)]


@contextmanager
def _found(key: str, cluster: str | None, local: bool, accept: bool) -> Iterator[tuple["Engine", "Job"]]:
    from mrctl.cli.engines import open_engines
    from mrctl.job.lookup import find_job

    with open_engines(cluster, local, accept) as engines:
        yield find_job(engines, key)


@app.command("list")
def list_jobs(
    limit: Annotated[int, typer.Option("--limit", min=0, help="How many to show; 0 shows all.")] = 20,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List your jobs, the newest first."""
    from mrctl.cli.engines import open_engines
    from mrctl.cli.job_view import job_rows
    from mrctl.job.lookup import all_jobs
    from mrctl.job.view import job_document

    with open_engines(cluster, local, accept_new_host_keys) as engines:
        documents = [job_document(*pair) for pair in all_jobs(engines, None, limit or None, say)]
    if as_json:
        show_json(documents)
    elif documents:
        show_table(job_rows(documents))
    else:
        say("you have no jobs yet")


@app.command()
def show(
    job: JobArgument = "@",
    with_env: Annotated[
        bool, typer.Option("--with-env", help="With --json: the values of --env too.")
    ] = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what a job is, how it stands, and why it failed."""
    from mrctl.cli.job_view import job_details
    from mrctl.job.events import error_from
    from mrctl.job.view import job_document

    with _found(job, cluster, local, accept_new_host_keys) as (engine, found):
        document = job_document(engine, found, with_secrets=with_env)
    if as_json:
        show_json(document)
        return
    show_table(job_details(document))
    if found.finished and found.finished.error:
        show_error(error_from(found.finished.error))


@app.command()
def wait(
    job: JobArgument = "@",
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Follow a job to its end, and deliver its result as `run` would. Ctrl-C leaves it running."""
    from mrctl.cli.watching import conclude, screen
    from mrctl.job import launch
    from mrctl.job.results import check_still_there

    with _found(job, cluster, local, accept_new_host_keys) as (engine, found), screen() as shown:
        job_id = found.record.id
        if found.finished:
            check_still_there(engine.store, found.record, found.finished)
        try:
            finished = found.finished or launch.wait(engine, job_id, shown)
        except KeyboardInterrupt:
            raise launch.JobInterrupted(
                f"job {job_id} goes on; to stop it: mrctl jobs kill {job_id}"
            ) from None
        conclude(engine, found.record, finished, shown, as_json=as_json)


@app.command()
def kill(
    jobs: Annotated[
        list[str], typer.Argument(metavar="JOB...", help=_JOB_HELP, autocompletion=completion.jobs)
    ],
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Stop jobs, and remove what they have written so far."""
    from mrctl.cli.engines import open_engines
    from mrctl.job import launch
    from mrctl.job.events import KILLED
    from mrctl.job.lookup import find_job

    with open_engines(cluster, local, accept_new_host_keys) as engines:
        for engine, job in [find_job(engines, key) for key in jobs]:
            state = job.state if job.finished else launch.kill(engine, job.record.id)
            killed_now = state == KILLED and not job.finished
            say(f"job {job.record.id} " + ("was killed" if killed_now else f"had already ended: {state}"))


@app.command()
def events(
    job: JobArgument = "@",
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show what has happened to a job, in order."""
    from mrctl.cli.job_view import event_line

    with _found(job, cluster, local, accept_new_host_keys) as (engine, found):
        for document in engine.documents(found.record.id, follow=follow):
            print(json.dumps(document) if as_json else printable(event_line(document)), flush=True)


@app.command()
def logs(
    job: JobArgument = "@",
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what the scripts wrote to stderr, for each task that has ended."""
    with _found(job, cluster, local, accept_new_host_keys) as (engine, found):
        tasks = engine.ask("logs", found.record.id)
        if as_json:
            show_json(list(tasks))
            return
        task = None
        for task in tasks:
            print(printable(f"== {task['task']} ==\n{task['text']}").rstrip("\n"))
        if task is None:
            say("the scripts wrote nothing to stderr" if found.finished else "no task has left a log yet")


@app.command()
def counters(
    job: JobArgument = "@",
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a job's record counts, and its scripts' own counters."""
    with _found(job, cluster, local, accept_new_host_keys) as (_, found):
        groups = found.ended().counters
    if as_json:
        show_json(groups)
    else:
        show_table(
            [(g, name, f"{n:,}") for g, group in groups.items() for name, n in group.items()], right=[2]
        )


@app.command()
def oob(
    job: JobArgument = "@",
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Print this one.")] = None,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List the side results that a job's scripts saved in $MRCTL_OOB, or print one."""
    from mrctl.job.side_results import list_side_results, read_side_result
    from mrctl.units import show_size

    with _found(job, cluster, local, accept_new_host_keys) as (engine, found):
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


@app.command()
def results(
    job: JobArgument = "@",
    output: Annotated[
        str | None,
        typer.Option(
            "--output", metavar="FOLDER", help="Copy the parts to this new folder, in place of printing."
        ),
    ] = None,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Print a job's result."""
    import os

    from mrctl.cli.watching import print_result, screen
    from mrctl.job.places import parse_place
    from mrctl.job.prepare import claim_place
    from mrctl.job.results import check_still_there, deliver

    with _found(job, cluster, local, accept_new_host_keys) as (engine, found), screen() as shown:
        result = found.ended().result
        if not result:
            what = f"job {found.record.id} has no result: its state is {found.state}"
            raise MrctlError(what, next_step=f"see why: mrctl jobs show {found.record.id}")
        store = engine.store
        check_still_there(store, found.record, found.ended())
        if output is None:
            print_result(store, found.record, result, shown)
        else:
            target = claim_place(parse_place(output, os.getcwd(), None), store, overwrite=False)
            deliver(store, found.record, result, target, shown)


@app.command()
def rerun(
    job: JobArgument = "@",
    output: Annotated[
        str | None, typer.Option("--output", metavar="PLACE", help="Write here instead.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier job's output.")] = False,
    detach: DetachFlag = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a job again where it ran, with its scripts and input as they are now."""
    from mrctl.cli.run import run_spec
    from mrctl.cli.streaming import rerun_streaming
    from mrctl.job.rerun import spec_again

    with _found(job, cluster, local, accept_new_host_keys) as (engine, found):
        if found.record.kind == "streaming":
            rerun_streaming(found.record, output, overwrite, engine, detach=detach, as_json=as_json)
        else:
            run_spec(spec_again(found.record, output, overwrite), engine, detach=detach, as_json=as_json)


@app.command()
def purge(
    jobs: Annotated[
        list[str] | None, typer.Argument(metavar="[JOB]...", help=_JOB_HELP, autocompletion=completion.jobs)
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every job that has ended, and --staged.")
    ] = False,
    staged: Annotated[
        bool, typer.Option("--staged", help="Uploaded input that is kept for later runs.")
    ] = False,
    yes: YesFlag = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Forget jobs, with their logs and unfetched results. An --output is never touched."""
    import sys

    from mrctl.cli.engines import open_engines
    from mrctl.job.lookup import all_jobs, find_job
    from mrctl.units import plural

    if not (jobs or everything or staged):
        raise UsageError("nothing to purge was named", next_step="name jobs, or add --all or --staged")
    with open_engines(cluster, local, accept_new_host_keys) as engines:
        chosen = [find_job(engines, key) for key in jobs or ()]
        if everything:
            chosen = [pair for pair in all_jobs(engines, None, None) if pair[1].finished]
            question = f"Forget {plural(len(chosen), 'job')}, with any results that were not fetched?"
            if chosen and not yes and not sys.stdin.isatty():
                raise UsageError("purging all jobs needs your consent", next_step="add --yes")
            if chosen and not yes:
                typer.confirm(question, abort=True, err=True)
        for engine in engines:
            ids = dict.fromkeys(job.record.id for owner, job in chosen if owner is engine)
            list(engine.ask("purge", *ids))
            list(engine.ask("sweep", everything or staged))
    say(f"purged {plural(len(chosen), 'job')}" + (" and the staged input" if everything or staged else ""))
