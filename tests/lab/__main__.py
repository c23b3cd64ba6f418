"""The lab by hand: `sudo .venv/bin/python -m tests.lab --help`."""

import os
import sys
from typing import Annotated

import typer

from mrctl.cli.output import show_table
from tests.lab.host import Host
from tests.lab.lab import Lab
from tests.lab.shell import LabError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, help=__doc__)
lab = Lab("manual")


def _host(name: str) -> Host:
    if name not in lab.hosts:
        raise LabError(f"no host is named {name}; the lab has: {', '.join(lab.hosts) or 'none'}")
    return lab.hosts[name]


@app.command()
def up() -> None:
    """Start a bare master and two bare workers, replacing any that this command started before."""
    lab.up()
    status()
    print(f"\nexport MRCTL_LAB={lab.name} MRCTL_HOME={lab.mrctl_home}\nmrctl cluster up -i {lab.inventory}")


@app.command()
def down() -> None:
    """Remove the hosts and all that is on them."""
    lab.down()


@app.command()
def status() -> None:
    """List the hosts."""
    show_table([(host.name, host.address, "on" if host.running else "off") for host in lab.hosts.values()])


@app.command()
def add(name: str, release: Annotated[str | None, typer.Option(help="bookworm or trixie")] = None) -> None:
    """Start one more host, which is not in the inventory."""
    print(lab.add(name, release).address)


@app.command()
def remove(name: str) -> None:
    """Remove one host and its disk."""
    _host(name).remove()


@app.command()
def kill(name: str) -> None:
    """Cut a host's power."""
    _host(name).kill()


@app.command()
def boot(name: str) -> None:
    """Switch a host on, or off and on."""
    _host(name).boot()


@app.command(context_settings={"allow_interspersed_args": False})
def ssh(name: str, command: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Log in to a host, or run a command there."""
    os.execvp("ssh", ["ssh", "-F", lab.ssh_config, _host(name).name, *(command or [])])


try:
    app()
except LabError as error:
    sys.exit(f"error: {error}")
