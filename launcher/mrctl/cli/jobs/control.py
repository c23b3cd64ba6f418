"""The `mrctl jobs` commands that list, follow, stop, repeat and forget jobs."""

from typing import Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.commands import Commands
from mrctl.cli.jobs.argument import JOB_HELP, Finder, on_a_job
from mrctl.cli.options import (
    AcceptKeysFlag,
    ClusterOption,
    DetachFlag,
    JsonFlag,
    LocalFlag,
    OverwriteFlag,
    YesFlag,
)
from mrctl.cli.output import confirm, say, show_error, show_json, show_table
from mrctl_cluster.errors import UsageError

app = Commands()


@app.add("mrctl jobs list --limit 5", name="list")
def list_jobs(
    limit: Annotated[
        int, typer.Option("--limit", metavar="N", min=0, help="How many to show; 0 shows all. Default: 20.")
    ] = 20,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List your jobs, the newest first."""
    from mrctl.cli.engines import open_engines
    from mrctl.cli.jobs.view import job_rows
    from mrctl.job.engine import Unreadable
    from mrctl.job.lookup import all_jobs
    from mrctl.job.view import job_document

    unreadable: list[Unreadable] = []
    with open_engines(cluster, local, accept_new_host_keys) as engines:
        documents = [job_document(*pair) for pair in all_jobs(engines, None, limit or None, say, unreadable)]
    for error, _ in unreadable:
        say(f"warning: leaving out a job: {error.what}")
    if as_json:
        show_json(documents)
    elif documents:
        show_table(job_rows(documents))
    else:
        say("you have no jobs yet")


@app.add("mrctl jobs show @ --json")
@on_a_job
def show(
    find: Finder,
    with_env: Annotated[
        bool, typer.Option("--with-env", help="With --json: the values of --env too.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what a job is, how it stands, and why it failed."""
    from mrctl.cli.jobs.view import job_details
    from mrctl.job.events import error_from
    from mrctl.job.view import job_document

    with find() as (engine, found):
        document = job_document(engine, found, with_secrets=with_env)
    if as_json:
        show_json(document)
        return
    show_table(job_details(document))
    if found.finished and found.finished.error:
        show_error(error_from(found.finished.error))


@app.add("mrctl jobs wait @")
@on_a_job
def wait(find: Finder, as_json: JsonFlag = False) -> None:
    """Follow a job to its end, and deliver its result as `run` would. Ctrl-C leaves it running."""
    from mrctl.cli.watching import conclude, screen
    from mrctl.job import launch
    from mrctl.job.results import check_still_there

    with find() as (engine, found), screen() as shown:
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


@app.add("mrctl jobs kill @")
def kill(
    jobs: Annotated[
        list[str], typer.Argument(metavar="JOB...", help=JOB_HELP, autocompletion=completion.jobs)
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


@app.add("mrctl jobs rerun @ --overwrite")
@on_a_job
def rerun(
    find: Finder,
    output: Annotated[
        str | None, typer.Option("--output", metavar="PLACE", help="Write here instead.")
    ] = None,
    overwrite: OverwriteFlag = False,
    detach: DetachFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a job again where it ran, with its scripts and input as they are now."""
    from mrctl.cli.run import run_spec
    from mrctl.cli.streaming import rerun_streaming
    from mrctl.job.rerun import spec_again

    with find() as (engine, found):
        if found.record.kind == "streaming":
            rerun_streaming(found.record, output, overwrite, engine, detach=detach, as_json=as_json)
        else:
            run_spec(spec_again(found.record, output, overwrite), engine, detach=detach, as_json=as_json)


@app.add("mrctl jobs purge --all")
def purge(
    jobs: Annotated[
        list[str] | None, typer.Argument(metavar="[JOB]...", help=JOB_HELP, autocompletion=completion.jobs)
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
            if chosen and not yes:
                confirm(question, act="purging all jobs")
        for engine in engines:
            ids = dict.fromkeys(job.record.id for owner, job in chosen if owner is engine)
            list(engine.ask("purge", *ids))
            list(engine.ask("sweep", everything or staged))
    say(f"purged {plural(len(chosen), 'job')}" + (" and the staged input" if everything or staged else ""))
