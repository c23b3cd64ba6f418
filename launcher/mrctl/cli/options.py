"""Options that several commands share, so that each has one spelling."""

import inspect
from collections.abc import Callable, Collection
from functools import partial, wraps
from typing import Annotated, Any

import typer

from mrctl.cli import completion
from mrctl.cli.commands import WHERE

Handler = Callable[..., None]
JsonFlag = Annotated[bool, typer.Option("--json", help="Report as JSON.")]
OverwriteFlag = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier job's output.")]
YesFlag = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
ClusterOption = Annotated[
    str | None,
    typer.Option(
        "--cluster",
        metavar="NAME",
        help="Use this cluster, not the current one.",
        autocompletion=completion.clusters,
        rich_help_panel=WHERE,
    ),
]
AcceptKeysFlag = Annotated[
    bool,
    typer.Option(
        "--accept-new-host-keys",
        help="Trust SSH hosts seen for the first time without asking.",
        rich_help_panel=WHERE,
    ),
]
LocalFlag = Annotated[
    bool, typer.Option("--local", help="Use this machine, not a cluster.", rich_help_panel=WHERE)
]
DetachFlag = Annotated[
    bool, typer.Option("--detach", help="Print the job's id once it runs, and return.", rich_help_panel=WHERE)
]


def with_options_of(
    source: Callable[..., Any], without: Collection[str] = ()
) -> Callable[[Handler], Handler]:
    """Give a command the parameters of `source`. Its own first one gets `source`, with their values bound."""

    def decorate(command: Handler) -> Handler:
        shared = [p for name, p in inspect.signature(source).parameters.items() if name not in without]
        _, *own = inspect.signature(command).parameters.values()
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*shared, *own)]

        @wraps(command)
        def call(**values: Any) -> None:
            command(
                partial(source, **{p.name: values.pop(p.name) for p in shared if p.name in values}), **values
            )

        vars(call)["__signature__"] = inspect.Signature(parameters)
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate
