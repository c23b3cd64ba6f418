"""`mrctl run`."""

import sys
from typing import TYPE_CHECKING, Annotated

from mrctl.cli.commands import WHERE, Commands
from mrctl.cli.job_options import JobCommand, SpecMaker, job_option, with_job_options
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, DetachFlag, JsonFlag, LocalFlag
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl.jar.prepare import PreparedJar
    from mrctl.job.engine import Engine, Watcher
    from mrctl.job.prepare import Prepared
    from mrctl.job.record import Record
    from mrctl.job.scratch import Scratch
    from mrctl.job.spec import JobSpec

app = Commands()


@app.add("mrctl run --mapper m.rb --reducer r.rb --input books/ --output counts/", cls=JobCommand)
@with_job_options()
def run(
    make_spec: SpecMaker,
    dry_run: Annotated[
        bool, job_option(WHERE, "--dry-run", None, "Check the job and show its plan.")
    ] = False,
    detach: DetachFlag = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Run `mapper | sort | reducer`, on the current cluster or else on this machine."""
    from mrctl.cli.engines import open_engine

    spec = make_spec()
    with open_engine(cluster, local, accept_new_host_keys) as engine:
        run_spec(spec, engine, dry_run=dry_run, detach=detach, as_json=as_json)


def run_spec(
    spec: "JobSpec", engine: "Engine", *, dry_run: bool = False, detach: bool, as_json: bool
) -> None:
    from mrctl.cli.engines import engine_name
    from mrctl.cli.watching import screen, see_through
    from mrctl.job.scratch import Scratch

    require_input(spec)
    with screen() as shown:
        shown.say(f"{'would run' if dry_run else 'running'} on {engine_name(engine)}")
        with Scratch() as scratch:
            job = _prepare(spec, engine, scratch)
            for note in job.notes:
                shown.say(f"note: {note}")
            if dry_run:
                from mrctl.cli.plan_view import show_plan

                show_plan(job, engine, as_json=as_json)
                return
            record = _launch(job, engine, scratch, shown, detach)
        see_through(engine, record, shown, detach=detach, as_json=as_json)


def require_input(spec: "JobSpec") -> None:
    words = " ".join(spec.arguments)
    makes_its_own = "{output}" in words and "{input" not in words  # a jar, such as a generator of test data
    if "-" in spec.inputs and not makes_its_own and (sys.stdin.isatty() or not sys.stdin.readable()):
        raise UsageError("the job has no input", next_step="name it with --input, or pipe it in")


def _prepare(spec: "JobSpec", engine: "Engine", scratch: "Scratch") -> "Prepared | PreparedJar":
    if spec.jar is not None:
        from mrctl.jar.prepare import prepare_jar

        return prepare_jar(spec, engine, scratch)
    from mrctl.job.prepare import prepare

    return prepare(spec, engine, scratch)


def _launch(
    job: "Prepared | PreparedJar", engine: "Engine", scratch: "Scratch", watcher: "Watcher", detach: bool
) -> "Record":
    from mrctl.job.launch import launch
    from mrctl.job.prepare import Prepared

    if isinstance(job, Prepared):
        return launch(job, engine, scratch, watcher, detached=detach)
    from mrctl.jar.launch import launch_jar

    return launch_jar(job, engine, scratch, watcher)
