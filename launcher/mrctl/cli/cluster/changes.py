"""`mrctl cluster stop|start|restart|add-node|remove-node|backup|restore|destroy`."""

import os
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from mrctl.cli.cluster.access import Access, ArchiveOption, given_hadoop
from mrctl.cli.commands import Commands
from mrctl.cli.options import JsonFlag, YesFlag, with_options_of
from mrctl.cli.output import ask, confirm, say, show, show_json
from mrctl.units import plural, show_size
from mrctl_cluster.errors import MrctlError, UsageError

if TYPE_CHECKING:
    from mrctl_cluster.playbook import Ansible
    from mrctl_cluster.record import Cluster

app = Commands()
_T = TypeVar("_T")
_CONSENT = re.compile(r"set operations_(\w+)=true")  # how a playbook asks for it


@app.add("mrctl cluster stop --yes")
@with_options_of(Access)
def stop(access: Callable[[], Access], yes: YesFlag = False) -> None:
    """Stop all services. Data is kept. If jobs are running, it asks first."""
    record, ansible = access().driver()
    _switch(ansible, record, "stop", {"interrupt_jobs": yes})
    say(f"Cluster {record.name} is stopped, until `mrctl cluster start` or a reboot of its hosts.")


@app.add("mrctl cluster start --cluster lab")
@with_options_of(Access)
def start(access: Callable[[], Access]) -> None:
    """Start the services that are not running, and wait until the cluster can be used."""
    record, ansible = access().driver()
    _switch(ansible, record, "start", {})
    say(f"Cluster {record.name} is running.")


@app.add("mrctl cluster restart --workers")
@with_options_of(Access)
def restart(
    access: Callable[[], Access],
    hosts: Annotated[list[str] | None, typer.Option("--host", metavar="HOST", help="Only this one.")] = None,
    workers: Annotated[bool, typer.Option("--workers", help="Only the workers.")] = False,
    batch: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Workers at a time. Default: as many as HDFS can spare."),
    ] = None,
    yes: YesFlag = False,
) -> None:
    """Restart the master's services, then the workers in batches. If jobs are running, it asks first."""
    record, ansible = access().driver()
    names = {node.hostname: node.name for node in record.nodes}
    only = [names.get(host, host) for host in hosts or []] + ["workers"] * workers
    _switch(ansible, record, "restart", {"interrupt_jobs": yes, "only": only, "batch": batch})
    say(f"Cluster {record.name} is running.")


@app.add("mrctl cluster add-node node4 ops@192.0.2.15")
@with_options_of(Access)
def add_node(
    access: Callable[[], Access],
    hosts: Annotated[
        list[str], typer.Argument(metavar="HOST...", help="Each as HOST, USER@HOST or HOST:PORT.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Add workers. Your inventory may list them or not, and is not edited."""
    from mrctl_cluster import operations

    record, ansible = access().driver()
    _show_workers(operations.add_nodes(ansible, record, hosts), as_json)


@app.add("mrctl cluster remove-node node4")
@with_options_of(Access)
def remove_node(
    access: Callable[[], Access],
    hosts: Annotated[list[str], typer.Argument(metavar="HOST...", help="Workers, running or dead.")],
    fewer_copies: Annotated[
        bool, typer.Option("--fewer-copies", help="Go on if files ask for more copies than workers stay.")
    ] = False,
    lose_data: Annotated[
        bool, typer.Option("--lose-data", help="Go on if a dead worker has the only copy of some blocks.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Move the blocks and jobs off workers, then remove Hadoop from them. Also retires dead workers."""
    from mrctl_cluster import operations

    record, ansible = access().driver()
    options = {"fewer_copies": fewer_copies, "lose_data": lose_data}
    removal = _with_flags(lambda: operations.remove_nodes(ansible, record, hosts, options))
    if undrained := [host for host in removal.removed if host not in removal.drained]:
        say(f"Any data on {', '.join(undrained)} stays there, since no DataNode ran to hand it over.")
    _show_workers(removal.cluster, as_json, removed=removal.removed, drained=removal.drained)


@app.add("mrctl cluster backup ~/backups/")
@with_options_of(Access)
def backup(
    access: Callable[[], Access],
    place: Annotated[
        str,
        typer.Argument(metavar="[PATH]", help="A new file, or a folder for NAME-TIME.tar.gz. Default: here."),
    ] = ".",
    as_json: JsonFlag = False,
) -> None:
    """Save the NameNode's metadata on this machine, while the cluster works. Prints the file's path."""
    from mrctl_cluster import operations

    record, ansible = access().driver()
    path = Path(os.path.abspath(place))
    if path.is_dir() or place.endswith("/"):
        path /= f"{record.name}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.tar.gz"
    manifest = operations.back_up(ansible, record, path)
    size = path.stat().st_size
    say(f"Saved and verified the metadata of cluster {record.name} ({show_size(size)}).")
    if as_json:
        show_json(
            {"path": str(path), "bytes": size, "created": manifest["created"], "txid": manifest["txid"]}
        )
    else:
        show(str(path))


@app.add("mrctl cluster restore lab-20270102T030405Z.tar.gz")
@with_options_of(Access)
def restore(
    access: Callable[[], Access],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `mrctl cluster backup`.")],
    discard_newer: Annotated[
        bool, typer.Option("--discard-newer", help="Give up all that was written after the backup.")
    ] = False,
    inventory: Annotated[
        Path | None,
        typer.Option(
            "--inventory", "-i", metavar="FILE", help="The inventory, if it is not the recorded one."
        ),
    ] = None,
    master: Annotated[
        str | None, typer.Option(metavar="HOST", help="The new master of a cluster built with --master.")
    ] = None,
    hadoop_archive: ArchiveOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Bring a lost master back on a bare host. Metadata that is on a master is never replaced."""
    from mrctl_cluster import operations, registry, sources

    if inventory and master:
        raise UsageError("-i and --master both name the master", next_step="give one of them")
    if not file.is_file():
        raise UsageError(f"there is no file {file}", next_step="name one that `mrctl cluster backup` wrote")
    if inventory:
        hosts = sources.from_file(inventory, access().cluster)
    else:
        record = registry.load(access().cluster)
        hosts = operations.with_master(record, master) if master else sources.recorded(record)
    ansible = access().ansible(hosts)
    options = {"discard_newer": discard_newer}
    with given_hadoop(hadoop_archive, ansible) as hadoop:
        manifest = _with_flags(lambda: operations.restore(ansible, hosts, file.absolute(), options, hadoop))
    say(f"Cluster {hosts.name} is back, with its files as of {manifest['created']}. Take a new backup now.")
    if as_json:
        show_json({"name": hosts.name, "created": manifest["created"], "txid": manifest["txid"]})


@app.add("mrctl cluster destroy --cluster lab")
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
        outside = vagrant.outside_hosts(name) if record else []
        if not yes:
            _confirm_destruction(name, f"machines: {', '.join([*vagrant.machines(name), *outside])}")
        with lock.on_this_machine(name):
            removed = []
            if record and outside:  # first, since Vagrant takes the inventory with it
                removed = lifecycle.destroy(access.ansible(sources.recorded(record)), record, only=outside)
            removed += vagrant.destroy(name, verbose=access.verbose)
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
    if ask("Type the cluster's name to go on:", act="destroying it") != name:
        raise UsageError("that is not its name, so nothing was deleted", next_step=f"type {name}")


def _switch(ansible: "Ansible", cluster: "Cluster", verb: str, options: Mapping[str, object]) -> None:
    from mrctl_cluster import operations

    try:
        _with_flags(lambda: operations.switch(ansible, cluster, verb, options))
    except UsageError as error:
        if not error.next_step.endswith("--yes") or not sys.stdin.isatty():
            raise
        say(error.what)
        confirm(f"{verb.capitalize()} anyway?", act="interrupting jobs")
        operations.switch(ansible, cluster, verb, {**options, "interrupt_jobs": True})


def _with_flags(work: Callable[[], _T]) -> _T:
    """Where a playbook names the variable that lets it go on, name the command's flag."""
    try:
        return work()
    except MrctlError as error:
        if not (found := _CONSENT.search(error.next_step)):
            raise
        flag = "yes" if found[1] == "interrupt_jobs" else found[1].replace("_", "-")
        raise UsageError(error.what, next_step=error.next_step.replace(found[0], f"pass --{flag}")) from error


def _show_workers(cluster: "Cluster", as_json: bool, **more: list[str]) -> None:
    from mrctl_cluster import roster

    say(f"Cluster {cluster.name} has {plural(len(cluster.workers), 'worker')}: {', '.join(cluster.workers)}.")
    for note in roster.notes(cluster.name):
        say(note)
    if as_json:
        show_json({"name": cluster.name, "workers": cluster.workers, **more})
