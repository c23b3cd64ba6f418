"""`-D key=value`. A setting reaches Hadoop, and scripts as a variable, unless it would change the result."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from mrctl.job.spec import JobSpec
from mrctl.units import parse_seconds, parse_size
from mrctl_cluster.errors import UsageError

_STREAMING = "run the job with `mrctl streaming`, which gives stock Hadoop's bytes"
# Hadoop's names, old and new, and what to use instead. The first match counts.
_REFUSED = (
    (r"mapreduce\.job\.reduces|mapred\.reduce\.tasks", "use --reducers N"),
    (r".*key\.?comparator.*|.*\.(key|group|groupfn)\.(comparator\.)?class", "use --sort '-k1,1 -k2,2nr'"),
    (r".*key\.fields(\.for\.partition)?|.*partitioner.*", "use --key-fields N, and --sort for the order"),
    (r"(stream|map|mapred|mapreduce|key)\..*separator", "use --separator"),
    (r".*linespermap", "use --lines-per-map N"),
    (
        r"mapreduce\.job\.maps|mapred\.map\.tasks|mapreduce\..*split\.m(in|ax)size.*|mapred\.m(in|ax)\.split\..*",
        "use --split-size SIZE or --no-split",
    ),
    (
        r"mapreduce\.output\.fileoutputformat\.compress.*|mapred\.output\.compress.*",
        "use --compress gzip|bzip2",
    ),
    (r".*input\.dir\.(non)?recursive.*", "leave it out: sub-folders are always read"),
    (r"mapred(uce)?\.(.*\.)?(child|map|reduce)\.env(\..*)?|stream\.addenvironment", "use --env NAME=VALUE"),
    (r"tmpfiles|mapreduce\.job\.cache\.files|mapred\.cache\.files", "use --file"),
    (r"tmparchives|mapreduce\.job\.cache\.archives|mapred\.cache\.archives", "use --archive"),
    (r".*\.inputdir|mapred\.input\.dir", "use --input"),
    (r".*\.outputdir|mapred\.output\.dir", "use --output"),
    (r"stream\.non\.zero\.exit.*", "end the command with `|| true` if its failure does not matter"),
    (
        r"mapreduce\.framework\.name|mapred\.job\.tracker|fs\.default(FS|\.name)",
        "use --local or --cluster NAME",
    ),
    (
        r"stream\..*|textinputformat\..*|mapreduce\.(input|output)\..*|mapred\.linerecordreader\..*"
        r"|mapred(uce)?\..*(\.class|new-api|skip\..*|failures\.(max)?percent|failures\.percent)",
        _STREAMING,
    ),
)
_MEMORY = re.compile(r"mapreduce\.(map|reduce)\.memory\.mb|mapred\.job\.(map|reduce)\.memory\.mb")


def parse_pairs(pairs: Iterable[str], option: str) -> dict[str, str]:
    parsed = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key.strip() and equals):
            named = f"an argument of {option}" if option.endswith("env") else f"{option} {pair!r}"  # a secret
            raise UsageError(f"{named} has no name and value", next_step=f"write {option} NAME=VALUE")
        parsed[key.strip()] = value
    return parsed


def apply_settings(spec: JobSpec) -> JobSpec:
    """Refuse the settings that would change the result, and turn those that have an option into it."""
    kept = {}
    for key, value in spec.settings.items():
        instead = next((advice for pattern, advice in _REFUSED if re.fullmatch(pattern, key)), None)
        if instead:
            raise UsageError(f"-D {key} would change the job's result", next_step=instead)
        if key in ("mapreduce.job.name", "mapred.job.name"):
            spec = replace(spec, name=value)
        elif key in ("mapreduce.job.queuename", "mapred.job.queue.name"):
            spec = replace(spec, queue=value)
        elif key in ("mapreduce.task.timeout", "mapred.task.timeout"):
            spec = replace(spec, timeout_s=parse_seconds(value, f"-D {key}") / 1000 or 1e9)  # 0 is never
        elif _MEMORY.fullmatch(key):
            spec = replace(spec, memory=max(spec.memory or 0, parse_size(f"{value}MB", f"-D {key}")))
        else:
            kept[key] = value
    return replace(spec, settings=kept)


def as_variables(settings: dict[str, str]) -> dict[str, str]:
    """Under the names that Hadoop Streaming gives them."""
    return {re.sub(r"[^A-Za-z0-9]", "_", key): value for key, value in settings.items()}
