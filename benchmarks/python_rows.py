"""The Python API's word count: against the pair of Python scripts, and against mrjob's local runner."""

import json
import shlex
import sys
from functools import partial
from pathlib import Path

from benchmarks.bench import MRCTL, Bench
from benchmarks.row import Row, Sample

_PROGRAM = shlex.quote(str(Path(__file__).parents[1] / "examples/python/wordcount.py"))
_SCRIPTS = "--mapper count_map.py --reducer count_reduce.py"


def _sorted_lines(text: bytes) -> bytes:
    return b"\n".join(sorted(text.split(b"\n")))


def _locally(job: str, data: str, bench: Bench) -> Sample:
    timed = bench.time(f"{MRCTL} run --local {job} --input {bench.local(data)}")
    return Sample(timed.seconds, _sorted_lines(timed.stdout.read_bytes()), timed.peak_mb)


def _on_cluster(job: str, data: str, bench: Bench) -> Sample:
    place, output = bench.in_hdfs(data), f"{bench.in_hdfs(data)}-counts"
    bench.remove(output)
    bench.settle()
    timed = bench.time(f"{MRCTL} run {job} --input hdfs:{place} --output hdfs:{output}")
    return Sample(timed.seconds, _sorted_lines(bench.read_parts(output)), timed.peak_mb)


def _mrjob(data: str, bench: Bench) -> Sample:
    """Its tasks use the library where it is installed, which is quicker than shipping it."""
    python = shlex.quote(sys.executable)
    options = f"-r local --no-conf --no-bootstrap-mrjob --python-bin {shlex.quote(python)}"
    timed = bench.time(f"{python} count_mrjob.py {options} {bench.local(data)}")
    pairs = (line.split(b"\t") for line in timed.stdout.read_bytes().splitlines())
    text = b"".join(b"%b\t%b\n" % (json.loads(word).encode(), count) for word, count in pairs)
    return Sample(timed.seconds, _sorted_lines(text))


ROWS = [
    row
    for size, data, repeats in (("1mb", "small", 3), ("100mb", "100mb", 1))
    for row in (
        *(
            Row(
                f"python-{name}-{size}",
                partial(run, _SCRIPTS, data),
                partial(run, _PROGRAM, data),
                1,
                repeats=repeats,
            )
            for name, run in (("local", _locally), ("cluster", _on_cluster))
        ),
        Row(f"python-mrjob-{size}", partial(_mrjob, data), partial(_locally, _PROGRAM, data), 5),
    )
]
