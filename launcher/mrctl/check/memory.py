"""Does a script hold on to what it reads?

It gets the sample over and over. That brings no new keys and no larger groups, so a table of counts or a list
of one key's values stays as it is, and only a script that keeps its lines grows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from mrctl.check.case import by_file
from mrctl.check.findings import Exhibit, Finding, InconclusiveError, exhibit
from mrctl.check.rig import Outcome, handed_over
from mrctl.check.subject import Subject
from mrctl.job.pieces import SPLIT_BYTES
from mrctl.task.records import FILE
from mrctl.units import GB, KB, MB, show_size

_SIZES = (256 * KB, 2 * MB, 8 * MB, 32 * MB, 128 * MB)
_LEAST_SLOPE = 0.25  # bytes held for each byte read
_MAX_CPU_S = 8  # for one run
_CONTAINER_BYTES = 1 * GB


class _Growth(NamedTuple):
    points: list[tuple[int, float]]  # bytes read, and held

    @property
    def slope(self) -> float:
        (fewer, less), (size, held) = self.points[-2:]
        return (held - less) / (size - fewer)

    def at(self, size: float) -> float:
        (fewest, least), (most, held) = self.points[0], self.points[-1]
        return max(
            held + (size - most) * (self.slope if size > most else (held - least) / (most - fewest)), least
        )


def check_mapper_memory(subject: Subject) -> Iterator[Finding]:
    spec = subject.spec
    for number, packed in enumerate(subject.rig.steps):
        step = packed.step
        if step.reads:
            source, head = handed_over(step, "part"), b""
            text = b"".join(line + b"\n" for line in subject.inside(number)[0])
        else:
            items = max(
                (own for own in by_file(subject.case) if own[0].file in packed.files), key=len, default=[]
            )
            if not items or spec.lines_per_map or subject.files[items[0].file].records == FILE:
                continue  # a call gets no more than the user chose
            source, head = packed.files[items[0].file], items[0].data
            if source.verbatim and step.spec.no_split:
                continue  # a format of its own, which may not bear repeating
            text = b"".join(item.data for item in items[1:]) or head
            text += b"" if source.records or text.endswith((b"\n", b"\r")) else b"\n"
        growth = _growth(
            subject,
            "mapper",
            text,
            lambda more: subject.rig.map(number, source, chain([head], more)),  # noqa: B023
        )
        largest = max(subject.input_sizes[number], default=SPLIT_BYTES)
        if spec.split_size or not (step.spec.no_split or source.codec):
            largest = min(largest, spec.split_size or SPLIT_BYTES)
        limit = spec.memory or (_CONTAINER_BYTES if spec.split_size else 0)
        if growth and growth.at(largest) > limit:
            other = "" if step.spec.no_split else ", or bound each call with --split-size 8MB"
            yield _finding(
                subject.name_of("mapper", number), b"" if step.reads else text, growth, largest, other
            )


def check_reducer_memory(subject: Subject) -> Iterator[Finding]:
    for number in subject.reducing_steps():
        text = b"".join(line + b"\n" for line in subject.inside(number)[1])
        growth = _growth(
            subject,
            "reducer",
            text,
            lambda more: subject.rig.reduce(number, more, keep=False),  # noqa: B023
        )
        scale = sum(map(sum, subject.input_sizes.values())) / sum(len(item.data) for item in subject.case)
        share = len(text) * scale / subject.job.steps[number].plan.order.reducers
        if growth and growth.at(share) > (subject.spec.memory or 0):
            shown = b"" if subject.spec.program else text  # whose lines are encoded
            yield _finding(subject.name_of("reducer", number), shown, growth, share, "")


def _growth(
    subject: Subject, role: str, text: bytes, call: Callable[[Iterator[bytes]], Outcome]
) -> _Growth | None:
    """An interpreter that collects garbage swells at first, so growth must go on until it dwarfs that."""
    if not text:
        return None
    if subject.is_slow:
        raise InconclusiveError("the scripts are too slow for a larger input")
    block = text * max(64 * KB // len(text), 1)
    growth, times = _Growth([]), 0
    for size in _SIZES:
        times = max(round(size / len(block)), 2 * times, 1)
        outcome = call(repeat(block, times))
        if outcome.failure:
            if outcome.failure.kind == "memory" and len(growth.points) > 1:
                return growth
            return None  # it may well refuse a key that comes again
        growth.points.append((times * len(block), outcome.usage.get(f"{role}_peak", 0)))
        least, held = growth.points[0][1], growth.points[-1][1]
        if not held or (len(growth.points) > 1 and growth.slope < _LEAST_SLOPE):
            return None
        telling = least + max(1.5 * least, 8 * MB)
        if len(growth.points) > 2 and held > telling:
            # Now and then a small process is reported with far more than it held, so one reading is no proof.
            again = call(repeat(block, times))
            return growth if again.failure or again.usage.get(f"{role}_peak", 0) > telling else None
        if len(growth.points) > 1 and growth.at(_SIZES[-1]) < telling:
            return None
        if 4 * outcome.usage[f"{role}_cpu"] > _MAX_CPU_S:
            raise InconclusiveError(f"the {role} is too slow for a larger input")
    return None


def _finding(who: str, text: bytes, growth: _Growth, real_size: float, other_cure: str) -> Finding:
    needed = growth.at(real_size)
    option = f"--memory {int(1.25 * needed // GB) + 1}GB"
    ends: Sequence[tuple[int, float]] = (growth.points[0], growth.points[-1])
    return Finding(
        "memory",
        f"the memory of {who} grows with its input",
        f"it keeps what it reads, all lines at once or in a list that only grows: {growth.slope:.1f} bytes "
        f"for each byte. Of this input, one call gets {show_size(real_size)} and needs {show_size(needed)}",
        f"have it deal with each line or key and let go of it; or allow for it with {option}{other_cure}",
        option,
        [exhibit("these lines and more, over and over", text.splitlines()[:3])] if text else [],
        [Exhibit(f"after {show_size(size)}", [f"it holds {show_size(held)}"]) for size, held in ends],
    )
