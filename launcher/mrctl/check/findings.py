"""What a check reports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

_SHOWN_LINES = 8
_SHOWN_BYTES = 200


@dataclass(frozen=True)
class Exhibit:
    """Some lines of input or output under a heading."""

    label: str
    lines: list[str]
    more: int = 0  # lines left out


@dataclass(frozen=True)
class Finding:
    kind: str
    what: str
    cause: str
    cure: str
    option: str | None = None  # the part of the cure that goes on the command line
    input: list[Exhibit] = field(default_factory=list)
    results: list[Exhibit] = field(default_factory=list)
    latent: bool = False  # it matters only with more reducers than the default of one


class InconclusiveError(Exception):
    """A check cannot tell. The message says why."""


def exhibit(label: str, lines: Sequence[bytes]) -> Exhibit:
    return Exhibit(label, list(map(as_text, lines[:_SHOWN_LINES])), max(len(lines) - _SHOWN_LINES, 0))


def as_text(line: bytes) -> str:
    return line[:_SHOWN_BYTES].decode(errors="backslashreplace") + ("..." if len(line) > _SHOWN_BYTES else "")


def differing(labels: tuple[str, str], first: Sequence[bytes], second: Sequence[bytes]) -> list[Exhibit]:
    """Long lines that begin alike are shown from near where they part."""
    sides = [list(first[:_SHOWN_LINES]), list(second[:_SHOWN_LINES])]
    for number, (a, b) in enumerate(zip(first[:_SHOWN_LINES], second, strict=False)):
        parting = next((i for i, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), None)
        parting = min(len(a), len(b)) if parting is None else parting
        if parting > _SHOWN_BYTES - 40:
            for side in sides:
                side[number] = side[number][:40] + b" ... " + side[number][parting - 40 :]
    return [
        exhibit(label, [*side, *lines[_SHOWN_LINES:]])
        for label, side, lines in zip(labels, sides, (first, second), strict=True)
    ]
