"""The words that a jar's main method gets: the user's own, with the paths that only mrctl knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from mrctl.job.spec import JobSpec
from mrctl_cluster.errors import UsageError

INPUT, OUTPUT = "input", "output"
_PLACE = re.compile(r"\{(input\d*|output|file:[^{}]+)\}")
_SHIPPING = {"-files": "--file", "-libjars": "--file", "-archives": "--archive", "-conf": "-D"}


def with_places(arguments: Sequence[str]) -> list[str]:
    """Unless the user placed them, the input and output come first, after the -D that a Tool takes."""
    start = 0
    while start < len(arguments) and arguments[start].startswith("-D"):
        start += 2 if arguments[start] == "-D" else 1
    if start < len(arguments) and (ours := _SHIPPING.get(arguments[start])):
        raise UsageError(
            f"{arguments[start]} would look for its files on the gateway", next_step=f"use {ours}, before --"
        )
    places = places_in(arguments)
    if OUTPUT in places:
        return list(arguments)
    if any(place.startswith(INPUT) for place in places):
        raise UsageError("the jar's arguments have no {output}", next_step="add it where the jar expects it")
    return [*arguments[:start], "{input}", "{output}", *arguments[start:]]


def places_in(arguments: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(place for word in arguments for place in _PLACE.findall(word)))


def filled(arguments: Sequence[str], path_of: Callable[[str], str]) -> list[str]:
    return [_PLACE.sub(lambda found: path_of(found[1]), word) for word in arguments]


def inputs_by_place(spec: JobSpec, arguments: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """What each `{input}` and `{inputN}` stands for."""
    known = {INPUT: spec.inputs, **{f"{INPUT}{n}": (text,) for n, text in enumerate(spec.inputs, 1)}}
    places = [place for place in places_in(arguments) if place.startswith(INPUT)]
    for place in places:
        if place not in known:
            raise UsageError(f"no --input goes with {{{place}}}", next_step="add one; they count from 1")
    if INPUT in places and len(places) > 1:
        raise UsageError("{input} is all of the input", next_step="use it alone, or number each: {input1}")
    read = {text for place in places for text in known[place]}
    for number, text in enumerate(spec.inputs, 1):
        if text not in read and spec.inputs != ("-",):
            raise UsageError(
                f"the jar's arguments leave out the input {text}",
                next_step=f"add {{input}} for all of the input, or {{input{number}}} for this one",
            )
    return {place: known[place] for place in places}
