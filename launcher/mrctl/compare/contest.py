"""Runs the implementations in turn, round after round, so that a busy moment hits them all alike."""

from __future__ import annotations

import filecmp
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from statistics import median
from typing import Any

from mrctl.check.findings import differing
from mrctl.check.likeness import IDENTICAL, likeness
from mrctl.compare.figures import estimate, spread_of, within_noise
from mrctl.compare.portions import Portion, WholeInput, measure_input, take_portion
from mrctl.compare.timing import Timing, time_run
from mrctl.job.engine import Engine
from mrctl.job.events import error_fields, error_words
from mrctl.job.inputs import Inputs, as_read
from mrctl.job.order import auto_reducers
from mrctl.job.scratch import Scratch
from mrctl.job.spec import JobSpec
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UsageError

SAMPLE_BYTES = 20 * MB
_SMALL_SHARE = 8  # a second, smaller sample tells the fixed cost from that of a byte
_SMALL_ROUNDS = 2
Document = dict[str, Any]


@dataclass
class _Entrant:
    name: str
    spec: JobSpec
    result_path: str
    small: list[Timing] = field(default_factory=list)
    large: list[Timing] = field(default_factory=list)
    error: MrctlError | None = None

    @property
    def walls(self) -> list[float]:
        return [timing.wall for timing in self.large]


def compare(
    specs: dict[str, JobSpec], shared: JobSpec, rounds: int, engine: Engine, tell: Callable[[str], None]
) -> Document:
    """What `--json` prints. `shared` names the input and the size of the sample."""
    for name, spec in specs.items():
        if spec.jar and not engine.cluster:
            raise UsageError(
                f"--job {name} is a jar, which needs Hadoop, and the jobs would run on this machine",
                next_step="compare them on a cluster: --cluster NAME",
            )
    with Scratch() as scratch:
        hdfs = engine.store if engine.cluster else None
        inputs = Inputs(shared, hdfs, engine.hdfs_home, scratch.path, scratch.holds)
        sources = as_read(inputs.sources(), shared)
        size = shared.sample or SAMPLE_BYTES
        large = take_portion(sources, size, shared, inputs.store_of, f"{scratch.path}/large")
        if not large.size:
            raise UsageError("the input is empty", next_step="give --input some of the job's real data")
        whole = measure_input(sources, shared, inputs.store_of)
        whole = replace(whole, size=large.size) if large.is_whole else whole
        small = None
        if not large.is_whole:
            size = max(large.size // _SMALL_SHARE, 1)
            small = take_portion(sources, size, shared, inputs.store_of, f"{scratch.path}/small")
            small = small if 2 * small.size <= large.size else None  # as with a single, indivisible file
        rules = {source.records for source in sources}
        records = shared.records or (rules.pop() or None if len(rules) == 1 else None)  # a tag's own
        entrants = [
            _Entrant(name, spec if spec.jar else replace(spec, records=records), f"{scratch.path}/result-{n}")
            for n, (name, spec) in enumerate(specs.items())
        ]
        slots = _slots(engine)
        _run_rounds(entrants, small, large, rounds, engine, tell)
        sound = [entrant for entrant in entrants if not entrant.error]
        fastest = min(sound, key=lambda entrant: median(entrant.walls), default=None)
        jobs = []
        for entrant in entrants:
            error = entrant.error and error_words(error_fields(entrant.error))
            document: Document = {"name": entrant.name, "error": error}
            if fastest and not entrant.error:
                document |= _figures(entrant, fastest, sound)
                document["estimate"] = small and _estimate(entrant, small, large, whole, slots)
                document["output"] = _output(entrant, sound[0])
            jobs.append(document)
    return {
        "cluster": engine.cluster,
        "rounds": rounds,
        "input_bytes": whole.size,
        "sample_bytes": large.size,
        "fastest": fastest and fastest.name,
        "jobs": jobs,
    }


def _run_rounds(
    entrants: list[_Entrant],
    small: Portion | None,
    large: Portion,
    rounds: int,
    engine: Engine,
    tell: Callable[[str], None],
) -> None:
    """The small sample goes first: it warms the caches, and shows a broken job soon."""
    portions = [small] * _SMALL_ROUNDS if small else []
    for number, portion in enumerate([*portions, *[large] * rounds]):
        first = number % len(entrants)  # none is always the first to run
        for entrant in (each for each in entrants[first:] + entrants[:first] if not each.error):
            is_large = portion is large
            stage = f"round {len(entrant.large) + 1} of {rounds}" if is_large else "start-up cost"
            tell(f"{stage}: {entrant.name}")
            try:
                keep_at = entrant.result_path if is_large and not entrant.large else None
                timing = time_run(entrant.spec, portion, engine, keep_at)
                (entrant.large if is_large else entrant.small).append(timing)
            except MrctlError as error:
                entrant.error = error


def _slots(engine: Engine) -> int:
    """How many tasks can run at once."""
    if not engine.cluster:
        from mrctl.local.work import usable_cores

        return usable_cores()
    from mrctl.hadoop.capacity import slots_of
    from mrctl.hadoop.engine import HadoopEngine
    from mrctl.hadoop.yarn import Yarn

    assert isinstance(engine, HadoopEngine)
    return slots_of(Yarn(engine.access, engine.session.http).nodes())


def _figures(entrant: _Entrant, fastest: _Entrant, sound: list[_Entrant]) -> Document:
    cpu = sum(timing.cpu for timing in entrant.large)
    mapping = sum(timing.usage.get("map_cpu", 0) for timing in entrant.large)
    ties = [
        other.name for other in sound if other is not entrant and within_noise(entrant.walls, other.walls)
    ]
    return {
        "wall": asdict(spread_of(entrant.walls)),
        "cpu": asdict(spread_of([timing.cpu for timing in entrant.large])),
        "map_share": round(mapping / cpu, 3) if cpu else None,
        "reduce_share": round(1 - mapping / cpu, 3) if cpu else None,
        "peak_bytes": max(timing.peak for timing in entrant.large),
        "ratio": round(median(entrant.walls) / max(median(fastest.walls), 0.001), 2),
        "within_noise": fastest.name in ties,
        "within_noise_of": ties,
    }


def _estimate(entrant: _Entrant, small: Portion, large: Portion, whole: WholeInput, slots: int) -> Document:
    asked = entrant.spec.reducers
    reducers = auto_reducers(whole.size) if isinstance(asked, str) else asked or entrant.large[0].reducers
    return asdict(estimate((small.size, entrant.small), (large.size, entrant.large), whole, slots, reducers))


def _output(entrant: _Entrant, reference: _Entrant) -> Document:
    document: Document = {"against": reference.name, "verdict": IDENTICAL, "differences": []}
    if filecmp.cmp(entrant.result_path, reference.result_path, shallow=False):
        return document
    verdict, theirs, ours = likeness(_lines(reference.result_path), _lines(entrant.result_path))
    shown = differing((reference.name, entrant.name), theirs, ours) if theirs or ours else []
    return document | {"verdict": verdict, "differences": list(map(asdict, shown))}


def _lines(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return [line.removesuffix(b"\n") for line in file]
