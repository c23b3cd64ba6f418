"""The two places where a reducer's loop goes wrong: after its last line, and with no line at all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from mrctl.check.contrast import show_failure
from mrctl.check.findings import Exhibit, Finding, exhibit
from mrctl.check.subject import Subject

_Lines = tuple[bytes, ...]
_NO_VALUE = re.compile(rb"(?i)(?<![\w.])[-+]?(none|nil|null|undef|undefined|nan|na|inf|infinity)(?![\w.])")
_NUMBER = re.compile(rb"-?\d+(\.\d+)?")


def check_last_key(subject: Subject) -> Iterator[Finding]:
    """The mark of it: a key's result appears only once another key follows, and whichever that is."""
    if subject.spec.program or not subject.spec.reducer:
        return
    lines = subject.inside(0)[1]
    between = _between_fields(subject, lines)
    groups = [tuple(group) for _, group in groupby(lines, lambda line: line.partition(between)[0])]
    if len(groups) == 1:  # a grand total, or keys of several fields: others are made up to follow it
        ends = ((groups[0][0], b"1"), (groups[0][-1], b"2"))
        groups += ((_rekeyed(line, line.partition(between)[0] + more, between),) for line, more in ends)

    @cache
    def printed(*text: bytes) -> Counter[bytes]:
        return Counter(subject.rig.reduce(0, [b"".join(line + b"\n" for line in text)]).lines)

    def is_forgotten(own: _Lines, after: Sequence[_Lines]) -> bool:
        one, another = after[0][0], after[-1][0]
        alone, followed = printed(*own), printed(*own, one)
        if not alone < followed or followed != printed(*own, another):
            return False
        # Not a key that stands out only against a smaller one, nor a line that any change of key brings.
        twin = [_rekeyed(line, one.partition(between)[0], between) for line in own]
        return followed <= printed(*own, *twin) and followed != printed(one, *own)

    results = {line.partition(between)[0] for line in subject.baseline.lines}
    places = range(len(groups) - 1)
    shown = [place for place in places if groups[place][0].partition(between)[0] in results]
    largest = sorted(places, key=lambda place: -len(groups[place]))
    for place in dict.fromkeys([*shown[:1], *largest[:1]]):
        own, after = groups[place], groups[place + 1 :]
        if not is_forgotten(own, after):
            continue
        own = next((own[:n] for n in (1, 2, 8) if is_forgotten(own[:n], after)), own)
        results_shown = [
            exhibit("with the first key alone", list(printed(*own).elements())),
            exhibit("with both keys", list(printed(*own, after[0][0]).elements())),
        ]
        yield Finding(
            "last-key",
            "the reducer forgets its last key",
            "it prints a key's result when the next key begins, and none begins after the last",
            "print once more after the loop (in awk, in END); no option can do it for you",
            None,
            [exhibit("what the reducer reads", [*own[:7], after[0][0]])],
            results_shown,
        )
        return


def _rekeyed(line: bytes, key: bytes, between: bytes) -> bytes:
    return key + b"".join(line.partition(between)[1:])


def check_empty(subject: Subject) -> Iterator[Finding]:
    for number in subject.reducing_steps():
        reducers = subject.job.steps[number].spec.reducers
        if isinstance(reducers, int) and reducers > 1:
            continue  # of several reducers, none is started without lines
        lines = subject.inside(number)[1]
        outcome = subject.rig.reduce(number, [])
        is_last = number + 1 == len(subject.job.steps)  # what the others print is encoded
        if outcome.failure:
            what, result = "fails", show_failure("with no lines", outcome.failure)
        elif junk := [line for line in outcome.lines if is_last and _is_junk(line, subject, lines)]:
            what, result = "prints junk", exhibit("with no lines", junk)
        else:
            continue
        yield Finding(
            "empty",
            f"{subject.name_of('reducer', number)} {what} on empty input",
            "it takes for granted that it has read a line, but it also runs when the mappers print nothing",
            "yield a result only if there was a pair"
            if subject.spec.program
            else "finish the last key only if there was one (in awk: END { if (NR) ... }); "
            "with --reducers 2 or more, an empty reducer is never started",
            None if subject.spec.program else "--reducers 2",
            [Exhibit("what the reducer reads", [])],
            [exhibit("with the sample", subject.baseline.lines[:2]), result],
        )


def _is_junk(line: bytes, subject: Subject, read: Sequence[bytes]) -> bool:
    """A heading, a count of 0 or a message is meant. A record without its key or its value is not."""
    usual = subject.baseline.lines
    if line in usual:
        return False
    between = _between_fields(subject, [line, *usual[:100]])
    fields = line.split(between)
    if subject.spec.program and any(other.partition(between)[0] == fields[0] for other in usual):
        return any(map(_NO_VALUE.search, fields[1:]))  # its key may be None, and an empty list prints nothing
    if _NO_VALUE.search(line) or not (fields[0].strip() and fields[-1].strip()):
        return True
    keys = {other.partition(_between_fields(subject, read[:1]))[0] for other in read}
    records = [other.split(between) for other in usual if other.partition(between)[0] in keys]
    is_made_up = all(fields[0] != other.partition(between)[0] for other in usual)
    like_a_record = any(len(record) == len(fields) > 1 for record in records[:100])
    return is_made_up and like_a_record and bool(_NUMBER.fullmatch(fields[-1]))


def _between_fields(subject: Subject, lines: Sequence[bytes]) -> bytes:
    """The job's separator, unless the lines plainly use another."""
    choices = (subject.job.steps[0].plan.order.separator, b"\t", b",", b" ")
    return next((choice for choice in choices if any(choice in line for line in lines[:100])), choices[0])
