"""What would several reducers do: give another result, or leave the work to one of them?"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from mrctl.check.contrast import Contrast, Difference
from mrctl.check.findings import Exhibit, Finding, as_text, exhibit
from mrctl.check.rig import Setup, may_have_several_reducers
from mrctl.check.subject import Subject
from mrctl.task.plan import Order
from mrctl.units import plural

_COUNTS = (3, 7)  # a few keys may all fall to one reducer of three
_SEPARATORS = (" ", ",", "\t", "|", ";", ":", "=")
_LEAST_LINES = 50  # to speak of a share


def check_reducers(subject: Subject) -> Iterator[Finding]:
    specs = [step.spec for step in subject.job.steps if may_have_several_reducers(step.spec)]
    contrast = Contrast(subject)
    few_keys = len(subject.baseline.lines) < 20
    for count in _COUNTS[: 1 + few_keys] if specs else ():
        several = replace(subject.usual, reducers=count)
        found = contrast.find(subject.case, subject.usual, several)
        if not found:
            continue
        contrast.rule_out_chance(found)
        cause, cure, option = _cause(subject, contrast, found, several)
        small = contrast.shrink(found, subject.usual, several)
        shown = contrast.show(small, ("with 1 reducer", f"with {count} reducers"), cut=several.cut)
        what = "the result depends on the number of reducers"
        yield Finding("reducers", what, cause, cure, option, *shown, all(s.reducers is None for s in specs))
        return


def _cause(subject: Subject, contrast: Contrast, found: Difference, several: Setup) -> tuple[str, str, str]:
    """An option is named only once it has been seen to help."""
    spec = subject.spec
    _, lines = subject.inside(subject.reducing_steps()[0])
    keys = [(spec.separator, fields) for fields in range(spec.key_fields - 1, 0, -1)][:3]
    keys += (
        (separator, 1)
        for separator in _SEPARATORS
        if separator != spec.separator and 2 * sum(separator.encode() in line for line in lines) > len(lines)
    )
    for separator, fields in () if spec.program else keys:
        if len({line.partition(separator.encode())[0] for line in lines}) < 2:
            continue  # it would help only by sending all to one reducer
        if contrast.agree(
            found.first, subject.rig.run(found.case, replace(several, keys=(separator, fields)))
        ):
            spelt = shlex.quote(separator.replace("\t", r"\t"))
            options = [f"--separator {spelt}"] * (separator != spec.separator)
            option = " ".join(options + [f"--key-fields {fields}"] * (fields != spec.key_fields))
            end = f"ends at {'a space' if separator == ' ' else spelt}" if options else "has fewer fields"
            cause = f"the reducer's key {end}, so lines that it wants together go to different reducers"
            return cause, f"run it with {option}", option
    cause = (
        "the reducer looks beyond one key (a total over all keys, a top ten, a heading, a sum that is not "
        "reset), and each reducer sees only its own keys"
    )
    return cause, "run it with --reducers 1, or do that part in a second job", "--reducers 1"


def check_skew(subject: Subject) -> Iterator[Finding]:
    for number in subject.reducing_steps():
        spec, _, plan = subject.job.steps[number]
        lines = subject.inside(number)[1] if may_have_several_reducers(spec) else []
        if len(lines) < _LEAST_LINES:
            continue
        counts = Counter(key_of(line, plan.order) for line in lines)
        ((key, count),) = counts.most_common(1)
        share, latent = count / len(lines), spec.reducers is None
        # Of two or three keys one is bound to have about half, and a lone key is a total by design.
        if share <= (0.5 if len(counts) > 3 else 0.8) or (latent and len(counts) == 1):
            continue
        own = [line for line in lines if key_of(line, plan.order) == key][:3]
        name, shown = f"'{as_text(key)}'", [exhibit("what the mapper prints", own)]
        if subject.spec.program:  # whose lines are encoded
            from dumbo.shuffle import shown_key

            name, shown = shown_key(own[0]), []
        combine = "give the job a combiner" if subject.spec.program else "add a --combiner"
        yield Finding(
            "skew",
            f"one key holds most of the records: {name} has {share:.0%} of what "
            f"{subject.name_of('reducer', number)} reads",
            "all lines of a key go to one reducer, and the job waits for that one, however many there are",
            f"{combine} that shrinks them; or drop the key in the mapper, if it stands for 'unknown'",
            None if subject.spec.program else "--combiner",
            shown,
            [
                Exhibit(f"the key {name}", [plural(count, "line")]),
                Exhibit(plural(len(counts) - 1, "other key"), [plural(len(lines) - count, "line")]),
            ],
            latent,
        )


def key_of(line: bytes, order: Order) -> bytes:
    return order.separator.join(line.split(order.separator, order.key_fields)[: order.key_fields])
