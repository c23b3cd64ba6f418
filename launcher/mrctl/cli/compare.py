"""`mrctl compare`."""

from typing import Annotated

import typer

from mrctl.cli.commands import Commands
from mrctl.cli.job_options import JobCommand, SpecMaker, job_option, with_job_options
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag, LocalFlag

app = Commands()
_EACH_ITS_OWN = ("words", "mapper", "reducer", "combiner", "params", "jar", "main_class")
_NO_USE = ("output", "overwrite", "compress", "no_trial", "profile")
_ROUNDS, _CLUSTER_ROUNDS = 5, 3


@app.add("mrctl compare --job awk=m.awk,r.awk --job py=m.py,r.py --input logs/ --sample 20MB", cls=JobCommand)
@with_job_options(without=(*_EACH_ITS_OWN, *_NO_USE))
def compare(
    make_spec: SpecMaker,
    jobs: Annotated[
        list[str] | None,
        job_option(
            None,
            "--job",
            "NAME=JOB",
            "Two or more, each MAPPER,REDUCER or MAPPER,REDUCER,COMBINER, a mapper alone, a Python program, "
            "or FILE.jar:CLASS.",
        ),
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option("--rounds", min=2, metavar="N", help="Runs of each. Default: 5, or 3 on a cluster."),
    ] = None,
    params: Annotated[
        list[str] | None, job_option(None, "--param", "NAME=VALUE", "A parameter for the Python programs.")
    ] = None,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Time several implementations of one job on a sample (by default 20MB), and compare their results."""
    from mrctl.check.likeness import DIFFERENT
    from mrctl.cli.compare_view import passing_note, show_comparison
    from mrctl.cli.engines import engine_name, open_engine
    from mrctl.cli.output import show_error, show_json
    from mrctl.cli.run import require_input
    from mrctl.cli.watching import screen
    from mrctl.compare import contest
    from mrctl.compare.entrants import parse_entrants
    from mrctl.job.settings import parse_pairs
    from mrctl_cluster.errors import MrctlError

    shared = make_spec(mapper="cat", reducer="cat")
    specs = parse_entrants(jobs or (), shared, parse_pairs(params or (), "--param"))
    require_input(shared)
    with screen() as shown, open_engine(cluster, local, accept_new_host_keys) as engine:
        shown.say(f"comparing on {engine_name(engine)}")
        rounds = rounds or (_CLUSTER_ROUNDS if engine.cluster else _ROUNDS)
        with passing_note() as tell:
            document = contest.compare(specs, shared, rounds, engine, tell)
    for job in document["jobs"]:
        if error := job["error"]:
            show_error(MrctlError(**error | {"what": f"{job['name']}: {error['what']}"}))
    (show_json if as_json else show_comparison)(document)
    if any(job["error"] or job["output"]["verdict"] == DIFFERENT for job in document["jobs"]):
        raise typer.Exit(1)
