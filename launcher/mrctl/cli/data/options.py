"""The arguments and options that the commands of `mrctl data` share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, LocalFlag, with_options_of

if TYPE_CHECKING:
    from mrctl.job.engine import Engine

Opener = Callable[[], AbstractContextManager["Engine"]]
_TAG_HELP = "NAME, or USER/NAME for another user's."
TagName = Annotated[str, typer.Argument(metavar="TAG", help=_TAG_HELP, autocompletion=completion.tags)]
TagNames = Annotated[
    list[str], typer.Argument(metavar="TAG...", help=_TAG_HELP, autocompletion=completion.tags)
]
PrefixFlag = Annotated[bool, typer.Option("--prefix", "-p", help="Each TAG means all that start with it.")]


def _engine(
    cluster: ClusterOption = None, local: LocalFlag = False, accept_new_host_keys: AcceptKeysFlag = False
) -> AbstractContextManager["Engine"]:
    from mrctl.cli.engines import open_engine

    return open_engine(cluster, local, accept_new_host_keys)


on_tags = with_options_of(_engine)
