"""The `mrctl` command: its subcommands, and the one place where errors become exit codes."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.commands import Commands
from mrctl.cli.output import prepare_streams, say, show_error, show_version
from mrctl_cluster.errors import MrctlError, UsageError, from_os_error

# Each is a module beside this one, with an `app`.
_SUBCOMMANDS = ("run", "check", "compare", "streaming", "jobs", "data", "fs", "cluster", "ui")


def build_app(first_word: str = "") -> Commands:
    """A call that names a subcommand does not wait for the others to load."""
    app = Commands(help="Run MapReduce jobs written in any language, on this machine or on a Hadoop cluster.")
    app.callback()(_root)
    for name in [first_word] if first_word in _SUBCOMMANDS else _SUBCOMMANDS:
        app.add_typer(import_module(f"mrctl.cli.{name}").app)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        show_version()
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    prepare_streams()
    app = build_app(*sys.argv[1:2])
    if os.environ.get("_MRCTL_COMPLETE") == "complete_bash":
        return completion.complete_in_bash(app)
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        if error.message.startswith("Usage:"):  # a group that was called without a command
            say(error.message)
            sys.exit(2)
        failure: MrctlError = _wrong_call(error)
    except typer.Abort as error:  # Typer's name for an EOFError
        failure = MrctlError(
            f"a file or connection ended too early: {error.__cause__}", next_step="try again"
        )
    except OSError as error:
        failure = from_os_error(error)
    except MrctlError as error:
        failure = error
    show_error(failure)
    sys.exit(failure.exit_code)


def _wrong_call(error: typer.TyperException) -> UsageError:
    what, context = error.format_message().removesuffix("."), getattr(error, "ctx", None)
    command = context.command_path if context else "mrctl COMMAND"
    return UsageError(what[:1].lower() + what[1:], next_step=f"see `{command} --help`")
