"""What a class that maps or reduces is given, and the key of a join."""

from __future__ import annotations

import os

from dumbo.ordering import code_of
from dumbo.reporting import Counter, setstatus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Iterator, Sequence


class Params:
    """A view of the task's variables. A missing one is None."""

    def get(self, name: str, default: Any = None) -> Any:
        return os.environ.get(name, default)

    def __getitem__(self, name: str) -> Any:
        return self.get(name)

    def __contains__(self, name: str) -> bool:
        return name in os.environ

    def __iter__(self) -> Iterator[str]:
        return iter(os.environ)


class Counters:
    def __getitem__(self, name: str) -> Counter:
        return Counter(name)

    def __setitem__(self, name: str, counter: object) -> None:
        """`counters[name] += 1` has counted by the time that it assigns."""


class MapRedBase:
    """Mixed into every class that is given as a mapper, combiner or reducer."""

    params = Params()
    counters = Counters()

    def getparam(self, name: str, default: Any = None) -> Any:
        return self.params.get(name, default)

    def setstatus(self, message: object) -> None:
        setstatus(message)

    status = property(fset=setstatus)


class JoinKey:
    """Keys with one body meet in one reducer, the primary ones first."""

    def __init__(self, body: Any, isprimary: bool = False) -> None:
        self.body = body
        self.isprimary = isprimary

    @classmethod
    def fromjoinkey(cls, other: JoinKey) -> JoinKey:
        return cls(other.body, other.isprimary)

    @classmethod
    def fromdump(cls, dump: Sequence[Any]) -> JoinKey:
        return cls(dump[0], dump[1] == 1)

    def dump(self) -> tuple[Any, int]:
        return self.body, 1 if self.isprimary else 2

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JoinKey) and self.dump() == other.dump()

    def __lt__(self, other: JoinKey) -> bool:
        return code_of(self.dump()) < code_of(other.dump())

    def __le__(self, other: JoinKey) -> bool:
        return not other < self

    def __hash__(self) -> int:
        return hash(code_of(self.dump()))

    def __repr__(self) -> str:
        return repr(self.dump())
