"""Options that several commands share, so that each has one spelling."""

from typing import Annotated

import typer

from mrctl.cli import completion

JsonFlag = Annotated[bool, typer.Option("--json", help="Report as JSON.")]
YesFlag = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
ClusterOption = Annotated[
    str | None,
    typer.Option(
        "--cluster",
        metavar="NAME",
        help="Use this cluster, not the current one.",
        autocompletion=completion.clusters,
    ),
]
AcceptKeysFlag = Annotated[
    bool,
    typer.Option("--accept-new-host-keys", help="Trust SSH hosts seen for the first time without asking."),
]
LocalFlag = Annotated[bool, typer.Option("--local", help="Use this machine, not a cluster.")]
DetachFlag = Annotated[bool, typer.Option("--detach", help="Print the job's id once it runs, and return.")]
