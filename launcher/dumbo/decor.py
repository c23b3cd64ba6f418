"""Decorators for mappers and reducers."""

from __future__ import annotations

from dumbo.lib import PrimaryMapper, SecondaryMapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from dumbo.hints import Any, Callable

    _T = TypeVar("_T")


def opt(name: str, value: Any) -> Callable[[_T], _T]:
    """Give the step that uses this mapper or reducer an option."""

    def add(target: Any) -> Any:
        # A new list, since the old one may be a parent class's. Its own come first, and so win over those.
        own = vars(target).get("opts")
        pair = (name, value)
        target.opts = [*own, pair] if own is not None else [pair, *getattr(target, "opts", ())]
        return target

    return add


def primary(mapper: Any) -> PrimaryMapper:
    return PrimaryMapper(mapper)


def secondary(mapper: Any) -> SecondaryMapper:
    return SecondaryMapper(mapper)
