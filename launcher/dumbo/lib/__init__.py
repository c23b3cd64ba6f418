"""Ready-made mappers, combiners and reducers."""

from __future__ import annotations

from _operator import add
from itertools import chain

from dumbo.backends.common import JoinKey, MapRedBase
from dumbo.errors import Error
from dumbo.ordering import code_of
from dumbo.reporting import incrcounter
from dumbo.roles import Role, checked
from dumbo.util import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Callable, Iterable, Iterator, OptionPairs, Pair

    Reducer = Callable[[Any, Iterable[Any]], Iterator[Pair]]
    SortKey = Callable[[Any], Any] | None


def identitymapper(key: Any, value: Any) -> Iterator[Pair]:
    yield key, value


def identityreducer(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
    for value in values:
        yield key, value


def sumreducer(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
    yield key, sum(values)


def sumsreducer(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
    rows = iter(values)
    sums = [0 + number for number in next(rows, ())]  # as in `sum`, a bool becomes an int
    for row in rows:
        if len(row) != len(sums):
            raise ValueError(f"cannot add a row of {len(row)} columns to rows of {len(sums)}")
        sums = list(map(add, sums, row))
    yield key, tuple(sums)


def _as_list(value: Any) -> Any:
    if not isinstance(value, (list, tuple, set)):
        raise Error(f"this reducer takes lists, not {type(value).__name__}: give the step its combiner too")
    return value


def _best(choice: str, n: int, order: SortKey, *, of_lists: bool) -> Reducer:
    import heapq

    choose = getattr(heapq, choice)

    def reducer(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
        yield key, choose(n, chain.from_iterable(map(_as_list, values)) if of_lists else values, key=order)

    return reducer


def nlargestcombiner(n: int, key: SortKey = None) -> Reducer:
    """From single values to a list of the best."""
    return _best("nlargest", n, key, of_lists=False)


def nsmallestcombiner(n: int, key: SortKey = None) -> Reducer:
    return _best("nsmallest", n, key, of_lists=False)


def nlargestreducer(n: int, key: SortKey = None) -> Reducer:
    """From such lists to one."""
    return _best("nlargest", n, key, of_lists=True)


def nsmallestreducer(n: int, key: SortKey = None) -> Reducer:
    return _best("nsmallest", n, key, of_lists=True)


def _totals(rows: Iterator[Any]) -> tuple[Any, Any, Any, Any, Any, float]:
    """The five figures, and the sum of squared distances from the mean, which is merged by itself."""
    row = next(rows)
    (count, total, squares, least, most), spread = row[:5], _spread(row)
    for row in rows:
        gap = (row[1] * count - total * row[0]) / (count * row[0])
        spread += _spread(row) + gap * gap * count * row[0] / (count + row[0])
        count, total, squares = count + row[0], total + row[1], squares + row[2]
        least, most = min(least, row[3]), max(most, row[4])
    return count, total, squares, least, most, spread


def _spread(row: Any) -> Any:
    if len(row) > 5:
        return row[5]
    return 0.0 if row[3] == row[4] else max(row[0] * row[2] - row[1] * row[1], 0) / row[0]


def statscombiner(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
    """From numbers to (count, sum, sum of squares, min, max).

    Where floats lie so close that rounding takes their spread out of those sums, it follows as a sixth item.
    """
    row = _totals((1, number, number * number, number, number) for number in values)
    is_lost = isinstance(row[2], float) and row[3] != row[4] and row[5] < row[2] * 1e-6
    yield key, row if is_lost else row[:5]


def statsreducer(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
    """From those to (count, mean, sample deviation, min, max)."""
    count, total, _, least, most, spread = _totals(iter(values))
    yield key, (count, total / count, (spread / (count - 1)) ** 0.5 if least != most else 0.0, least, most)


class _Wrapper:
    """A mapper made of others. They are instantiated in the task, and all their hooks are called."""

    def __init__(self) -> None:
        self.opts: OptionPairs = Options()
        self._given: list[Any] = []
        self._made: list[Role] = []

    def _wrap(self, mapper: Any) -> None:
        self._given.append(checked(mapper, "mapper"))
        self.opts = Options([*self.opts, *getattr(mapper, "opts", ())])

    def _roles(self) -> list[Role]:
        if not self._made:
            self._made = [Role(mapper, "mapper") for mapper in self._given]
            if any(role.takes_all for role in self._made):
                raise Error(f"a mapper inside {type(self).__name__} must take two arguments: key and value")
        return self._made

    def configure(self) -> None:
        for role in self._roles():
            role.hook("configure")

    def cleanup(self) -> Iterator[Pair]:
        for role in self._roles():
            yield from role.hook("cleanup") or ()

    def close(self) -> None:
        for role in self._roles():
            role.hook("close")


class MultiMapper(_Wrapper):
    """Gives each record to every mapper whose pattern is part of the input's path."""

    def __init__(self) -> None:
        super().__init__()
        self.opts = Options(addpath="iter")
        self._patterns: list[str] = []
        self._path: str | None = None
        self._chosen: list[Callable[..., Any]] = []

    def add(self, pattern: str, mapper: Any) -> None:
        self._patterns.append(pattern)
        self._wrap(mapper)

    def __call__(self, key: Any, value: Any) -> Iterator[Pair]:
        joining = isinstance(key, JoinKey)
        path, inner = key.body if joining else key
        if path != self._path:
            self._path = path
            self._chosen = [
                role.function for part, role in zip(self._patterns, self._roles()) if part in path
            ]
        if not self._chosen:
            incrcounter("Dumbo", "Records that match no mapper")
        for function in self._chosen:
            yield from function(JoinKey(inner, key.isprimary) if joining else inner, value) or ()


class JoinMapper(_Wrapper):
    """One side of a join. The mapper inside it sees and yields plain keys."""

    def __init__(self, mapper: Any, isprimary: bool = False) -> None:
        super().__init__()
        self.opts = Options(joinkeys="yes")
        self.isprimary = isprimary
        self._wrap(mapper)

    def __call__(self, key: Any, value: Any) -> Iterator[Pair]:
        body = key.body if isinstance(key, JoinKey) else key
        for new_key, new_value in self._roles()[0].function(body, value) or ():
            yield JoinKey(new_key, self.isprimary), new_value

    def cleanup(self) -> Iterator[Pair]:
        return ((JoinKey(key, self.isprimary), value) for key, value in super().cleanup())


class PrimaryMapper(JoinMapper):
    def __init__(self, mapper: Any) -> None:
        super().__init__(mapper, True)


class SecondaryMapper(JoinMapper):
    def __init__(self, mapper: Any) -> None:
        super().__init__(mapper, False)


class JoinCombiner(MapRedBase):
    """Override `primary` and `secondary`, which see and yield plain keys."""

    opts: OptionPairs = Options(joinkeys="yes")
    _key: Any = None  # the latest primary key, which subclasses from Dumbo read
    _primary_code: str | None = None

    def __call__(self, key: JoinKey, values: Iterable[Any]) -> Iterator[Pair]:
        if key.isprimary:
            self._key, self._primary_code = key.body, code_of(key.body)
            pairs = self.primary(key.body, values)
        else:
            pairs = None if self.secondary_blocked(key.body) else self.secondary(key.body, values)
        for new_key, value in pairs or ():
            yield JoinKey(new_key, key.isprimary), value

    def primary(self, key: Any, values: Iterable[Any]) -> Iterable[Pair] | None:
        return identityreducer(key, values)

    def secondary(self, key: Any, values: Iterable[Any]) -> Iterable[Pair] | None:
        return identityreducer(key, values)

    def secondary_blocked(self, key: Any) -> bool:
        return False


class JoinReducer(JoinCombiner):
    """An inner join. For an outer one, override `secondary_blocked`."""

    def secondary_blocked(self, key: Any) -> bool:
        return code_of(key) != self._primary_code
