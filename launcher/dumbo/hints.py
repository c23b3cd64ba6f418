"""Names for annotations. What every task loads leaves this to type checkers, since `typing` is slow to load."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

__all__ = ["Any", "Batch", "Callable", "Iterable", "Iterator", "OptionPairs", "Pair", "Sequence"]

Pair = tuple[Any, Any]
Batch = tuple[list[Any], Iterable[Any]]  # keys, and for each its value or its values
OptionPairs = Iterable[Sequence[Any]]
