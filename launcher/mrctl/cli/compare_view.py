"""A comparison as text for a terminal, drawn from the document that `--json` prints."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mrctl.check.likeness import DIFFERENT, IDENTICAL, ITEM_ORDER, LAST_DIGITS, LINE_ORDER
from mrctl.cli.output import is_watched, printable, say, show, show_lines, show_table
from mrctl.units import plural, show_seconds, show_size

_BAR_WIDTH = 16
_PLAIN_EVERY_S = 10
_BUT_FOR = {
    LINE_ORDER: "the order of the lines",
    LAST_DIGITS: "the last digits of fractions",
    ITEM_ORDER: "the order of the items within lines",
}
Document = dict[str, Any]


@contextmanager
def passing_note() -> Iterator[Callable[[str], None]]:
    """Says which run is on. It needs no thread, since each local run forks this process."""
    on_terminal = is_watched()
    told = time.monotonic()

    def tell(text: str) -> None:
        nonlocal told
        if on_terminal:
            print(f"\r\x1b[K{printable(text)}", end="", file=sys.stderr, flush=True)
        elif text and time.monotonic() - told > _PLAIN_EVERY_S:
            told = time.monotonic()
            say(text)

    try:
        yield tell
    finally:
        tell("")


def show_comparison(document: Document) -> None:
    jobs = sorted(
        (job for job in document["jobs"] if not job["error"]), key=lambda job: job["wall"]["median"]
    )
    if not jobs:
        return
    sample, whole = show_size(document["sample_bytes"]), show_size(document["input_bytes"])
    is_whole = document["sample_bytes"] == document["input_bytes"]
    show(f"{document['rounds']} runs of each, on {f'all {whole}' if is_whole else f'{sample} of {whole}'}\n")
    estimated = [job for job in jobs if job["estimate"]]
    rows = [["JOB", "", "WALL (RANGE)", "CPU (RANGE)", "MAP/REDUCE", "MEMORY", "RATIO", f"ALL {whole}"]]
    rows += (_row(job, jobs[-1]["wall"]["median"]) for job in jobs)
    rows += ([job["name"], "failed", *[""] * 6] for job in document["jobs"] if job["error"])
    show_table([row if estimated else row[:-1] for row in rows], right=range(2, 8))
    show()
    for number, job in enumerate(jobs):
        for other in (other for other in jobs[number + 1 :] if other["name"] in job["within_noise_of"]):
            show(f"{job['name']} and {other['name']}: the difference is within the noise")
    for job in estimated:
        fixed, rate = (show_seconds(job["estimate"][name]) for name in ("fixed_seconds", "seconds_per_gb"))
        show(f"{job['name']} needs about {fixed} to start, and {rate} for each GB")
    _show_outputs(jobs)


def _row(job: Document, slowest: float) -> list[str]:
    shares = "-" if job["map_share"] is None else f"{job['map_share']:.0%}/{job['reduce_share']:.0%}"
    block = "█" if "utf" in sys.stdout.encoding.lower() else "#"
    return [
        job["name"],
        block * max(round(_BAR_WIDTH * job["wall"]["median"] / max(slowest, 0.001)), 1),
        _spread(job["wall"]),
        _spread(job["cpu"]),
        shares,
        show_size(job["peak_bytes"]) if job["peak_bytes"] else "-",
        f"{'~' if job['within_noise'] else ''}{job['ratio']:.2f}x",
        show_seconds(job["estimate"]["seconds"]) if job["estimate"] else "",
    ]


def _spread(seconds: Document) -> str:
    median, low, high = (
        f"{seconds[name]:.{2 if seconds['max'] < 10 else 1}f}" for name in ("median", "min", "max")
    )
    return f"{median} s ({low}-{high})"


def _show_outputs(jobs: list[Document]) -> None:
    if len(jobs) > 1 and all(job["output"]["verdict"] == IDENTICAL for job in jobs):
        show("the outputs are identical")
        return
    for job in jobs:
        name, against, verdict = job["name"], job["output"]["against"], job["output"]["verdict"]
        if verdict == DIFFERENT:
            show(f"the output of {name} differs from that of {against}")
        elif name != against:
            but = f", but for {_BUT_FOR[verdict]}" if verdict in _BUT_FOR else ""
            show(f"the output of {name} is that of {against}{but}")
        for side in (side for side in job["output"]["differences"] if side["lines"]):
            count = plural(len(side["lines"]) + side["more"], "line")
            show(f"  {count} only from {side['label']}{', the first of them' if side['more'] else ''}:")
            show_lines(f"    | {line}" for line in side["lines"])
