"""`mrctl cluster up`, and `bundle`, which prepares it for a place without the internet."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.cluster.access import Access, ArchiveOption, AskSudoFlag, VerboseFlag, given_hadoop
from mrctl.cli.commands import Commands
from mrctl.cli.options import AcceptKeysFlag, JsonFlag
from mrctl.cli.output import say, show_json
from mrctl.units import plural, show_seconds, show_size
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl_cluster.lifecycle import Provisioned
    from mrctl_cluster.sources import Hosts

app = Commands()
_hosts_option = partial(typer.Option, rich_help_panel="Hosts (by default, the current cluster's)")


@app.add("mrctl cluster up --master node1 --workers node2,node3")
def up(
    inventory: Annotated[
        Path | None,
        _hosts_option(
            "--inventory",
            "-i",
            metavar="FILE",
            help="An Ansible inventory with the groups master and workers.",
        ),
    ] = None,
    master: Annotated[
        str | None, _hosts_option("--master", metavar="HOST", help="The master, as HOST or USER@HOST:PORT.")
    ] = None,
    workers: Annotated[
        list[str] | None,
        _hosts_option("--workers", metavar="HOST,...", help="The workers; the master may be one of them."),
    ] = None,
    gateway: Annotated[
        str | None, _hosts_option("--gateway", metavar="HOST", help="Where users log in, if not the master.")
    ] = None,
    ssh_config: Annotated[
        Path | None, _hosts_option("--ssh-config", "-F", metavar="FILE", help="As in ssh, for those hosts.")
    ] = None,
    with_vagrant: Annotated[
        bool, _hosts_option("--vagrant", help="Have Vagrant make machines on this one.")
    ] = False,
    nodes: Annotated[
        int | None, _hosts_option("--nodes", metavar="N", min=1, max=200, help="How many; 3 at first.")
    ] = None,
    provider: Annotated[
        str | None, _hosts_option("--provider", metavar="NAME", help="virtualbox, libvirt or docker.")
    ] = None,
    here: Annotated[bool, _hosts_option("--here", help="Make this machine a cluster of one node.")] = False,
    name: Annotated[
        str | None,
        typer.Option(
            "--name",
            "--cluster",
            metavar="NAME",
            autocompletion=completion.clusters,
            help="The cluster's name. Default: the inventory's or the master's.",
        ),
    ] = None,
    hadoop_archive: ArchiveOption = None,
    check: Annotated[
        bool, typer.Option("--check", help="Show what would change, and change nothing.")
    ] = False,
    ask_sudo: AskSudoFlag = False,
    verbose: VerboseFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Turn hosts into a Hadoop cluster, or bring one in line with its inventory. Data is kept."""
    from mrctl.cli.cluster.change_view import show_changes
    from mrctl.cli.connect import open_session
    from mrctl.hadoop.smoke import run_smoke_job
    from mrctl_cluster import lifecycle, lock, registry, roster, sources, vagrant

    started = time.monotonic()
    _check_combination(
        {
            "-i": inventory,
            "--vagrant": with_vagrant,
            "--nodes": nodes,
            "--provider": provider,
            "--master": master,
            "--workers": workers,
            "--gateway": gateway,
            "--ssh-config": ssh_config,
            "--here": here,
        }
    )
    if inventory:
        hosts = sources.from_file(inventory, name)
    elif master:
        listed = [host.strip() for hosts_given in workers or [] for host in hosts_given.split(",")]
        hosts = sources.from_names(master, listed, gateway=gateway, ssh_config=ssh_config, name=name)
    elif here:
        hosts = sources.this_machine(name)
    else:
        hosts = vagrant.hosts(name) if with_vagrant else sources.known(name)
    ansible = Access(name, verbose, ask_sudo, accept_new_host_keys).ansible(hosts)

    for note in roster.notes(hosts.name):
        say(note)
    with given_hadoop(hadoop_archive, ansible) as hadoop:
        if check:
            missing = vagrant.missing(hosts.name, nodes, provider) if hosts.source == "vagrant" else []
            show_changes(hosts.name, missing or lifecycle.preview(ansible, hosts, hadoop), as_json=as_json)
            return
        with lock.on_this_machine(hosts.name):
            if hosts.source == "vagrant":
                ansible.on_stage("Start the machines with Vagrant")
                vagrant.start(hosts.name, nodes, provider, verbose=verbose)
            with lifecycle.claimed(ansible, hosts) as located:
                built = lifecycle.provision(ansible, hosts, hadoop=hadoop, nodes=located)
                ansible.on_stage("Run a smoke job")
                with open_session(hosts.name, accept_new_host_keys) as session:
                    run_smoke_job(session, built.report["quick_jvm_options"])
    registry.use(hosts.name)
    _show_built(hosts, built, time.monotonic() - started, as_json=as_json)


@app.add("mrctl cluster bundle hadoop.tar.gz")
def bundle(
    file: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="A new file, or a folder. Default: here.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the Hadoop distribution to a file, for `cluster up --hadoop-archive` without the internet."""
    from mrctl_cluster import archive, distribution
    from mrctl_cluster.maven import sha256_of

    file = file or Path()
    if file.is_dir():
        file /= f"mrctl-hadoop-{distribution.VERSION}.tar.gz"
    if not file.parent.is_dir():
        raise UsageError(f"there is no folder {file.parent}", next_step="create it, or choose another place")
    if file.exists() and not (overwrite and file.is_file()):
        raise UsageError(
            f"{file} exists", next_step="choose another name, or pass --overwrite for a plain file"
        )
    if not (hadoop := distribution.cached()):
        say(f"Downloading Hadoop {distribution.VERSION}...")
        hadoop = distribution.build()
    archive.write_bundle(hadoop, file)
    size = file.stat().st_size
    say(f"Wrote {file} ({show_size(size)}). Pass it to `mrctl cluster up` with --hadoop-archive.")
    if as_json:
        version = distribution.VERSION
        show_json(
            {"path": str(file.absolute()), "bytes": size, "sha256": sha256_of(file), "version": version}
        )


def _check_combination(options: dict[str, object]) -> None:
    given = [flag for flag, value in options.items() if value not in (None, False)]
    ways = [flag for flag in given if flag in ("-i", "--master", "--vagrant", "--here")]
    if len(ways) > 1:
        raise UsageError(f"{' and '.join(ways)} each say where the hosts come from", next_step="choose one")
    needs = {
        "--master": "--workers",
        "--workers": "--master",
        "--gateway": "--master",
        "--ssh-config": "--master",
        "--nodes": "--vagrant",
        "--provider": "--vagrant",
    }
    for flag in given:
        if flag in needs and not options[needs[flag]]:
            raise UsageError(f"{flag} needs {needs[flag]}", next_step="see `mrctl cluster up --help`")


def _show_built(hosts: "Hosts", built: "Provisioned", seconds: float, *, as_json: bool) -> None:
    workers = built.cluster.workers
    say(
        f"Cluster {hosts.name} is up with {plural(len(workers), 'worker')}, and gets your jobs now "
        f"({plural(built.changes, 'change')}, {show_seconds(seconds)})."
    )
    if hosts.source != "inventory":
        say(f"Settings of your own go in {hosts.inventory.with_name('group_vars') / 'all.yml'}")
    if as_json:
        show_json(
            {
                "name": hosts.name,
                "workers": workers,
                "changes": built.changes,
                "tasks": built.tasks,
                "seconds": round(seconds, 1),
                "inventory": str(hosts.inventory),
            }
        )
