"""Drivers for unit tests: they run a mapper or a reducer in memory, and compare what it yields."""

from __future__ import annotations

import os
from itertools import zip_longest
from typing import TypeVar

from dumbo.core import itermap, itermapred, iterreduce
from dumbo.hints import Any, Callable, Iterable, Iterator, Pair

_Self = TypeVar("_Self", bound="BaseDriver")


class BaseDriver:
    def __init__(self, work: Callable[[Iterable[Pair]], Iterator[Pair]]) -> None:
        self._work = work
        self._input: Iterable[Pair] = ()
        self._output: Iterable[Pair] = ()
        self._params: dict[str, str] = {}

    def with_input(self: _Self, pairs: Iterable[Pair]) -> _Self:
        self._input = pairs
        return self

    def with_output(self: _Self, pairs: Iterable[Pair]) -> _Self:
        self._output = pairs
        return self

    def with_params(self: _Self, pairs: Iterable[Pair] | dict[str, Any]) -> _Self:
        """They are variables for as long as `run` takes."""
        self._params.update((name, str(value)) for name, value in dict(pairs).items())
        return self

    def run(self) -> None:
        """Raises AssertionError at the first difference."""
        from unittest.mock import patch

        with patch.dict(os.environ, self._params):
            both = zip_longest(map(tuple, self._output), map(tuple, self._work(self._input)))
            for number, (expected, got) in enumerate(both, 1):
                if expected != got:
                    raise AssertionError(
                        f"pair {number}: expected {expected or 'no more'}, got {got or 'no more'}"
                    )


class MapDriver(BaseDriver):
    def __init__(self, mapper: Any) -> None:
        super().__init__(lambda pairs: itermap(pairs, mapper))


class ReduceDriver(BaseDriver):
    def __init__(self, reducer: Any) -> None:
        super().__init__(lambda pairs: iterreduce(pairs, reducer))


class MapReduceDriver(BaseDriver):
    def __init__(self, mapper: Any, reducer: Any) -> None:
        super().__init__(lambda pairs: itermapred(pairs, mapper, reducer))
