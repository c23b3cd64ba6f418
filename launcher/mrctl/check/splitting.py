"""Does the result depend on where the input is cut, or on how often the combiner runs?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mrctl.check.case import Case, after_cuts, by_call, by_file
from mrctl.check.contrast import Contrast, Difference
from mrctl.check.findings import Finding
from mrctl.check.rig import COMBINE, Setup
from mrctl.check.subject import Subject

_COMBINER_CUTS = 4


def check_split(subject: Subject) -> Iterator[Finding]:
    case, spec, contrast = subject.case, subject.spec, Contrast(subject)
    if not after_cuts(case):
        return
    whole, cut = Setup(), Setup(cut=True)
    found = contrast.find(case, whole, cut)
    if found and _has_combiner(subject):  # which may be the one to blame
        whole, cut = Setup(combine=0), Setup(cut=True, combine=0)
        found = contrast.find(case, whole, cut)
    if not found and spec.reducer and not spec.program:  # a maximum, say, mostly hides that lines are lost
        whole, cut = Setup(combine=0, reduce=False), Setup(cut=True, combine=0, reduce=False)
        found = Difference(case, subject.rig.run(case, whole), subject.rig.run(case, cut))
        if contrast.agree(found.first, found.second) or not _skips_first(subject, contrast, found, whole):
            return
    if not found or found.first.failure:
        return
    if _skips_first(subject, contrast, found, whole):
        cause = "the mapper skips its first line as a header, but in all later calls that line is data"
        cure = "take the skipping out of the mapper" + ("" if spec.skip_header else ", and add --skip-header")
        option = None if spec.skip_header else "--skip-header"
    elif spec.lines_per_map:
        return  # a mapper may count on getting just so many lines
    else:
        contrast.rule_out_chance(found)
        cause, cure, option = _other_cause(subject, contrast, found, cut)
    small = contrast.shrink(found, whole, cut, _near_cuts(case))
    whose = "" if whole.reduce else "the mapper's output "
    shown = contrast.show(small, (f"{whose}in one piece", f"{whose}cut up"), cut=True)
    yield Finding("split", "the result depends on how the input is split", cause, cure, option, *shown)


def _skips_first(subject: Subject, contrast: Contrast, found: Difference, whole: Setup) -> bool:
    starts = set(after_cuts(found.case))
    return contrast.agree(
        found.second, subject.rig.run([item for item in found.case if item not in starts], whole)
    )


def _other_cause(subject: Subject, contrast: Contrast, found: Difference, cut: Setup) -> tuple[str, str, str]:
    no_split = "add --no-split, so that each file is one mapper call"
    headed = [
        item
        for items in by_file(found.case)
        for number, call in enumerate(by_call(items))
        for item in ([items[0]._replace(call=call[0].call)] if number else []) + call
    ]
    if contrast.agree(found.first, subject.rig.run(headed, cut)):
        cause = "the mapper needs the file's first line, such as its column names, and only one call gets it"
        return cause, f"{no_split}; or add --skip-header and put the names into the mapper", "--no-split"
    empty = [found.case[0]._replace(data=b"")]
    if not subject.job.steps[-1].plan.reducer and subject.rig.run(empty, cut).lines:
        cause = "each mapper call prints a heading or a total of its own, and no reducer merges them"
        return cause, f"add a --reducer that does; or {no_split}", "--no-split"
    cause = "the mapper carries something from line to line (a count, the previous line, what it has seen)"
    lines = not any(source.records for source in subject.files)
    spanning = (
        "; if its records span lines, say how with --records paragraph or 'start:REGEX'" if lines else ""
    )
    return f"{cause}, and each call starts afresh", no_split + spanning, "--no-split"


def _near_cuts(case: Case) -> Iterator[Case]:
    starts = set(after_cuts(case))
    places = [place for place, item in enumerate(case) if item in starts]
    # Around a single cut first: such a run is the quickest.
    for chosen, reach in ((places[-1:], 1), (places[-1:], 8), (places, 1), (places[-1:], 64), (places, 8)):
        yield sorted({item for place in chosen for item in case[max(place - reach, 0) : place + reach]})


def check_combiner(subject: Subject) -> Iterator[Finding]:
    if not _has_combiner(subject):
        return
    case, contrast, once = subject.cut_up(subject.case, _COMBINER_CUTS), Contrast(subject), Setup(cut=True)
    variants = {0: "without the combiner", 2: "with the combiner run twice"}
    if subject.spec.program:  # its combiner meets each pair exactly once, in batches of any size
        variants = {0: "with the combiner run on each pair alone"}
    for times, label in variants.items():
        other = replace(once, combine=times)
        found = contrast.find(case, once, other)
        if not found:
            continue
        if found.second.failure or contrast.find(case, Setup(), Setup(combine=times)):
            cause = (
                "what the combiner prints cannot stand in for what it reads: it has another form, counts "
                "lines in place of adding values, or does what only the reducer may do"
            )
            fix = "have it print what the mapper could have printed"
        else:
            cause = "partial results do not add up to the whole one, as a mean of means is not the mean"
            fix = "pass on what does add up, such as a sum and a count, and finish in the reducer"
        small = contrast.shrink(found, once, other, _near_cuts(case))
        shown = contrast.show(small, ("with the combiner run once", label), cut=True)
        drop = "give the job no combiner" if subject.spec.program else "drop --combiner"
        yield Finding("combiner", "the combiner changes the result", cause, f"{drop}, or {fix}", None, *shown)
        return


def _has_combiner(subject: Subject) -> bool:
    return any(step.plan.combiner or COMBINE in step.plan.env for step in subject.job.steps)
