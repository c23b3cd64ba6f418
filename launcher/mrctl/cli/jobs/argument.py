"""The argument and options with which a command names one job."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, LocalFlag, with_options_of

if TYPE_CHECKING:
    from mrctl.job.engine import Engine, Job

JOB_HELP = "A job's id, the start of one, its name, or @ for the latest."
Finder = Callable[[], AbstractContextManager[tuple["Engine", "Job"]]]


@contextmanager
def _found(
    job: Annotated[str, typer.Argument(metavar="[JOB]", help=JOB_HELP, autocompletion=completion.jobs)] = "@",
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> Iterator[tuple["Engine", "Job"]]:
    from mrctl.cli.engines import open_engines
    from mrctl.job.lookup import find_job

    with open_engines(cluster, local, accept_new_host_keys) as engines:
        yield find_job(engines, job)


on_a_job = with_options_of(_found)
