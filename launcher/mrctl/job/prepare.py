"""From a spec to a plan. All that can be found wrong without running the job is found here."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from mrctl.job.engine import Engine
from mrctl.job.inputs import Inputs, as_read
from mrctl.job.order import order_of, sort_args
from mrctl.job.output import Output, claim
from mrctl.job.pieces import with_input
from mrctl.job.places import Place, parse_place
from mrctl.job.scratch import Scratch
from mrctl.job.settings import apply_settings, as_variables
from mrctl.job.shipment import Shipment
from mrctl.job.spec import JobSpec
from mrctl.job.steps import PlannedStep, Step, sources_of
from mrctl.job.workload import unpacked_bytes
from mrctl.storage.local import LocalStore
from mrctl.storage.paths import is_within
from mrctl.storage.store import Store
from mrctl.storage.tags.catalog import open_tags
from mrctl.storage.tags.manifest import SCHEME, is_tag
from mrctl.task.compression import OUTPUT_SUFFIXES
from mrctl.task.plan import Layout, Plan, Source
from mrctl.task.records import parse_rule
from mrctl.units import GB, plural, show_size
from mrctl_cluster.errors import UsageError

_HEAVY_FOR_ONE_REDUCER = 4 * GB
_HEAVY_FOR_ONE_MAPPER = 1 * GB  # compressed


@dataclass(frozen=True)
class Prepared:
    spec: JobSpec
    steps: tuple[PlannedStep, ...]
    inputs: Inputs
    sources: list[Source]
    shipped: list[str]
    place: Place | None  # of the output
    output: Output | None
    notes: list[str]

    @property
    def output_in_hdfs(self) -> bool:
        return bool(self.place and self.place.in_hdfs)


def prepare(spec: JobSpec, engine: Engine, scratch: Scratch, stand_ins: Sequence[Source] = ()) -> Prepared:
    """`stand_ins` are read in place of the files that the spec names."""
    spec = apply_settings(spec)
    shipment = Shipment(spec.cwd)
    # Before piped input is read, so that a mistake shows at once.
    steps = [_drafted(step, shipment) for step in _steps_of(spec, engine, scratch)]

    place = None if spec.output in (None, "-") else parse_place(spec.output or "", spec.cwd, engine.hdfs_home)
    hdfs = engine.store if engine.cluster else None
    readers = {step.spec.inputs: step.spec for step in steps if not step.reads}
    inputs = {
        names: Inputs(own, hdfs, engine.hdfs_home, scratch.path, scratch.holds)
        for names, own in readers.items()
    }
    if place:
        refuse_overlap(place, [each for named in inputs.values() for each in named.places()])
    output = place and claim_place(place, engine.store, spec.overwrite)
    layout = shipment.pack(scratch.bundle_dir)
    found = {
        names: list(stand_ins) if stand_ins and names == spec.inputs else named.sources()
        for names, named in inputs.items()
    }
    if place and output:
        refuse_found_overlap(place, output, inputs.values(), found.values())
    first = inputs[steps[0].spec.inputs]
    sampled = [
        [] if step.reads else _sampled(as_read(found[step.spec.inputs], step.spec), step.spec, first, scratch)
        for step in steps
    ]
    steps = [
        with_input(step.changed(layout=layout), own, first.store_of) for step, own in zip(steps, sampled)
    ]
    if output and output.tag and not steps[-1].plan.compress:
        steps[-1] = steps[-1].changed(compress=OUTPUT_SUFFIXES["gzip"])
    notes = [*shipment.notes, *first.notes, *_notes(steps[0].spec, sampled[0], first.skipped)]
    return Prepared(spec, tuple(steps), first, sources_of(steps), shipment.names(), place, output, notes)


def _sampled(sources: list[Source], spec: JobSpec, inputs: Inputs, scratch: Scratch) -> list[Source]:
    if not spec.sample:
        return sources
    from mrctl.job.sample import take_sample

    return take_sample(sources, spec.sample, inputs.store_of, scratch.path, no_split=spec.no_split)


def _steps_of(spec: JobSpec, engine: Engine, scratch: Scratch) -> list[Step]:
    if spec.program is None:
        return [Step(spec)]
    from mrctl.job.program import steps_of

    return [step._replace(spec=apply_settings(step.spec)) for step in steps_of(spec, engine, scratch.path)]


def _drafted(step: Step, shipment: Shipment) -> PlannedStep:
    """Its plan still lacks what depends on the input and on the other steps' files."""
    spec = step.spec
    order = order_of(spec, sort_args(spec), 0)
    parse_rule(spec.records or "")
    shipment.add_named(spec.files, spec.archives)
    mapper = step.command("mapper", shipment)
    assert mapper
    plan = Plan(
        mapper=mapper,
        combiner=step.command("combiner", shipment),
        reducer=step.command("reducer", shipment),
        pieces=(),
        order=order,
        layout=Layout(".", (), (), {}, ()),
        env={**_time_zone(), **as_variables(spec.settings), **spec.env},
        skip_header=spec.skip_header,
        compress=OUTPUT_SUFFIXES.get(spec.compress or "", ""),
        timeout_s=spec.timeout_s,
        memory_limit=spec.memory,
        spread=bool(spec.split_size or spec.lines_per_map or spec.maps),
    )
    return PlannedStep(spec, step.reads, plan)


def claim_place(place: Place, engine_store: Store, overwrite: bool) -> Output:
    if is_tag(place.path):
        from mrctl.job.tag_output import claim_tag

        return claim_tag(open_tags(engine_store), place.path, overwrite)
    if place.in_hdfs:
        return claim(engine_store, place.path, overwrite)
    path = os.path.realpath(place.path)  # through a link, it is the folder that gets replaced
    parent = os.path.dirname(path)
    while not os.path.exists(parent):
        parent = os.path.dirname(parent)
    if not (os.path.isdir(parent) and os.access(parent, os.W_OK | os.X_OK)):
        why = "you may not write there" if os.path.isdir(parent) else "it is a file"
        raise UsageError(f"cannot make {place} in {parent}: {why}", next_step="choose another --output")
    return claim(LocalStore(), path, overwrite)


def refuse_overlap(output: Place, inputs: list[Place]) -> None:
    def real(place: Place) -> str:
        return place.path if place.in_hdfs else os.path.realpath(place.path)

    folder = real(output)
    for place in inputs:
        if place.in_hdfs == output.in_hdfs and is_within(real(place), folder):
            raise UsageError(
                f"the output {output} {'is' if real(place) == folder else 'contains'} the input {place}",
                next_step="choose an --output apart from the input",
            )


def refuse_found_overlap(
    place: Place, output: Output, readers: Iterable[Inputs], found: Iterable[list[Source]]
) -> None:
    """Globs, links and tags may lead to the output without naming it."""
    refuse_tag_overlap(output, {name for reader in readers for name in reader.tags_read})
    if output.replaces:
        refuse_overlap(place, [Place(s.in_hdfs, s.path) for sources in found for s in sources])


def refuse_tag_overlap(output: Output, tags_read: Container[str]) -> None:
    if output.tag in tags_read:
        raise UsageError(
            f"the output {SCHEME}{output.tag} is also an input",
            next_step="choose an --output apart from the input; `mrctl data cp` gives the input another name",
        )


def _time_zone() -> dict[str, str]:
    """The user's own, so that a script tells the same time on any node."""
    name = os.path.realpath("/etc/localtime").partition("zoneinfo")[2].partition("/")[2]
    zone = os.environ.get("TZ") or name
    return {"TZ": zone} if zone else {}


def input_notes(sources: list[Source], skipped: list[str]) -> list[str]:
    notes = []
    if skipped:
        more = f" and {plural(len(skipped) - 3, 'other')}" if len(skipped) > 3 else ""
        notes.append(
            f"skipping {', '.join(skipped[:3])}{more}: names that start with _ or . are read only when "
            "--input names them"
        )
    if not sources:
        notes.append("the input holds no files")
    return notes


def _notes(spec: JobSpec, sources: list[Source], skipped: list[str]) -> list[str]:
    notes = input_notes(sources, skipped)
    size = unpacked_bytes(sources)
    if spec.reducer and spec.reducers is None and not spec.combiner and size > _HEAVY_FOR_ONE_REDUCER:
        notes.append(
            f"about {show_size(size)} of input will feed a single reducer; "
            "if it treats each key by itself, --reducers auto is much faster"
        )
    packed = max((source for source in sources if source.codec), key=lambda source: source.size, default=None)
    if packed and packed.size > _HEAVY_FOR_ONE_MAPPER and not (spec.split_size or spec.lines_per_map):
        notes.append(
            f"{packed.shown} ({show_size(packed.size)}) is compressed, so a single mapper reads all of it; "
            "if the mapper is the slow part, --split-size 256MB shares it out"
            + (", and `mrctl data chunk` stores it in pieces" if is_tag(packed.uri) else "")
        )
    if spec.sample:
        notes.append(f"the result is that of a sample of up to {show_size(spec.sample)}")
    return notes
