"""`mrctl cluster`, with `status` and `destroy`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from mrctl.cli import clusters, up
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag, YesFlag, with_options_of
from mrctl.cli.output import say, show_json, show_table
from mrctl.cli.provisioning import Access
from mrctl.units import plural, show_size
from mrctl_cluster.errors import MrctlError, UsageError

if TYPE_CHECKING:
    from mrctl_cluster.health import Health
    from mrctl_cluster.record import Cluster

app = typer.Typer(no_args_is_help=True, help="Build, inspect and remove Hadoop clusters.")
app.add_typer(up.app)
app.add_typer(clusters.app)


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
            next_step=f"`mrctl cluster doctor --cluster {record.name}` looks for the cause, and names the fix"
            if record.inventory
            else "tell the cluster's administrator",
        )


@app.command(epilog="Example: mrctl cluster destroy --cluster lab")
@with_options_of(Access)
def destroy(options: Callable[[], Access], yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Remove Hadoop from the hosts, or Vagrant's machines, with all data. Asks for the cluster's name."""
    from mrctl_cluster import lifecycle, lock, registry, sources, vagrant

    access = options()
    cluster = access.cluster
    # Vagrant's machines are there before the record is.
    unfinished = cluster is not None and not registry.find(cluster) and vagrant.machines(cluster)
    record = None if unfinished else registry.load(cluster)
    name = record.name if record else str(cluster)
    if record and record.source != "vagrant":
        hosts = sources.recorded(record)
        if not yes:
            _confirm_destruction(
                name, f"gateway: {record.gateway.host}\n  workers: {', '.join(record.workers)}"
            )
        ansible = access.ansible(hosts)
        with lock.exclusive(record):
            removed = lifecycle.destroy(ansible, record)
        remark = "Java and the languages stay on its hosts."
    else:
        if not yes:
            _confirm_destruction(name, f"machines: {', '.join(vagrant.machines(name))}")
        with lock.on_this_machine(name):
            removed = vagrant.destroy(name, verbose=access.verbose)
        remark = "So are its machines."
    if record:
        lifecycle.forget(record)
    say(f"Cluster {name} is gone. {remark}")
    if as_json:
        show_json({"name": name, "hosts": removed})


def _confirm_destruction(name: str, hosts: str) -> None:
    say(
        f"This deletes cluster {name} and every file in its HDFS, for all users. There is no undo.\n  {hosts}"
    )
    if not sys.stdin.isatty():
        raise UsageError("there is no terminal to ask on", next_step="pass --yes to destroy it unasked")
    print("Type the cluster's name to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip() != name:
        raise UsageError("that is not its name, so nothing was deleted", next_step=f"type {name}")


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
