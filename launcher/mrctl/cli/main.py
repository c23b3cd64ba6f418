"""The `mrctl` command: its subcommands, and the one place where errors become exit codes."""

import os
import sys
from typing import Annotated

import typer

from mrctl.cli import check, cluster, compare, completion, data, fs, jobs, run, streaming, ui
from mrctl.cli.job_options import JobCommand
from mrctl.cli.output import show_error
from mrctl_cluster.errors import MrctlError, from_os_error

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command(cls=JobCommand, epilog=run.EXAMPLE)(run.run)
app.command(cls=JobCommand, epilog=check.EXAMPLE)(check.check)
app.command(cls=JobCommand, epilog=compare.EXAMPLE)(compare.compare)
app.command(cls=streaming.StreamingCommand)(streaming.streaming)
app.command(epilog=ui.EXAMPLE)(ui.ui)
app.add_typer(cluster.app, name="cluster")
app.add_typer(data.app, name="data")
app.add_typer(fs.app, name="fs")
app.add_typer(jobs.app, name="jobs")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mrctl {version('mrctl')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Run MapReduce jobs written in any language, on this machine or on a Hadoop cluster."""


def main() -> None:
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115 (closed, messages would land in stdout)
    if os.environ.get("_MRCTL_COMPLETE") == "complete_bash":
        return completion.complete_in_bash(app)
    try:
        app()
    except MrctlError as error:
        show_error(error)
        sys.exit(error.exit_code)
    except OSError as error:
        show_error(from_os_error(error))
        sys.exit(1)
