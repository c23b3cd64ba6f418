"""One step of a program, as `run` or `additer` describes it."""

from __future__ import annotations

from dumbo.errors import Error
from dumbo.roles import checked
from dumbo.util import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Callable, OptionPairs
    from dumbo.roles import Hook

_SINCE_2008 = ("mapconf", "redconf", "code_in", "code_out")
_POSITIONS = (
    "buffersize", "mapconf", "redconf", "combconf", "mapclose", "redclose", "combclose", "mapcleanup",
    "redcleanup", "combcleanup", "opts", "input", "output", "iter", "initializer",
)  # fmt: skip


def named(positional: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """The arguments after the combiner. A callable in the first place is of Dumbo's first signature."""
    names = _SINCE_2008 if positional and callable(positional[0]) else _POSITIONS
    if len(positional) > len(names) or keywords.keys() & names[: len(positional)]:
        raise TypeError("too many positional arguments")
    return {**dict(zip(names, positional)), **keywords}


def shape_of(steps: list[Step]) -> str:
    """What a job's plan relies on, so that a task can tell if its program has come to differ."""
    return repr([(step.reads, "reducer" in step.roles, bool(step.reader)) for step in steps])


class Step:
    def __init__(
        self,
        mapper: Any,
        reducer: Any = None,
        combiner: Any = None,
        *,
        buffersize: int | None = None,
        mapconf: Hook = None,
        redconf: Hook = None,
        combconf: Hook = None,
        mapclose: Hook = None,
        redclose: Hook = None,
        combclose: Hook = None,
        mapcleanup: Hook = None,
        redcleanup: Hook = None,
        combcleanup: Hook = None,
        opts: OptionPairs | None = None,
        initializer: Callable[[Options], object] | None = None,
        code_in: bool = False,
        code_out: bool = False,
        reader: Callable[..., Any] | None = None,
    ) -> None:
        if buffersize is not None and not (isinstance(buffersize, int) and buffersize >= 0):
            raise Error(f"buffersize is a number of pairs, not {buffersize!r}")
        if reader is not None and not callable(reader):
            raise Error("the reader must be a function of (stream, size, url, params)")
        given = {
            "mapper": (mapper, mapconf, mapcleanup, mapclose),
            "combiner": (combiner, combconf, combcleanup, combclose),
            "reducer": (reducer, redconf, redcleanup, redclose),
        }
        self.roles = {
            role: (checked(player, role), *hooks)
            for role, (player, *hooks) in given.items()
            if player is not None or role == "mapper"
        }
        self.buffersize = buffersize
        self.reader = reader
        self.initializer = initializer
        self.reads: list[int] = []  # earlier steps; none is the job's input
        self.opts = Options(opts)
        for player in (mapper, reducer):
            self.opts += Options(getattr(player, "opts", None))
        if code_in or getattr(mapper, "coded", False):
            self.opts.add("inputformat", "code")
        if code_out or getattr(reducer, "coded", False):
            self.opts.add("outputformat", "code")
