"""What the shell offers at a TAB. It never asks a question, and a cluster that is away offers nothing."""

import os
import re
import signal
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout, suppress
from io import StringIO
from typing import TYPE_CHECKING, TypeVar

import typer

from mrctl_cluster.errors import MrctlError

if TYPE_CHECKING:
    from mrctl.job.engine import Engine

_PATIENCE_S = 3
_TAG = "tag://"
_UNSAFE = re.compile(r"[^\w.,/=+-]+")  # Typer reads a description as Rich's markup, and zsh as code
_T = TypeVar("_T")


def clusters() -> list[str]:
    from mrctl_cluster import registry

    return list(registry.names())


def jobs(ctx: typer.Context) -> list[tuple[str, str]]:
    found = _ask(ctx, lambda engine: engine.jobs(None, 50), with_local=True)
    return [(job.record.id, _UNSAFE.sub(" ", f"{job.state}, {job.record.name}"[:80])) for job in found]


def tags(ctx: typer.Context, incomplete: str) -> list[str]:
    return _ask(ctx, lambda engine: engine.tags.names(incomplete), with_local=False)


def places(ctx: typer.Context, incomplete: str) -> list[str]:
    """With no offer from here, the shell completes file names."""
    if not incomplete.startswith(_TAG):
        return []
    return [_TAG + name for name in tags(ctx, incomplete.removeprefix(_TAG))]


def complete_in_bash(app: typer.Typer) -> None:
    """Bash cuts the word `tag://a:b` at each colon, and wants back only what follows the last one."""
    typed = os.environ["COMP_WORDS"].split("\n")[: int(os.environ["COMP_CWORD"]) + 1]
    words = re.sub(r"\n(:+)(\n|\Z)", r"\1", "\n".join(typed)).split("\n")
    os.environ.update(COMP_WORDS="\n".join(words), COMP_CWORD=str(len(words) - 1))
    with redirect_stdout(StringIO()) as offers, suppress(SystemExit):
        app()
    for offer in offers.getvalue().splitlines():
        print(offer[words[-1].rfind(":") + 1 :])


def _ask(ctx: typer.Context, question: "Callable[[Engine], Iterable[_T]]", *, with_local: bool) -> list[_T]:
    from mrctl.hadoop.engine import HadoopEngine
    from mrctl.local.engine import LocalEngine
    from mrctl.storage.session import Session
    from mrctl_cluster import registry

    named = ctx.params.get("cluster")
    cluster = None if ctx.params.get("local") else named or registry.current_name()
    answers: list[_T] = []
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(_PATIENCE_S)
    with suppress(MrctlError, OSError, KeyboardInterrupt):
        if not cluster or (with_local and not named):
            answers += question(LocalEngine())
        if cluster:
            with Session(registry.load(cluster)) as session:
                answers += question(HadoopEngine(session))
    signal.alarm(0)
    return answers
