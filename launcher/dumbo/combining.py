"""Gathers a mapper's pairs into batches for its combiner. Each pair is in exactly one."""

from __future__ import annotations

import sys
from itertools import islice

from dumbo.errors import EncodingError, too_deep
from dumbo.literals import SCALARS
from dumbo.ordering import code_of
from dumbo.shuffle import Values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Batch, Iterable, Iterator, Pair

# A batch ends at either limit. Sizes are estimates of our own, so that every Python makes the same batches.
BATCH_PAIRS = 200_000  # larger batches combine better, yet are slower: they outgrow the CPU's cache
BATCH_BYTES = 48 * 1024 * 1024
_KEY_BYTES, _ITEM_BYTES = 200, 64
_NUMBERS = frozenset((int, float))


def batches(pairs: Iterable[Pair], batch_pairs: int | None) -> Iterator[Batch]:
    """In the order of the keys, and of each key's values."""
    rest = iter(pairs)
    while True:
        groups, coded = _gather(islice(rest, batch_pairs or BATCH_PAIRS))
        if coded:
            coded.update((code_of(key), (key, groups[key])) for key in groups if type(key) is str)
            keys, lists = map(list, zip(*map(coded.__getitem__, sorted(coded))))
        elif groups:
            keys = sorted(groups)
            lists = list(map(groups.__getitem__, keys))
        else:
            return
        del groups, coded
        try:
            any(map(list.sort, lists))
        except TypeError:
            any(map(_sort_mixed, lists))
        yield keys, map(Values, lists)
        keys.clear()
        lists.clear()


def _gather(pairs: Iterator[Pair]) -> tuple[dict[Any, list[Any]], dict[str, tuple[Any, list[Any]]]]:
    """Each key's values: by the key if it can be hashed, and by its code unless it is a str."""
    groups: dict[Any, list[Any]] = {}
    coded: dict[str, tuple[Any, list[Any]]] = {}
    room, find = BATCH_BYTES, groups.get
    for key, value in pairs:
        try:
            values = find(key)
        except TypeError:
            values = None
        if type(value) is int:  # the limit on pairs bounds these and short keys, so they go unmeasured
            if values is not None:
                values.append(value)
                continue
            if type(key) is str and len(key) < 32:
                groups[key] = [value]
                continue
        else:
            value, size = _held(value)
            room -= size
        if values is not None:
            values.append(value)
        elif type(key) is str:
            groups[key] = [value]
            room -= _KEY_BYTES + len(key)
        elif isinstance(key, str):
            groups.setdefault(str.__str__(key), []).append(value)
            room -= _KEY_BYTES + len(key)
        else:
            code = code_of(key)
            if code not in coded:
                key, size = _held(key)
                coded[code] = key, []
                room -= 2 * _KEY_BYTES + size + len(code)
            values = coded[code][1]
            values.append(value)
            if not isinstance(key, (list, set, dict)) and len(values) == 1:
                try:  # noqa: SIM105 (contextlib is slow to import)
                    groups[key] = values
                except TypeError:
                    pass
        if room < 0:
            break
    return groups, coded


def _held(value: Any) -> tuple[Any, int]:
    """A copy that the mapper cannot change any more, and about the memory that it takes."""
    try:
        return _copy(value)
    except RecursionError:
        raise too_deep() from None


def _copy(value: Any) -> tuple[Any, int]:
    kind = type(value)
    if kind is str or kind is bytes:
        return value, _ITEM_BYTES + len(value) * (1 if kind is bytes or value.isascii() else 4)
    if kind is tuple and _NUMBERS.issuperset(map(type, value)):
        return value, (2 + len(value)) * _ITEM_BYTES
    if kind in SCALARS:
        return value, _ITEM_BYTES
    if kind in (tuple, list, set, frozenset, dict):
        items, size = [], 2 * _ITEM_BYTES
        for item in value.items() if kind is dict else value:
            if type(item) is int or type(item) is float:
                size += _ITEM_BYTES
            else:
                item, item_size = _copy(item)
                size += item_size
            items.append(item)
        return kind(items), size
    for base in (tuple, list, set, frozenset, dict):
        if isinstance(value, base):
            from copy import deepcopy

            return deepcopy(value), _copy(base(value))[1]
    if kind is bytearray:
        return _copy(bytes(value))
    return value, _ITEM_BYTES + sys.getsizeof(value)  # the combiner may yet make something encodable of it


def _sort_mixed(values: list[Any]) -> None:
    try:
        values.sort()
    except TypeError:
        try:  # noqa: SIM105
            values.sort(key=code_of)
        except EncodingError:
            pass
