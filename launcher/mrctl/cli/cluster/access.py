"""What all commands that run a playbook share: their options, the sudo password and the stage display."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli.commands import WHERE
from mrctl.cli.options import AcceptKeysFlag, ClusterOption
from mrctl.cli.output import say
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl_cluster.distribution import Distribution
    from mrctl_cluster.playbook import Ansible
    from mrctl_cluster.record import Cluster
    from mrctl_cluster.sources import Hosts

VerboseFlag = Annotated[
    bool, typer.Option("--verbose", "-v", help="Show Ansible's own output.", rich_help_panel=WHERE)
]
AskSudoFlag = Annotated[
    bool,
    typer.Option(
        "--ask-become-pass",
        "-K",
        help="Ask for the password that sudo wants on the hosts.",
        rich_help_panel=WHERE,
    ),
]
ArchiveOption = Annotated[
    Path | None,
    typer.Option(
        "--hadoop-archive",
        metavar="FILE",
        help="Download nothing: use a `cluster bundle`, or Apache's tarball.",
    ),
]


@dataclass(frozen=True)
class Access:
    """The options of every command that changes a recorded cluster, for `with_options_of`."""

    cluster: ClusterOption = None
    verbose: VerboseFlag = False
    ask_sudo: AskSudoFlag = False
    accept_new_host_keys: AcceptKeysFlag = False

    def driver(self) -> tuple["Cluster", "Ansible"]:
        """For a cluster that mrctl built, whichever way its hosts came."""
        from mrctl_cluster import registry, sources

        record = registry.load(self.cluster)
        return record, self.ansible(sources.recorded(record))

    def ansible(self, hosts: "Hosts") -> "Ansible":
        from mrctl_cluster.playbook import Ansible

        return Ansible(
            name=hosts.name,
            inventory=hosts.inventory,
            sudo_password=ask_sudo_password() if self.ask_sudo else None,
            on_stage=_stage_printer(),
            on_warning=cache(lambda text: say(f"warning: {text}")),  # once, however many hosts give it
            verbose=self.verbose,
            accept_new_host_keys=self.accept_new_host_keys,
        )


def given_hadoop(path: Path | None, ansible: "Ansible") -> "AbstractContextManager[Distribution | None]":
    from mrctl_cluster import archive

    if path is None:
        return nullcontext()
    ansible.on_stage("Check the archive")
    return archive.examined(path)


def ask_sudo_password() -> str | None:
    """None if the user just presses Enter, as one does whose sudo needs no password."""
    from mrctl.cli.connect import terminal_prompts

    ask = terminal_prompts(False).ask_secret
    if ask and sys.stdin.isatty():
        return ask("sudo password (or Enter, if it needs none): ") or None
    if not (password := sys.stdin.readline().rstrip("\r\n")):
        raise UsageError(
            "-K got no password", next_step="pipe it in as one line, or leave out -K if sudo needs none"
        )
    return password


def _stage_printer() -> Callable[[str], None]:
    started = time.monotonic()

    @cache  # the checks run twice when a download comes between
    def show(stage: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        say(f"[{minutes}:{seconds:02}] {stage}")

    return show
