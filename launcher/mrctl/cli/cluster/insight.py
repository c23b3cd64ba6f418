"""`mrctl cluster status|doctor|logs|ssh|ui`: looking into a cluster."""

import json
import os
import shlex
import shutil
import signal
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mrctl.cli.cluster.access import AskSudoFlag, ask_sudo_password
from mrctl.cli.commands import Command, Commands
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag
from mrctl.cli.output import say, show, show_json, show_lines, show_table
from mrctl.units import plural, show_size
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

if TYPE_CHECKING:
    from mrctl_cluster.health import Health
    from mrctl_cluster.record import Cluster

app = Commands()


@app.add("mrctl cluster status --json")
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


@app.add("mrctl cluster doctor --json")
def doctor(
    cluster: ClusterOption = None, accept_new_host_keys: AcceptKeysFlag = False, as_json: JsonFlag = False
) -> None:
    """Check services, safe mode, blocks, disks, clocks and interpreters. Exits with 1 on a finding."""
    from dataclasses import asdict

    from mrctl.cli.connect import open_session
    from mrctl_cluster import findings
    from mrctl_cluster.doctor import gather
    from mrctl_cluster.node_shell import key_options

    with open_session(cluster, accept_new_host_keys) as session:
        record = session.cluster
        try:
            diagnosis = findings.diagnose(gather(record, session.gateway, key_options(accept_new_host_keys)))
        except UnreachableError as error:
            diagnosis = findings.unreachable(record, error)
    if as_json:
        show_json({"name": record.name, "healthy": not diagnosis.findings, **asdict(diagnosis)})
    else:
        show_table([(name.replace("_", " "), state) for name, state in diagnosis.checks.items()])
        for finding in diagnosis.findings:
            show(f"\n{finding.problem}\n  fix: {finding.fix}")
        for gap in diagnosis.unchecked:
            say(f"Not checked: {gap}")
    if diagnosis.findings:
        raise typer.Exit(1)


@app.add("mrctl cluster logs datanode --host node2 --follow")
def logs(
    service: Annotated[
        str | None,
        typer.Argument(
            metavar="[SERVICE]",
            help="namenode, secondarynamenode, resourcemanager, historyserver, datanode or nodemanager. "
            "Default: all on the host.",
        ),
    ] = None,
    hosts: Annotated[
        list[str] | None,
        typer.Option("--host", metavar="HOST", help="Default: all that run the service, or the master."),
    ] = None,
    lines: Annotated[
        int, typer.Option("--lines", "-n", metavar="N", min=0, help="How many of each log. Default: 40.")
    ] = 40,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until Ctrl-C.")] = False,
    cluster: ClusterOption = None,
    ask_sudo: AskSudoFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the end of the services' logs. For a job's, use `mrctl jobs logs`."""
    from contextlib import closing

    from mrctl_cluster import node_shell, registry, service_logs

    chosen = service_logs.select(registry.load(cluster), service, hosts or [])
    request = service_logs.Request(
        lines=lines,
        follow=follow,
        sudo_password=ask_sudo_password() if ask_sudo else None,
        ssh_options=node_shell.key_options(accept_new_host_keys),
    )
    several = sum(map(len, chosen.values())) > 1
    failed: list[str] = []

    def shown() -> Iterator[str]:
        for entry in entries:
            if isinstance(entry, service_logs.Failure):
                say(f"warning: no logs from {entry.host}: {entry.reason}")
                failed.append(entry.host)
            elif as_json:
                yield json.dumps(entry._asdict())
            else:
                yield f"{entry.host} {entry.service} | " * several + entry.text

    with closing(service_logs.read(chosen, request)) as entries:
        show_lines(shown())
    if len(failed) == len(chosen):
        raise MrctlError(
            f"no log could be read on {plural(len(failed), 'host')}",
            next_step="this needs a login there that may use sudo; pass -K if sudo wants a password",
        )


class SshCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser drops `--`, which is all that tells `ssh -- uptime` from `ssh uptime`."""
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


@app.add("mrctl cluster ssh node2 -- df -h", cls=SshCommand)
def ssh(
    ctx: typer.Context,
    host: Annotated[
        str | None, typer.Argument(metavar="[HOST] [-- COMMAND...]", help="Default: the gateway.")
    ] = None,
    tty: Annotated[bool, typer.Option("--tty", "-t", help="Give the command a terminal, as in ssh.")] = False,
    cluster: ClusterOption = None,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Log in to a host, or run a command there. A command of one word is a line for the shell."""
    from mrctl_cluster import node_shell, registry

    record, words = registry.load(cluster), ctx.meta["command"]
    target = node_shell.find(record, host).ssh if host else record.gateway
    options = node_shell.key_options(accept_new_host_keys) + ["-t"] * tty
    argv = node_shell.argv(target, words[0] if len(words) == 1 else shlex.join(words), options)
    if not shutil.which(argv[0]):
        raise UsageError("ssh is not installed", next_step="install OpenSSH's client")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a command would inherit that
    os.execvp(argv[0], argv)


@app.add("mrctl cluster ui --port 9870")
def ui(
    port: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=65533, help="The first of three. Default: free ones."),
    ] = 0,
    cluster: ClusterOption = None,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show Hadoop's own web pages in your browser, for reading only. Prints the addresses to open."""
    from contextlib import suppress

    from mrctl.cli.connect import open_session
    from mrctl.web.hadoop_pages import HadoopPages
    from mrctl_cluster.health import examine

    with open_session(cluster, accept_new_host_keys) as session:
        session.gateway.connect()
        workers = examine(session.cluster, session.http).workers
        pages = HadoopPages(session.cluster, workers, session.gateway.open_socket, port)
        say(f"Showing cluster {session.cluster.name} until Ctrl-C. The addresses are for you alone:")
        with suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            if as_json:
                show_json(pages.urls)
            else:
                show_table(list(pages.urls.items()))
            while True:
                signal.pause()


def _show_health(cluster: "Cluster", health: "Health") -> None:
    show_table(
        [
            ("cluster", f"{cluster.name} ({cluster.user} on {cluster.gateway.host})"),
            ("hadoop", health.hadoop_version or "unknown"),
            *health.services.items(),
            ("jobs", f"{health.jobs_running} running, {health.jobs_waiting} waiting"),
        ]
    )
    show()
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
