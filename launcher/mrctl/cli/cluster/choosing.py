"""`mrctl cluster list|use|attach|detach`: which clusters the user has, and which one gets the jobs."""

import os
from typing import Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.commands import Commands
from mrctl.cli.options import AcceptKeysFlag, JsonFlag
from mrctl.cli.output import say, show_json, show_table
from mrctl_cluster.errors import MrctlError, UsageError

app = Commands()


@app.add("mrctl cluster list --json", name="list")
def list_clusters(as_json: JsonFlag = False) -> None:
    """List the clusters that you built or attached. A * marks the current one."""
    from mrctl_cluster import registry

    clusters, current = [], registry.current_name()
    for name in registry.names():
        try:
            cluster = registry.load(name)
        except MrctlError as error:
            say(f"warning: {error.what}")
            continue
        clusters.append(
            {
                "name": name,
                "current": name == current,
                "gateway": cluster.gateway.host,
                "user": cluster.user,
                "origin": "built" if cluster.inventory else "attached",
            }
        )
    columns = ("name", "gateway", "user", "origin")
    if as_json:
        show_json(clusters)
    elif clusters:
        rows = [("*" if item["current"] else "", *(str(item[key]) for key in columns)) for item in clusters]
        show_table([("", *map(str.upper, columns)), *rows])
    else:
        say("No clusters yet. Build one with `mrctl cluster up`, or adopt one with `mrctl cluster attach`.")


@app.add("mrctl cluster use lab")
def use(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]", help="From `mrctl cluster list`.", autocompletion=completion.clusters
        ),
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Use none: run jobs on this machine.")] = False,
) -> None:
    """Choose the current cluster, which gets your jobs and `fs` commands."""
    from mrctl_cluster import registry

    if local == (name is not None):
        raise UsageError("give either a cluster's name or --local", next_step="see `mrctl cluster list`")
    registry.use(name)
    say(f"Jobs now run on {f'cluster {name}' if name else 'this machine'}.")


@app.add("mrctl cluster attach me@gateway.example.org --name campus")
def attach(
    host: Annotated[
        str, typer.Argument(metavar="HOST", help="The cluster's login node, as you name it to ssh.")
    ],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Your name for the cluster; else the host's.")
    ] = None,
    ssh_config: Annotated[
        str | None, typer.Option("--ssh-config", "-F", metavar="FILE", help="As in ssh.")
    ] = None,
    identity: Annotated[
        str | None, typer.Option("--identity", "-i", metavar="FILE", help="As in ssh.")
    ] = None,
    jump: Annotated[str | None, typer.Option("--jump", "-J", metavar="HOST", help="As in ssh.")] = None,
    port: Annotated[
        int | None, typer.Option("--port", "-p", metavar="N", min=1, max=65535, help="As in ssh.")
    ] = None,
    hadoop: Annotated[
        str, typer.Option(metavar="PATH", help="The `hadoop` command there, if not found.")
    ] = "",
    conf_dir: Annotated[str, typer.Option(metavar="PATH", help="The folder of its core-site.xml.")] = "",
    streaming_jar: Annotated[str, typer.Option(metavar="PATH", help="Its hadoop-streaming jar.")] = "",
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Adopt a Hadoop 3 cluster that someone else built. Nothing on it is changed."""
    from mrctl.cli.connect import terminal_prompts
    from mrctl_cluster import attach as adoption
    from mrctl_cluster import registry
    from mrctl_cluster.record import SshTarget
    from mrctl_cluster.ssh import Gateway

    options = {"-F": _lasting(ssh_config), "-i": _lasting(identity), "-J": jump, "-p": port}
    args = tuple(word for flag, value in options.items() if value for word in (flag, str(value)))
    name = adoption.default_name(host) if name is None else name
    with Gateway(SshTarget(host, args), prompts=terminal_prompts(accept_new_host_keys)) as gateway:
        attached = adoption.attach(gateway, name, adoption.Hints(hadoop, conf_dir, streaming_jar))
    for warning in attached.warnings:
        say(f"warning: {warning}")
    say(f"Attached {name}: Hadoop {attached.hadoop_version} on {host}, as {attached.cluster.user}.")
    if registry.current_name() != name:
        say(f"To send jobs there, pass --cluster {name}, or run: mrctl cluster use {name}")


@app.add("mrctl cluster detach campus")
def detach(
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="From `mrctl cluster list`.", autocompletion=completion.clusters),
    ],
) -> None:
    """Forget a cluster on this machine. It keeps running, with all its data."""
    from mrctl_cluster import registry

    if name not in registry.names():
        raise UsageError(f"there is no cluster named {name}", next_step="see `mrctl cluster list`")
    was_current = registry.current_name() == name
    registry.forget(name)
    say(f"Forgot {name}." + (" Jobs now run on this machine." if was_current else ""))


def _lasting(path: str | None) -> str | None:
    """The record is used from any folder."""
    if path and not os.path.exists(path):
        raise UsageError(f"{path} does not exist", next_step="check the path")
    return path and os.path.abspath(path)
