"""A mapper, combiner or reducer in any of its forms, made into one thing that turns batches into pairs."""

from __future__ import annotations

from itertools import chain, islice, starmap

from dumbo.backends.common import MapRedBase
from dumbo.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Batch, Callable, Iterable, Iterator, Pair

    Hook = Callable[[], Any] | None

_GENERATOR, _VARARGS = 0x20, 0x04  # flags of a code object
_CHECKED_PAIRS = 100
_BY_NAME = {
    "cat": "identity{}", "IdentityMapper": "identitymapper", "IdentityReducer": "identityreducer",
    "LongSumReducer": "sumreducer",
}  # fmt: skip


def checked(given: Any, role: str) -> Any:
    """Raises `Error` for what cannot play this role. The Java classes that have a twin here become it."""
    if isinstance(given, str):
        twin = _BY_NAME.get(given.removeprefix("org.apache.hadoop.mapred.lib."))
        if not twin:
            raise Error(f"the {role} {given!r} is no Python function or class; `mrctl streaming` runs those")
        from dumbo import lib

        return getattr(lib, twin.format("mapper" if role == "mapper" else "reducer"))
    if not (callable(given) or hasattr(given, _method(role))):
        raise Error(f"the {role} must be a function or a class, not {type(given).__name__}")
    return given


def _method(role: str) -> str:
    return "map" if role == "mapper" else "reduce"


def _own(given: Any, name: str) -> Callable[..., Any] | None:
    """A look-up table or a flag of that name is no method."""
    found = getattr(given, name, None)
    return found if callable(found) else None


class Role:
    """Made in the task. An object's own hooks replace those that are given."""

    def __init__(
        self, given: Any, role: str, configure: Hook = None, cleanup: Hook = None, close: Hook = None
    ) -> None:
        self.name = role
        if isinstance(given, type):
            mixed = given if issubclass(given, MapRedBase) else type(given.__name__, (given, MapRedBase), {})
            given = mixed()
        self.function: Callable[..., Any] = _own(given, _method(role)) or given
        if not callable(self.function):
            raise Error(f"the {role} {type(given).__name__} needs a method {_method(role)} or __call__")
        self._hooks = {
            name: _own(given, name) or hook
            for name, hook in (("configure", configure), ("cleanup", cleanup), ("close", close))
        }
        self.takes_all = _takes_one_argument(self.function)
        self._batch: Batch | None = None
        self._keys: Iterator[Any] = iter(())

    def hook(self, name: str) -> Any:
        found = self._hooks[name]
        return found() if found else None

    def pairs(self, batches: Iterable[Batch], *, cleanup: bool = True) -> Iterator[Pair]:
        """What it yields. After the first pairs, no code of ours runs for each."""
        pairs = chain.from_iterable(filter(None, chain.from_iterable(self._calls(batches, cleanup))))
        return chain(map(self._checked, islice(pairs, _CHECKED_PAIRS)), pairs)

    def _checked(self, pair: Any) -> Any:
        """A string of two letters, or a dict of two keys, would pass for one."""
        if isinstance(pair, (str, bytes, dict, set)):
            raise Error(
                f"the {self.name} must yield pairs, as in `yield key, value`, not {type(pair).__name__}"
            )
        return pair

    def _calls(self, batches: Iterable[Batch], cleanup: bool) -> Iterator[Iterable[Any]]:
        function, followed = self.function, self._followed(batches)
        if self.takes_all:
            yield [function(chain.from_iterable(starmap(zip, followed)))]
            self._batch = None
        elif _code_of(function)[0] & _GENERATOR:
            yield from (map(function, keys, values) for keys, values in followed)
        else:  # `map` would take the function's own StopIteration for the end of the batch
            yield (function(key, value) for batch in followed for key, value in zip(*batch))
        if cleanup:
            yield [self.hook("cleanup")]

    def _followed(self, batches: Iterable[Batch]) -> Iterator[tuple[Iterator[Any], Iterable[Any]]]:
        for self._batch in batches:
            self._keys = iter(self._batch[0])
            yield self._keys, self._batch[1]
            self._batch = None

    def current(self) -> tuple[Any, ...]:
        """The key that it is at, with the value where it has just one. Empty if it is at none."""
        if not self._batch:
            return ()
        keys, values = self._batch
        index = len(keys) - sum(1 for _ in self._keys) - 1
        if index < 0:
            return ()
        return (keys[index], values[index]) if isinstance(values, list) else (keys[index],)


def _code_of(function: Any) -> tuple[int, int | None]:
    """Its flags, and the number of arguments that it needs. None where only `inspect` can tell."""
    if not hasattr(function, "__code__"):
        function = function.__call__
    code = getattr(function, "__code__", None)
    if code is None:
        return 0, None
    if code.co_flags & _VARARGS:
        return code.co_flags, None
    return code.co_flags, code.co_argcount - len(function.__defaults__ or ()) - hasattr(function, "__self__")


def _takes_one_argument(function: Any) -> bool:
    needed = _code_of(function)[1]
    if needed is not None:
        return needed < 2
    from inspect import Parameter, signature

    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    named = [each for each in signature(function).parameters.values() if each.kind in positional]
    return bool(named) and sum(each.default is each.empty for each in named) < 2  # bare *args wraps a pair
