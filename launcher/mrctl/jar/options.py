"""`run`'s options for a jar: as Hadoop's properties where there is one, and else refused."""

from __future__ import annotations

import re

from mrctl.hadoop.submit import as_setting
from mrctl.job.order import auto_reducers
from mrctl.job.spec import DEFAULT_TIMEOUT_S, JobSpec
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

_CODECS = {"gzip": "GzipCodec", "bzip2": "BZip2Codec"}
_BESIDE_HEAP_MB = 512
_NEVER_SPLIT = 1 << 62
_OURS = re.compile(r"mapreduce\.framework\.name|mapred\.job\.tracker|fs\.default(FS|\.name)")


def check_options(spec: JobSpec) -> None:
    refused = {
        "--sort": (spec.sort, "set a comparator in its driver"),
        "--key-fields": (spec.key_fields != 1, "set a partitioner in its driver"),
        "--separator": (spec.separator != "\t", "use -D mapreduce.output.textoutputformat.separator=TEXT"),
        "--skip-header": (spec.skip_header, "have its mapper skip the line at offset 0"),
        "--lines-per-map": (spec.lines_per_map, "use NLineInputFormat in its driver"),
        "--records": (spec.records, "use an InputFormat, or -D textinputformat.record.delimiter=TEXT"),
        "--env": (spec.env, "use -D NAME=VALUE, or -D mapreduce.map.env.NAME=VALUE; Hadoop records both"),
    }
    for option, (given, instead) in refused.items():
        if given:
            raise UsageError(f"{option} cannot apply to a jar", next_step=f"leave it out, and {instead}")
    for key in filter(_OURS.fullmatch, spec.settings):
        raise UsageError(f"-D {key} would take the job off the cluster", next_step="use --cluster NAME")


def settings_of(spec: JobSpec, input_bytes: int) -> dict[str, str]:
    settings: dict[str, object] = {}
    if spec.reducers is not None:
        is_auto = isinstance(spec.reducers, str)
        settings["mapreduce.job.reduces"] = auto_reducers(input_bytes) if is_auto else spec.reducers
    if spec.queue:
        settings["mapreduce.job.queuename"] = as_setting(spec.queue)
    if spec.timeout_s != DEFAULT_TIMEOUT_S:
        settings["mapreduce.task.timeout"] = round(spec.timeout_s * 1000)
    if spec.memory:
        heap_mb = spec.memory // MB
        for kind in ("map", "reduce"):  # Hadoop gives the heap four fifths of a container
            settings[f"mapreduce.{kind}.memory.mb"] = max(heap_mb + _BESIDE_HEAP_MB, heap_mb * 5 // 4)
    if spec.compress:
        prefix = "mapreduce.output.fileoutputformat.compress"
        settings[prefix] = "true"
        settings[f"{prefix}.codec"] = f"org.apache.hadoop.io.compress.{_CODECS[spec.compress]}"
    if size := _NEVER_SPLIT if spec.no_split else spec.split_size:
        for bound in ("min", "max"):
            settings[f"mapreduce.input.fileinputformat.split.{bound}size"] = size
    return {**{key: str(value) for key, value in settings.items()}, **spec.settings}
