"""The two halves of `mapper | sort | reducer`. Both engines run these, so both give the same bytes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from mrctl.storage.store import Store
from mrctl.task.compression import pack
from mrctl.task.faults import TaskError
from mrctl.task.lines import blocks, peek
from mrctl.task.monitor import REDUCE_DONE, SHUFFLED, Monitor
from mrctl.task.partition import partitioned
from mrctl.task.pipeline import Pipeline
from mrctl.task.plan import Command, Piece, Plan, Program, Site
from mrctl.task.programs import command_line
from mrctl.task.records import parse_rule
from mrctl.task.report import publish
from mrctl.task.sandbox import Sandbox
from mrctl.task.shuffle import RunFolder, RunId, Sink
from mrctl.task.side_results import SideResults
from mrctl.task.sorting import Sorter
from mrctl.task.source import open_piece

_STEPS = {"mapper": "map", "combiner": "combine", "reducer": "reduce"}


class Task:
    def __init__(
        self,
        plan: Plan,
        site: Site,
        store: Store,
        monitor: Monitor,
        side_results: SideResults,
        bundle_dir: str,
        scratch_dir: str,
    ) -> None:
        self._plan = plan
        self._site = site
        self._store = store
        self._monitor = monitor
        self._side_results = side_results
        self._scratch_dir = scratch_dir
        self._sandbox = Sandbox(plan, site, side_results, bundle_dir, scratch_dir)
        self._sorter = Sorter(plan.order, scratch_dir, site.sort_threads, monitor)

    def check_programs(self) -> None:
        """A reducer's missing interpreter should not wait until all the maps are done."""
        for command in self._plan.commands:
            for stage in command.stages:
                command_line(stage, command.role, self._sandbox.env.get("PATH"))

    def map(self, numbers: range, sink: Sink) -> None:
        """Run the mapper on these pieces, and leave sorted runs in `sink`, or the parts if it is map-only."""
        pieces = self._plan.pieces[numbers.start : numbers.stop]
        if self._plan.order.reducers:
            text = chain.from_iterable(map(self._for_shuffle, pieces))
            for number, run in enumerate(self._sorter.runs(text)):
                for reducer, block in partitioned(run, self._plan.order):
                    sink.add(reducer, RunId(numbers.start, number, run.folded), block)
        else:
            for piece in pieces:
                self._write_part(piece.number, self._mapped(piece))
        self._side_results.save("map", numbers.start)

    def reduce(self, reducer: int, runs: RunFolder) -> None:
        assert self._plan.reducer
        plain, folded = runs.files(reducer)
        output: Iterable[bytes] = ()
        if plain or folded or self._plan.order.reducers == 1:
            text = self._monitor.advancing(REDUCE_DONE, self._sorter.merge(plain, folded))
            output = self._call(self._plan.reducer, text, reducer)
        self._write_part(reducer, output)
        self._side_results.save("reduce", reducer)

    def _mapped(self, piece: Piece) -> Iterator[bytes]:
        offset, text = open_piece(self._store, piece, self._plan.skip_header, self._monitor)
        head, rest = peek(text)
        if head or not piece.start:  # an empty file has its mapper call; an empty cut of a file has none
            text = chain([head] if head else [], rest)
            known = {
                "MRCTL_INPUT_OFFSET": str(offset),
                "MRCTL_RECORDS": parse_rule(piece.source.records).text,
            }
            if offset and not (piece.start or piece.source.origin or self._plan.skip_header):
                known["MRCTL_AFTER_BOM"] = "1"
            yield from self._call(self._plan.mapper, text, piece, **known)

    def _for_shuffle(self, piece: Piece) -> Iterator[bytes]:
        text = blocks(self._mapped(piece))
        if self._plan.combiner:
            text = blocks(self._combined(self._plan.combiner, text, piece))
        return self._monitor.advancing(SHUFFLED, text)

    def _combined(self, combiner: Command, text: Iterable[bytes], piece: Piece) -> Iterator[bytes]:
        """Once for each mapper call, so that not even a sum of floats depends on the engine."""
        runs = RunFolder(f"{self._scratch_dir}/combine-{piece.number}")
        for number, run in enumerate(self._sorter.runs(text)):
            for block in run.blocks:
                runs.add(0, RunId(0, number, run.folded), block)
        plain, folded = runs.files(0)
        if plain or folded:
            yield from self._call(combiner, self._sorter.merge(plain, folded), piece)

    def _call(
        self, command: Command, text: Iterable[bytes], piece_or_reducer: Piece | int, **variables: str
    ) -> Iterator[bytes]:
        step = _STEPS[command.role]
        if [stage.words for stage in command.stages] == [(Program(("cat",)),)]:  # not worth two pipes
            yield from self._monitor.tally(text, f"{step} input", f"{step} output")
            return
        pipeline = Pipeline(command, self._monitor)
        with self._sandbox.call(piece_or_reducer) as (env, cwd):
            try:
                yield from self._monitor.tally(
                    pipeline.run(text, {**env, **variables}, cwd), f"{step} output"
                )
                self._monitor.count(f"{step} input", pipeline.lines_fed, pipeline.bytes_fed)
            except TaskError as error:
                if error.failure.role == command.role:
                    error.failure = error.failure._replace(
                        place=self._place(command, piece_or_reducer, error.lines_read),
                        stderr=self._sandbox.as_user_sees(error.failure.stderr, cwd),
                    )
                raise

    def _place(self, command: Command, piece_or_reducer: Piece | int, lines_read: int) -> str:
        """Scripts read ahead, so the line at fault is the last one read or a little before it."""
        if isinstance(piece_or_reducer, int):
            return f"reducer {piece_or_reducer}, which had read {lines_read:,} sorted lines"
        piece = piece_or_reducer
        start = piece.source.origin + piece.start
        name = piece.source.shown + (f" from byte {start:,} on" if start else "")
        if command.role != "mapper":
            return f"combining what the mapper made of {name}"
        line = lines_read + (self._plan.skip_header and not start)
        return f"reading {name}, " + (
            f"at or before line {line:,}" if lines_read else "before its first line"
        )

    def _write_part(self, number: int, output: Iterable[bytes]) -> None:
        digits = max(len(str(self._plan.parts - 1)), 5)
        name = f"part-{number:0{digits}d}{self._plan.compress}"
        head, rest = peek(pack(output, self._plan.compress))  # no file stands open while a script only reads
        publish(self._store, f"{self._site.parts_dir}/{name}", chain([head] if head else [], rest))
