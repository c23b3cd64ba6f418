"""`python -m benchmarks.index_chart`: the inverted index in three languages, as a chart."""

import json
import shutil
import sys
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import typer
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.bench import HDFS_DIR, MRCTL, Bench, open_bench
from tests.jar.build import compile_jar

CHECKOUT = Path(__file__).parents[1]
JOBS = {
    "awk": ("awk\nmrctl run", "mapper.awk,reducer.awk"),
    "python": ("Python\nmrctl run", "mapper.py,reducer.py"),
    "java": ("Java\nmrctl run --jar", "index.jar:InvertedIndex"),
}
_BLUE, _GREY = "#2f6db5", "#9aa3ad"


class Bar(NamedTuple):
    label: str
    seconds: list[float]
    colour: str = _BLUE

    @property
    def spread(self) -> str:
        return f"{median(self.seconds):.1f} s ({min(self.seconds):.1f}-{max(self.seconds):.1f})"


def compared(bench: Bench, rounds: int) -> list[Bar]:
    jobs = " ".join(f"--job {name}={job}" for name, (_, job) in JOBS.items())
    place = f"hdfs:{bench.in_hdfs('works')}"
    timed = bench.time(f"{MRCTL} compare {jobs} --input {place} --sample 1GB --rounds {rounds} --json")
    bars = []
    for job in json.loads(timed.stdout.read_bytes())["jobs"]:
        print(f"{job['name']}: {job['cpu']['median']:.1f} s of CPU in its tasks", file=sys.stderr)
        bars.append(Bar(JOBS[job["name"]][0], job["wall"]["runs"]))
    return bars


def stock(bench: Bench, rounds: int) -> Bar:
    """Its result must be that of awk on this machine."""
    jar, output = bench.on_master("index.jar"), f"{HDFS_DIR}/output"
    local = bench.time(f"{MRCTL} run --local --mapper mapper.awk --reducer reducer.awk --input works")
    expected = local.stdout.read_bytes()
    seconds = []
    for _ in range(rounds):
        bench.remove(output)
        bench.settle()
        seconds.append(
            bench.time_on_master(f"hadoop jar {jar} InvertedIndex {bench.in_hdfs('works')} {output}").seconds
        )
        if bench.read_parts(output) != expected:
            sys.exit("the results of Java and awk differ")
    return Bar("Java\nhadoop jar", seconds, _GREY)


def draw(bars: list[Bar], title: str, path: Path) -> None:
    figure = Figure(figsize=(7.5, 3), layout="constrained")
    axes = figure.subplots()
    middles = [median(bar.seconds) for bar in bars]
    axes.barh([bar.label for bar in bars], middles, 0.6, color=[bar.colour for bar in bars])
    for row, bar in enumerate(bars):
        axes.plot([min(bar.seconds), max(bar.seconds)], [row, row], "|-", color="black", linewidth=1)
        axes.annotate(
            f"{middles[row]:.1f} s", (max(bar.seconds), row), (6, 0), textcoords="offset points", va="center"
        )
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_title(title, loc="left")
    axes.set_xlabel(f"Seconds: the median and range of {len(bars[0].seconds)} runs. Shorter is better.")
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(left=False)
    path.parent.mkdir(exist_ok=True)
    with rc_context({"svg.hashsalt": "mrctl"}):  # the same figures make the same file
        figure.savefig(path, metadata={"Date": None})


def main(
    rounds: Annotated[int, typer.Option(min=1, help="How often each version runs.")] = 3,
    chart: Path = CHECKOUT / "docs/images/index-comparison.svg",
) -> None:
    """Time each version on the lab's cluster, print a table and draw the chart."""
    with open_bench(1) as bench:
        shutil.copytree(
            CHECKOUT / "examples/index", bench.folder, dirs_exist_ok=True, ignore=lambda *_: ["works"]
        )
        size = sum(path.stat().st_size for path in (bench.folder / bench.local("works")).iterdir())
        bench.in_hdfs("works")  # which builds the cluster, if there is none
        (bench.folder / "index.jar").write_bytes(
            compile_jar(bench.lab.master, [bench.folder / "InvertedIndex.java"])
        )
        bars = [*compared(bench, rounds), stock(bench, rounds)]
    print("| Version | Command | Seconds |\n| --- | --- | --- |")
    for bar in bars:
        print("| {} | `{}` | {} |".format(*bar.label.split("\n"), bar.spread))
    draw(
        bars, f"An inverted index of {size / 1e6:.0f} MB of text, on {len(bench.lab.workers)} workers", chart
    )


if __name__ == "__main__":
    typer.run(main)
