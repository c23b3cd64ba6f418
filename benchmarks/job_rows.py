"""Jobs: against stock `hadoop jar` on the cluster, and against the shell pipeline on this machine."""

import os
import shlex
from functools import partial
from typing import NamedTuple

from benchmarks.bench import HDFS_DIR, MRCTL, STOCK, Bench, Timed
from benchmarks.row import Row, Sample

OUTPUT = f"{HDFS_DIR}/output"
_RUN_BY = {"awk": "awk -f", "py": "python3", "pl": "perl", "php": "php", "rb": "ruby"}


class Job(NamedTuple):
    data: str
    scripts: tuple[str, ...] = ()  # the mapper and the reducer; none is `cat` for both
    reducers: int = 1

    @property
    def commands(self) -> list[str]:
        return [f"{_RUN_BY[name.partition('.')[2]]} {name}" for name in self.scripts] or ["cat", "cat"]

    def options(self, dashes: str) -> str:
        mapper, reducer = map(shlex.quote, self.commands)
        return f"{dashes}mapper {mapper} {dashes}reducer {reducer}"

    def streaming_args(self, place: str) -> str:
        files = f"-files {','.join(self.scripts)}" if self.scripts else ""
        return f"{files} {self.options('-')} -numReduceTasks {self.reducers} -input {place} -output {OUTPUT}"


def _pair(kind: str, language: str) -> tuple[str, str]:
    return f"{kind}_map.{language}", f"{kind}_reduce.{language}"


def _comparable(result: bytes) -> bytes:
    """Stock Hadoop adds a TAB to a line without one, and hands a key's values over in any order."""
    lines = (line.partition(b"\t") for line in result.split(b"\n")[:-1])
    return b"\n".join(sorted(b" ".join([key, *sorted(values.split())]) for key, _, values in lines))


def _hadoop_jar(bench: Bench, job: Job, place: str) -> str:
    return f"hadoop jar {bench.session.cluster.streaming_jar} {STOCK} {job.streaming_args(place)}"


def _ready(bench: Bench) -> None:
    bench.remove(OUTPUT)
    bench.settle()


def _in_hdfs(how: str, job: Job, bench: Bench, *, fails: bool = False) -> Sample:
    place = bench.in_hdfs(job.data)
    _ready(bench)
    if how == "stock":
        timed = bench.time_on_master(_hadoop_jar(bench, job, place), fails=fails)
    elif how == "streaming":
        timed = bench.time(f"{MRCTL} streaming {job.streaming_args(place)}")
    else:
        places = f"--input hdfs:{place} --output hdfs:{OUTPUT}"
        timed = bench.time(f"{MRCTL} run {job.options('--')} --reducers {job.reducers} {places}", fails=fails)
    if fails:
        told = "subprocess failed with code 3" if how == "stock" else "this mapper always fails"
        return Sample(timed.seconds, b"told" * (told in timed.stderr), timed.peak_mb)
    return Sample(timed.seconds, _comparable(bench.read_parts(OUTPUT)), timed.peak_mb)


def _printed(timed: Timed) -> Sample:
    return Sample(timed.seconds, timed.stdout.read_bytes(), timed.peak_mb)


def _stock_from_file(job: Job, bench: Bench) -> Sample:
    name, place = bench.on_master(job.data), f"{HDFS_DIR}/uploaded"
    bench.in_hdfs(job.data)  # so that the folder exists
    bench.remove(place)
    _ready(bench)
    steps = (
        f"hdfs dfs {STOCK} -put {name} {place}",
        _hadoop_jar(bench, job, place) + " >&2",
        f"hdfs dfs -cat {OUTPUT}/part-*",
    )
    return _printed(bench.time_on_master(" && ".join(steps)))


def _run_from_file(job: Job, bench: Bench) -> Sample:
    bench.remove(".mrctl/inputs")  # or there would be nothing to upload
    bench.settle()
    return _printed(bench.time(f"{MRCTL} run {job.options('--')} --input {bench.local(job.data)}"))


def _pipeline(job: Job, bench: Bench) -> Sample:
    mapper, reducer = job.commands
    return _printed(bench.time(f"{mapper} < {bench.local(job.data)} | LC_ALL=C sort | {reducer}"))


def run_locally(job: Job, bench: Bench) -> Sample:
    return _printed(bench.time(f"{MRCTL} run --local {job.options('--')} --input {bench.local(job.data)}"))


def _own_time(job: Job, bench: Bench) -> float:
    """The least that the scripts need: the mapper on all cores, then the one reducer."""
    mapper, reducer = job.commands
    mapping = bench.time(f"{mapper} < {bench.local(job.data.removesuffix('-gz'))} > mapped").seconds
    bench.time("LC_ALL=C sort -o mapped mapped")
    return mapping / len(os.sched_getaffinity(0)) + bench.time(f"{reducer} < mapped > /dev/null").seconds


def _cluster_row(name: str, job: Job, target: float, how: str = "run", *, fails: bool = False) -> Row:
    return Row(
        name, partial(_in_hdfs, "stock", job, fails=fails), partial(_in_hdfs, how, job, fails=fails), target
    )


def _overhead_row(name: str, job: Job) -> Row:
    return _cluster_row(name, job, 3)._replace(own_time=partial(_own_time, job))


SMALL = Job("small", _pair("count", "awk"))
_COUNT, _INDEX, _SORT = SMALL._replace(data="text"), Job("numbered", _pair("index", "awk")), Job("text")
ROWS = [
    Row("small-file", partial(_stock_from_file, SMALL), partial(_run_from_file, SMALL), 5),
    _cluster_row("small-run", SMALL, 5),
    _cluster_row("small-streaming", SMALL, 5, "streaming"),
    _cluster_row("failing", Job("small", ("fail_map.awk", "count_reduce.awk")), 5, fails=True),
    _cluster_row("count", _COUNT, 3),
    *(
        _cluster_row(f"{name}-{reducers}", job._replace(reducers=reducers), 2)
        for name, job in (("index", _INDEX), ("sort", _SORT))
        for reducers in (1, 4)
    ),
    *(
        _overhead_row(f"{kind}-{language}", job._replace(scripts=_pair(kind, language)))
        for kind, job in (("count", _COUNT), ("index", _INDEX))
        for language in ("py", "pl", "php", "rb")
    ),
    _overhead_row("count-gzip", _COUNT._replace(data="text-gz")),
    _overhead_row("index-gzip", _INDEX._replace(data="numbered-gz")),
    _cluster_row("100-files", Job("100-files", ("name_map.awk", "count_reduce.awk")), 30),
    *(
        Row(f"local-{name}", partial(_pipeline, job), partial(run_locally, job), target)
        for name, job, target in (("count", _COUNT, 1.5), ("index", _INDEX, 1), ("sort", _SORT, 1))
    ),
]
