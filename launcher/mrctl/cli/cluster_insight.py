"""`mrctl cluster doctor|logs|ssh|ui`: looking into a cluster."""

import json
import os
import shlex
import shutil
import signal
from typing import Annotated

import typer
from typer.core import TyperCommand

from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag
from mrctl.cli.output import printable, say, show_json, show_table
from mrctl.cli.provisioning import AskSudoFlag, ask_sudo_password
from mrctl.units import plural
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

app = typer.Typer()


@app.command(epilog="Example: mrctl cluster doctor --json")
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
            print(printable(f"\n{finding.problem}\n  fix: {finding.fix}"), flush=True)
        for gap in diagnosis.unchecked:
            say(f"Not checked: {gap}")
    if diagnosis.findings:
        raise typer.Exit(1)


@app.command(epilog="Example: mrctl cluster logs datanode --host node2 --follow")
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
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many of each log.")] = 40,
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
    several, failed = sum(map(len, chosen.values())) > 1, 0
    with closing(service_logs.read(chosen, request)) as entries:
        for entry in entries:
            if isinstance(entry, service_logs.Failure):
                say(f"warning: no logs from {entry.host}: {entry.reason}")
                failed += 1
            elif as_json:
                print(json.dumps(entry._asdict()), flush=follow)
            else:
                print(printable(f"{entry.host} {entry.service} | " * several + entry.text), flush=follow)
    if failed == len(chosen):
        raise MrctlError(
            f"no log could be read on {plural(failed, 'host')}",
            next_step="this needs a login there that may use sudo; pass -K if sudo wants a password",
        )


class SshCommand(TyperCommand):
    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        """The parser drops `--`, which is all that tells `ssh -- uptime` from `ssh uptime`."""
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


@app.command(cls=SshCommand, epilog="Example: mrctl cluster ssh node2 -- df -h")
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


@app.command(epilog="Example: mrctl cluster ui --port 9870")
def ui(
    port: Annotated[
        int,
        typer.Option(min=0, max=65533, show_default=False, help="The first of three. Default: free ones."),
    ] = 0,
    cluster: ClusterOption = None,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show Hadoop's own web pages in your browser, for reading only. Prints the addresses to open."""
    import sys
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
            sys.stdout.flush()
            while True:
                signal.pause()
