"""`mrctl cluster up|status|destroy`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli import clusters
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag, YesFlag
from mrctl.cli.output import say, show_json, show_table
from mrctl.cli.provisioning import AskSudoFlag, VerboseFlag, ansible_for, ansible_on
from mrctl.units import plural, show_seconds, show_size
from mrctl_cluster.errors import MrctlError, UsageError

if TYPE_CHECKING:
    from mrctl_cluster.health import Health
    from mrctl_cluster.record import Cluster

app = typer.Typer(no_args_is_help=True, help="Build, inspect and remove Hadoop clusters.")
app.add_typer(clusters.app)


@app.command(epilog="Example: mrctl cluster up -i inventories/three-nodes.yml")
def up(
    inventory: Annotated[
        Path | None,
        typer.Option(
            "--inventory",
            "-i",
            help="An Ansible inventory with the groups master and workers. Default: the current cluster's.",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", help="The cluster's name. Default: that of the inventory file.")
    ] = None,
    ask_sudo: AskSudoFlag = False,
    verbose: VerboseFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Turn hosts into a Hadoop cluster, or bring one in line with its inventory. Data is kept."""
    from mrctl.cli.connect import open_session
    from mrctl.hadoop.smoke import run_smoke_job
    from mrctl_cluster import lifecycle, lock, registry, sources

    started = time.monotonic()
    hosts = sources.from_file(inventory, name) if inventory else sources.known(name)
    name = hosts.name
    ansible = ansible_on(
        hosts.inventory, verbose=verbose, ask_sudo=ask_sudo, accept_new_host_keys=accept_new_host_keys
    )
    with lock.on_this_machine(name):
        built = lifecycle.up(ansible, hosts, None)
    ansible.on_stage("Run a smoke job")
    with open_session(name, accept_new_host_keys) as session:
        run_smoke_job(session, built.quick_jvm_options)
    registry.use(name)

    workers, seconds = built.cluster.workers, time.monotonic() - started
    say(
        f"Cluster {name} is up with {plural(len(workers), 'worker')}, and gets your jobs now "
        f"({plural(built.changes, 'change')}, {show_seconds(seconds)})."
    )
    if as_json:
        show_json({"name": name, "workers": workers, "changes": built.changes, "seconds": round(seconds, 1)})


@app.command(epilog="Example: mrctl cluster status --json")
def status(
    cluster: ClusterOption = None, accept_new_host_keys: AcceptKeysFlag = False, as_json: JsonFlag = False
) -> None:
    """Show the services and the workers. Exits with 1 if something is wrong."""
    from dataclasses import asdict

    from mrctl.cli.connect import open_session
    from mrctl_cluster.health import examine
    from mrctl_cluster.rest import Http

    with open_session(cluster, accept_new_host_keys) as session:
        session.gateway.connect()
        record = session.cluster
        health = examine(record, Http(session.gateway.open_socket, timeout_s=15))
    if as_json:
        show_json({"name": record.name, "healthy": not health.problems, **asdict(health)})
    else:
        _show_health(record, health)
    if health.problems:
        raise MrctlError(
            f"cluster {record.name} has {plural(len(health.problems), 'problem')}",
            detail="\n".join(health.problems),
            next_step=f"check that the hosts are on, then run `mrctl cluster up --name {record.name}`"
            if record.inventory
            else "tell the cluster's administrator",
        )


@app.command(epilog="Example: mrctl cluster destroy --cluster lab")
def destroy(
    cluster: ClusterOption = None,
    yes: YesFlag = False,
    ask_sudo: AskSudoFlag = False,
    verbose: VerboseFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Remove Hadoop from the hosts, with all data in HDFS. Asks for the cluster's name."""
    from mrctl_cluster import lifecycle, lock, registry, sources

    record = registry.load(cluster)
    sources.inventory_of(record)
    if not yes:
        _confirm_destruction(record)
    ansible = ansible_for(
        record, verbose=verbose, ask_sudo=ask_sudo, accept_new_host_keys=accept_new_host_keys
    )
    with lock.exclusive(record):
        lifecycle.destroy(ansible, record)
    say(f"Cluster {record.name} is gone. Java and the languages stay on its hosts.")


def _confirm_destruction(cluster: "Cluster") -> None:
    say(f"This deletes cluster {cluster.name} and every file in its HDFS, for all users. There is no undo.")
    say(f"  gateway: {cluster.gateway.host}\n  workers: {', '.join(cluster.workers)}")
    if not sys.stdin.isatty():
        raise UsageError("there is no terminal to ask on", next_step="pass --yes to destroy it unasked")
    print("Type the cluster's name to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip() != cluster.name:
        raise UsageError("that is not its name, so nothing was deleted", next_step=f"type {cluster.name}")


def _show_health(cluster: "Cluster", health: "Health") -> None:
    show_table(
        [
            ("cluster", f"{cluster.name} ({cluster.user} on {cluster.gateway.host})"),
            ("hadoop", health.hadoop_version or "unknown"),
            *health.services.items(),
            ("jobs", f"{health.jobs_running} running, {health.jobs_waiting} waiting"),
        ]
    )
    print()
    rows = [
        (
            *(name, worker.datanode, worker.nodemanager),
            *(show_size(worker.hdfs_used_bytes), show_size(worker.hdfs_free_bytes)),
            f"{worker.memory_used_mb} / {worker.memory_mb} MB",
        )
        for name, worker in health.workers.items()
    ]
    show_table(
        [("WORKER", "DATANODE", "NODEMANAGER", "HDFS USED", "HDFS FREE", "MEMORY"), *rows], right=(3, 4, 5)
    )
