"""Runs a job in two ways that must agree, and shrinks the input on which they do not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from mrctl.check.case import Case, show_case, shrunk
from mrctl.check.findings import Exhibit, InconclusiveError, differing, exhibit
from mrctl.check.likeness import DIFFERENT, likeness
from mrctl.check.noise import Mask, mask_for
from mrctl.check.rig import Outcome, Setup
from mrctl.check.subject import Subject
from mrctl.job.diagnosis import explain
from mrctl.task.faults import Failure

_CHANCE = re.compile(rb"\b(s?rand|mt_s?rand|random\w*|runif|rnorm|shuf|shuffle|RANDOM)\b")
_WHOLE_LINES = 4  # results this short are shown with the lines on which they agree
UNSTEADY = "the result changes from run to run by itself"


@dataclass(frozen=True)
class Difference:
    case: Case
    first: Outcome
    second: Outcome


class Contrast:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._run = subject.rig.run
        self._mask: Mask | None = None

    def agree(self, first: Outcome, second: Outcome) -> bool:
        if first.failure or second.failure:
            return bool(first.failure and second.failure)
        return likeness(self._masked(first), self._masked(second)).verdict != DIFFERENT

    def find(self, case: Case, first: Setup, second: Setup) -> Difference | None:
        """A difference that the setups make, not chance or the clock."""
        subject = self._subject
        known = case is subject.case and first == subject.usual
        before = subject.baseline if known else self._run(case, first)
        found = Difference(case, before, self._run(case, second))
        if not self.agree(found.first, found.second) and not (found.first.failure or found.second.failure):
            again = self._run(case, first)  # after the other, so that any tick of the clock lies in between
            if not self.agree(before, again):
                self._see_past(before, again)
        return None if self.agree(found.first, found.second) else found

    def shrink(
        self, found: Difference, first: Setup, second: Setup, guesses: Iterable[Case] = ()
    ) -> Difference:
        smallest = found

        def differs(case: Case) -> bool:
            nonlocal smallest
            before = self._run(case, first)
            if bool(before.failure) != bool(found.first.failure):
                return False
            after = self._run(case, second)
            if bool(after.failure) != bool(found.second.failure) or self.agree(before, after):
                return False
            smallest = Difference(case, before, after)
            return True

        shrunk(found.case, differs, self._subject.tries, guesses)
        for setup, outcome in ((first, smallest.first), (second, smallest.second)):
            again = self._run(smallest.case, setup)
            if not self.agree(outcome, again):
                self._see_past(outcome, again)
        for difference in (smallest, found):  # the smaller one may have been a tick of the clock
            if not self.agree(difference.first, difference.second):
                return difference
        raise InconclusiveError(UNSTEADY)

    def rule_out_chance(self, found: Difference) -> None:
        """With a fixed seed, each call draws the same numbers again: steady, yet no mistake."""
        if not found.second.failure and any(map(_CHANCE.search, self._subject.texts)):
            raise InconclusiveError("the job seems to draw random numbers, which would explain a difference")

    def show(
        self, found: Difference, labels: tuple[str, str], *, cut: bool
    ) -> tuple[list[Exhibit], list[Exhibit]]:
        """The input, and the two results."""
        lines = [self._masked(outcome) for outcome in (found.first, found.second)]
        if found.first.failure or found.second.failure or max(map(len, lines)) <= _WHOLE_LINES:
            results = differing(labels, *lines)
        else:
            _, *only = likeness(lines[0], lines[1])
            results = differing((f"only {labels[0]}", f"only {labels[1]}"), *only)
        for number, outcome in enumerate((found.first, found.second)):
            if outcome.failure:
                results[number] = show_failure(labels[number], outcome.failure)
        return show_case(found.case, self._subject.files, cut=cut), results

    def _masked(self, outcome: Outcome) -> list[bytes]:
        return list(map(self._mask.apply, outcome.lines)) if self._mask else outcome.lines

    def _see_past(self, first: Outcome, second: Outcome) -> None:
        separator = os.fsencode(self._subject.spec.separator)
        mask = None if first.failure or second.failure else mask_for(first.lines, second.lines, separator)
        if not mask:
            raise InconclusiveError(UNSTEADY)
        self._mask = mask
        self._subject.notes.append(f"{UNSTEADY}, so it was compared without its {mask.hides}")


def show_failure(label: str, failure: Failure) -> Exhibit:
    said = failure.stderr.encode().strip().splitlines()[-3:]
    return exhibit(f"{label}, {explain(failure).what}", said)
