"""Counters and status, as `reporter:` lines on stderr."""

from __future__ import annotations

import os
import sys

_held: dict[tuple[str, str], int] | None = None
_MAX_HELD = 1000


class Counter:
    """It can only be added to."""

    def __init__(self, name: str, group: str = "Program") -> None:
        self.name = name
        self.group = group

    def incr(self, amount: int = 1) -> Counter:
        incrcounter(self.group, self.name, amount)
        return self

    __iadd__ = incr

    def __isub__(self, amount: int) -> Counter:
        return self.incr(-amount)


def incrcounter(group: str, counter: str, amount: int = 1) -> None:
    if not isinstance(amount, int):
        if amount != int(amount):
            raise TypeError(f"the counter {counter} takes whole numbers, not {amount!r}")
        amount = int(amount)
    if _held is None:
        sys.stderr.write(_counter_line(group, counter, amount))
        return
    _held[group, counter] = _held.get((group, counter), 0) + amount
    if len(_held) > _MAX_HELD:
        send_counters()


def setstatus(message: object) -> None:
    send_counters()
    line = f"reporter:status:{_one_line(message)}\n"
    if _held is None:
        sys.stderr.write(line)
    else:
        _send(line)


def hold_counters() -> None:
    """An engine's task sums them, and sends them after each block of input: a line each is slow."""
    global _held
    _held = {}


def send_counters() -> None:
    if _held:
        # An unended line of the program's would swallow the first of ours, so that one adds nothing.
        lines = [_counter_line(*next(iter(_held)), 0)]
        lines += (_counter_line(*names, amount) for names, amount in _held.items())
        _held.clear()
        _send("".join(lines))


def skip_bad_line(line: str, strict: bool) -> None:
    if strict:
        raise ValueError(f"this line is no code for a key and a value: {line[:200]!r}")
    if line.strip():
        sys.stderr.write(f"WARNING: skipping bad input: {line[:200]!r}\n")
        incrcounter("Dumbo", "Bad inputs")


def _counter_line(group: str, name: str, amount: int) -> str:
    group, name = (_one_line(text).replace(",", ";") for text in (group, name))
    return f"reporter:counter:{group},{name},{amount:d}\n"


def _one_line(text: object) -> str:
    return " ".join(str(text).splitlines())


def _send(lines: str) -> None:
    data = lines.encode(errors="backslashreplace")
    while data:
        data = data[os.write(2, data) :]
