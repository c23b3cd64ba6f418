"""The input of one experiment: records of the sample, each marked with the mapper call that gets it."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from mrctl.check.findings import Exhibit, exhibit
from mrctl.task.plan import Source
from mrctl.task.source import BOM

_T = TypeVar("_T")


class Item(NamedTuple):
    file: int
    number: int  # in its file
    data: bytes  # with what ends it
    call: int = 0  # in a run with cuts, a file is cut wherever this changes


Case = list[Item]  # in order


def by_file(case: Case) -> Iterator[Case]:
    return (list(items) for _, items in groupby(case, lambda item: item.file))


def by_call(case: Case) -> Iterator[Case]:
    return (list(items) for _, items in groupby(case, lambda item: (item.file, item.call)))


def after_cuts(case: Case) -> Case:
    """The records that begin a mapper call, but not a file."""
    return [call[0] for items in by_file(case) for call in list(by_call(items))[1:]]


def with_cuts(case: Case, count: int) -> Case:
    """Half of the cuts come before records of a rare form, such as the middle of a quoted field.

    The others fall at random, so that the calls differ in size, but always at the same places.
    """
    inner = [item for item in case if item.number]
    forms = Counter(map(_form, inner))
    example = {_form(item): item for item in reversed(inner)}
    cuts = {example[form] for form in sorted(forms, key=forms.__getitem__)[: count // 2]}
    others = [item for item in inner if item not in cuts]
    cuts.update(
        random.Random(0).sample(others, min(count - len(cuts), max(len(others) // 3, not cuts), len(others)))
    )
    call, marked = 0, []
    for item in case:
        call += item in cuts
        marked.append(item._replace(call=call))
    return marked


def _form(item: Item) -> tuple[bytes, int, int]:
    start = re.sub(rb"\d", b"0", re.sub(rb"[A-Za-z\x80-\xff]", b"a", item.data[:1]))
    return start, item.data.count(b'"') % 2, item.data.count(b"\t")


def shrunk(case: Case, holds: Callable[[Case], bool], tries: int, guesses: Iterable[Case] = ()) -> Case:
    """A small part of the case of which `holds` is still true. A file keeps its first record, or header."""
    heads = {items[0].file: items[0] for items in by_file(case) if len(items) > 1}

    def headed(body: Sequence[Item]) -> Case:
        return sorted({*body, *(heads[item.file] for item in body if item.file in heads)})

    body = [item for item in case if item != heads.get(item.file)]
    for guess in (*guesses, body[:1], body[:8], body[:64]):
        guess = [item for item in guess if item != heads.get(item.file)]
        if 0 < len(guess) < len(body) and holds(headed(guess)):
            body = guess
            break
    return headed(fewest(body, lambda part: holds(headed(part)), tries))


def fewest(things: list[_T], holds: Callable[[list[_T]], bool], tries: int) -> list[_T]:
    """Drops ever shorter stretches, for as long as `holds` stays true and there are tries left."""
    length = len(things)
    while length > 1:
        length = (min(length, len(things)) + 1) // 2
        for start in reversed(range(0, len(things), length)):
            rest = things[:start] + things[start + length :]
            if not tries:
                return things
            if rest:
                tries -= 1
                things = rest if holds(rest) else things
    return things


def show_case(case: Case, files: Sequence[Source], *, cut: bool) -> list[Exhibit]:
    shown = []
    for items in by_file(case):
        calls = list(by_call(items)) if cut else [items]
        for number, call in enumerate(calls, 1):
            label = files[call[0].file].shown + (f", mapper call {number}" if len(calls) > 1 else "")
            shown.append(exhibit(label, b"".join(item.data for item in call).removeprefix(BOM).splitlines()))
    return shown
