"""Names for annotations. A module that tasks load leaves this to type checkers: `typing` is slow to load."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

__all__ = ["Any", "Batch", "Callable", "Iterable", "Iterator", "OptionPairs", "Pair", "Sequence"]

Pair = tuple[Any, Any]
Batch = tuple[list[Any], Iterable[Any]]  # keys, and for each its value or its values
OptionPairs = Iterable[Sequence[Any]]
