"""The job under test with its sample: what every check starts from."""

from __future__ import annotations

import os
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from mrctl.check.case import Case, Item, by_file, with_cuts
from mrctl.check.rig import Outcome, Packed, Rig, Setup
from mrctl.job.engine import Engine
from mrctl.job.languages import head_of, is_source
from mrctl.job.prepare import Prepared, prepare
from mrctl.job.sample import records_of, take_sample, unpacked_sizes
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.job.steps import sources_of
from mrctl.task.plan import Plan, Source
from mrctl.task.records import split_records
from mrctl.task.sandbox import FILES_DIR
from mrctl.units import KB, MB, show_size
from mrctl_cluster.errors import UsageError

SAMPLE_BYTES = 256 * KB
_MAX_SAMPLE_BYTES = 256 * MB
_BYTES_PER_FILE = 16 * KB  # each file costs a mapper call in every run, so tiny ones are thinned out
_CUTS = 12
_SLOW_S = 1.5  # for one run, beyond what starting the scripts takes
_SHRINKING_S = 4
_COMMENT = re.compile(rb"^[ \t]*(#|//).*", re.M)


class Subject:
    def __init__(self, spec: JobSpec, engine: Engine, scratch: Scratch) -> None:
        """`engine` only serves to read the input."""
        self.spec = spec
        # Some ways of cutting read all of the input.
        self.job: Prepared = prepare(
            replace(spec, sample=None, lines_per_map=None, split_size=None), engine, scratch
        )
        self.notes = list(self.job.notes)
        self.files: list[Source] = []
        self.input_sizes: dict[int, list[int]] = {}  # of all the files, for each step that reads the input
        self.case: Case = []
        self.is_partial = False
        self.rig = Rig([self._sampled(n, scratch) for n in range(len(self.job.steps))], scratch.path)
        if not any(item.data for item in self.case):
            raise UsageError("the input is empty", next_step="give --input some of the job's real data")
        # With --lines-per-map, the user's own cuts are part of what the job means.
        self.usual = Setup(cut=bool(spec.lines_per_map))
        self.is_slow = False
        self.tries = 0  # at making an example smaller
        self.baseline = Outcome()
        self._inside: dict[int, tuple[list[bytes], list[bytes]]] = {}
        self._lock = threading.Lock()

    def run_baseline(self) -> None:
        """Works up to the whole sample, and settles for a part if the scripts are slow."""
        whole = self.case = self._marked(self.case)
        count, start_s = 4, None
        while True:
            part = _spread(whole, count)
            began = time.monotonic()
            self.baseline = self.rig.run(part, self.usual)
            seconds = time.monotonic() - began
            start_s = start_s or seconds
            self.tries = min(max(int(_SHRINKING_S / start_s), 16), 60)
            failure = self.baseline.failure
            if len(part) == len(whole) or (failure and failure.kind != "exit"):
                break
            if not self.spec.sample and seconds > min(2 * start_s + _SLOW_S, 4 * _SLOW_S):
                self.is_slow = True
                self.notes.append(f"the scripts are slow, so they were tried on only {len(part):,} records")
                break
            count = int(count * max(_SLOW_S / seconds, 6))
        self.case = part if len(part) == len(whole) else self._marked(part)

    def inside(self, number: int) -> tuple[list[bytes], list[bytes]]:
        """As `Rig.inside`, for the whole sample."""
        with self._lock:
            if number not in self._inside:
                self._inside[number] = self.rig.inside(self.case, self.usual, number)
            return self._inside[number]

    def reducing_steps(self) -> list[int]:
        return [number for number, step in enumerate(self.job.steps) if step.plan.reducer]

    def name_of(self, role: str, number: int) -> str:
        return f"the {role}" + (f" of step {number + 1}" if len(self.job.steps) > 1 else "")

    @cached_property
    def texts(self) -> list[bytes]:
        """The user's commands, variables and scripts, without their comment lines."""
        plans = [step.plan for step in self.job.steps]
        words = [word for plan in plans for word in words_of(plan)]
        texts = list(map(os.fsencode, [*words, *self.spec.env.values(), *self.spec.params.values()]))
        for path in scripts_in(self.rig.steps[0], words):
            with open(path, "rb") as file:
                texts.append(_COMMENT.sub(b"", file.read(4 * MB)))
        return texts

    def _sampled(self, number: int, scratch: Scratch) -> Packed:
        step, store_of = self.job.steps[number], self.job.inputs.store_of
        sources = sources_of([step])
        self.input_sizes[number] = unpacked_sizes(sources, store_of)
        size = min(self.spec.sample or SAMPLE_BYTES, _MAX_SAMPLE_BYTES)
        gapless = bool(self.spec.lines_per_map)
        sample = take_sample(
            sources, size, store_of, scratch.path, no_split=step.spec.no_split, gapless=gapless
        )
        self.is_partial = self.is_partial or sample != sources
        own = {}
        for source in sample[:: len(sample) * _BYTES_PER_FILE // max(size, SAMPLE_BYTES) + 1]:
            if source.size > _MAX_SAMPLE_BYTES:
                raise UsageError(
                    f"{source.shown} ({show_size(source.size)}) must be read whole, and is too large to try",
                    next_step="give --input a smaller file of the same kind",
                )
            records = split_records(b"".join(records_of(store_of(source), source)), source.records)
            own[len(self.files)] = source
            self.case += (Item(len(self.files), n, data) for n, data in enumerate(records or [b""]))
            self.files.append(source)
        return Packed(step, scratch.bundle_dir, own)

    def _marked(self, case: Case) -> Case:
        lines, header = self.spec.lines_per_map, self.spec.skip_header
        if lines:
            marked = (item._replace(call=max(item.number - header, 0) // lines) for item in case)
            return [item for item in marked if item.call < max(_CUTS // len(self.files), 2)]
        return self.cut_up(case, _CUTS)

    def cut_up(self, case: Case, count: int) -> Case:
        """With about so many cuts, where the job's options allow any."""
        if self.spec.lines_per_map or any(step.spec.no_split for step in self.job.steps if not step.reads):
            return case
        return with_cuts(case, count)


def _spread(case: Case, count: int) -> Case:
    """About so many records, from the starts of the files."""
    if count >= len(case):
        return case
    files = list(by_file(case))
    return [item for items in files[: max(count // 4, 1)] for item in items[: max(count // len(files), 4)]]


def words_of(plan: Plan) -> list[str]:
    """All arguments, and the programs that were shipped."""
    words = (word for command in plan.commands for stage in command.stages for word in stage.words)
    named = (
        [word] if isinstance(word, str) else [n for n in word.names if n.startswith("./")] for word in words
    )
    return [name for names in named for name in names]


def scripts_in(packed: Packed, words: Sequence[str]) -> list[str]:
    """The bundle's copies of the shipped programs and of their own modules."""
    layout = packed.step.plan.layout
    named = {os.path.normpath(f"{layout.cwd}/{word}") for word in words[:1000]}
    paths = ((link, f"{packed.bundle_dir}/{FILES_DIR}/{link}") for link in layout.links)
    return [
        path
        for link, path in paths
        if os.path.isfile(path) and (is_source(path, b"") or (link in named and _is_program(path)))
    ]


def _is_program(path: str) -> bool:
    return head_of(path).startswith((b"#!", b"<?php", b"\x7fELF"))
