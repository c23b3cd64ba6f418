"""Runs all the checks on one job."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from mrctl.check.case import Case, show_case, shrunk
from mrctl.check.edges import check_empty, check_last_key
from mrctl.check.findings import Finding, InconclusiveError, exhibit
from mrctl.check.memory import check_mapper_memory, check_reducer_memory
from mrctl.check.reducers import check_reducers, check_skew
from mrctl.check.shipping import check_shipping
from mrctl.check.splitting import check_combiner, check_split
from mrctl.check.subject import Subject
from mrctl.job.diagnosis import ScriptError, explain
from mrctl.job.engine import Engine
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.local.work import usable_cores
from mrctl.task.faults import Failure


def _check_keys(subject: Subject) -> Iterator[Finding]:
    """A last key that is forgotten is so in each reducer, which is no second mistake."""
    yield from list(check_last_key(subject)) or check_reducers(subject)


_Check = Callable[[Subject], Iterator[Finding]]
_CHECKS: dict[_Check, str] = {
    check_shipping: "shipped files",
    check_split: "splitting",
    check_combiner: "the combiner",
    _check_keys: "the number of reducers",
    check_empty: "empty input",
    check_mapper_memory: "the mapper's memory",
    check_reducer_memory: "the reducer's memory",
    check_skew: "large keys",
}


@dataclass(frozen=True)
class Inspection:
    findings: list[Finding]
    latent: list[Finding]
    notes: list[str]
    sample: dict[str, int]


def inspect(spec: JobSpec, engine: Engine) -> Inspection:
    """`engine` only serves to read the input: the scripts run on this machine."""
    with Scratch() as scratch:
        subject = Subject(spec, engine, scratch)
        pool = ThreadPoolExecutor(min(usable_cores(), 4))
        try:
            subject.run_baseline()
            checks = [check_shipping] if subject.baseline.failure else list(_CHECKS)
            outcomes = list(pool.map(lambda check: _attempt(check, subject), checks))
            found = [finding for findings, _ in outcomes for finding in findings]
            if subject.baseline.failure and not found:
                found = [_failure(subject, subject.baseline.failure)]
        finally:
            subject.rig.close()
            pool.shutdown(cancel_futures=True)
    notes = list(dict.fromkeys(subject.notes))
    for why in dict.fromkeys(why for _, why in outcomes if why):
        topics = [_CHECKS[check] for check, (_, own) in zip(checks, outcomes, strict=True) if own == why]
        notes.append(f"could not check {', '.join(topics)}: {why}")
    if not (found or subject.baseline.lines):
        advice = "; try a larger --sample" if subject.is_partial or subject.is_slow else ""
        notes.append(f"the job prints nothing for the sample, so little could be checked{advice}")
    sample = {
        "files": len({item.file for item in subject.case}),
        "records": len(subject.case),
        "bytes": sum(len(item.data) for item in subject.case),
    }
    return Inspection([f for f in found if not f.latent], [f for f in found if f.latent], notes, sample)


def _attempt(check: _Check, subject: Subject) -> tuple[list[Finding], str]:
    """Its findings, or why it cannot tell."""
    findings: list[Finding] = []
    try:
        findings.extend(check(subject))
    except InconclusiveError as why:
        return findings, str(why)
    return findings, ""


def _failure(subject: Subject, failure: Failure) -> Finding:
    def gist(own: Failure) -> tuple[str, int, str]:
        return own.role, own.status, re.sub(r"\d+", "", own.stderr.strip().rpartition("\n")[2])

    def fails_alike(case: Case) -> bool:
        nonlocal failure
        again = subject.rig.run(case, subject.usual).failure
        alike = bool(again and gist(again) == gist(failure))
        failure = again if again and alike else failure
        return alike

    case = shrunk(subject.case, fails_alike, subject.tries) if failure.kind == "exit" else subject.case
    error = explain(failure, in_job=False)
    cure = error.next_step
    if subject.is_partial and isinstance(error, ScriptError):
        cure += {
            "mapper": "; if its records span lines, the sample has cut some, as a job would: add --records",
            "reducer": "; if it needs all of the input, raise --sample",
        }.get(failure.role, "")
    return Finding(
        "failure",
        "the job fails on the sample, so nothing else could be checked",
        error.what,
        cure,
        None,
        show_case(case, subject.files, cut=subject.usual.cut),
        [exhibit(f"the {failure.role}'s stderr", failure.stderr.encode().strip().splitlines()[-8:])],
    )
