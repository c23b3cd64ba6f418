"""Settings that make a job of Hadoop's own faster and leave its bytes alone. The user's own always win."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from mrctl.hadoop.capacity import require_room
from mrctl.hadoop.submit import QUICK_JVM, SHORT_WAITS
from mrctl.hadoop.yarn import Json
from mrctl.storage.store import Store
from mrctl.storage.walk import glob, is_hidden, walk
from mrctl.streaming.spec import StreamingSpec
from mrctl.task.compression import codec_of
from mrctl.units import KB, MB

UBER = "mapreduce.job.ubertask.enable"
MASTER_MB = "yarn.app.mapreduce.am.resource.mb"
SMALL_BYTES = 8 * MB
_SMALL_FILES = 1000
_UBER_TASKS = 9  # of each kind; Hadoop's own limit for maps
_UNPACKS_TO = 8  # times its size, for compressed input
_BUFFER_PER_BYTE = 32  # room for what a mapper makes of its input
_TASK_MB, _MASTER_MB = 1024, 1536  # Hadoop's defaults
# The list of inputs becomes one variable, and Linux starts no script with a larger one.
_VARIABLE_BYTES = 128 * KB
_URI_BYTES = 64  # for the scheme and host that Hadoop puts before each path
# What tells a task in the master's JVM from one in a container of its own, or one attempt from the next.
TASK_IDENTITY = re.compile(
    rb"mapred(uce)?[._](task[._](attempt[._])?id|tip[._]id|task[._]uberized)|CONTAINER_ID"
)
# Settings that only a task with its own container obeys, and those that ask for tasks side by side.
_OWN_CONTAINER = re.compile(
    r"mapred(uce)?\..*(\.env\b|java\.opts|memory\.mb|vcores|ulimit|\.resource\.|attempts|speculative|failures|skip|"
    r"profile|debug|node-label|log\.level|classloader|classpath|task\.timeout|linespermap|\.tmp\b).*"
    r"|yarn\.app\.mapreduce\.am\..*"
)
_PLAIN_FORMAT = re.compile(
    r"(org\.apache\.hadoop\.[\w.]+\.)?(Text|KeyValueText|SequenceFile\w*|Auto|Combine\w+|Stream)InputFormat"
)
_OLD_NAMES = {
    "mapred.map.tasks": "mapreduce.job.maps",
    "mapred.reduce.tasks": "mapreduce.job.reduces",
    "mapred.job.name": "mapreduce.job.name",
    "mapred.job.reduce.input.buffer.percent": "mapreduce.reduce.input.buffer.percent",
    "io.sort.mb": "mapreduce.task.io.sort.mb",
    "mapred.map.child.java.opts": "mapreduce.map.java.opts",
    "mapred.reduce.child.java.opts": "mapreduce.reduce.java.opts",
    "mapred.job.map.memory.mb": "mapreduce.map.memory.mb",
    "mapred.job.reduce.memory.mb": "mapreduce.reduce.memory.mb",
    "keep.task.files.pattern": "mapreduce.task.files.preserve.filepattern",
    "mapred.cache.files": "mapreduce.job.cache.files",
    "mapred.cache.archives": "mapreduce.job.cache.archives",
}
_MASTER_JVM = "yarn.app.mapreduce.am.command-opts"


class Settings(NamedTuple):
    """Both under the properties' current names."""

    site: dict[str, str]
    user: dict[str, str]

    def get(self, name: str, default: str = "") -> str:
        return self.user.get(name, self.site.get(name, default))

    def number(self, name: str, default: int) -> int:
        value = self.get(name).strip()
        return int(value) if value.isdecimal() else default

    @property
    def task_mb(self) -> int:
        return max(self.number(f"mapreduce.{kind}.memory.mb", _TASK_MB) for kind in ("map", "reduce"))


def current_names(settings: Mapping[str, str]) -> dict[str, str]:
    return {_OLD_NAMES.get(name, name): value for name, value in settings.items()}


def small_input_bytes(hdfs: Store, spec: StreamingSpec) -> int | None:
    """None if the input is large, or if its size says nothing about the work."""
    if not _PLAIN_FORMAT.fullmatch(spec.options.get("inputformat", "TextInputFormat")):
        return None
    matches = [glob(hdfs, pattern) if pattern.startswith("/") else [] for pattern in spec.inputs]
    if not all(matches):
        return None
    files = (file for entries in matches for entry in entries for file in walk(hdfs, entry, is_hidden))
    return small_bytes_of((file.name, file.size) for file in files)


def small_bytes_of(files: Iterable[tuple[str, int]]) -> int | None:
    """From the names and sizes of the input's files. None if it is large."""
    total = 0
    for number, (name, size) in enumerate(files):
        total += size * (_UNPACKS_TO if codec_of(name) else 1)
        if total > SMALL_BYTES or number >= _SMALL_FILES:
            return None
    return total


def tune(
    spec: StreamingSpec,
    settings: Settings,
    small_bytes: int | None,
    reads_identity: bool,
    with_archive: Callable[[str], str],
) -> dict[str, str]:
    small = small_bytes is not None
    may_share = not (
        reads_identity
        or "libjars" in spec.shipped  # their static state would pass from task to task
        or any(name.endswith("debug") for name in spec.options)
    )
    tuned = tune_jvms(settings, with_archive, small=small, may_share=may_share)
    if sum(len(path) + _URI_BYTES for path in spec.inputs) > _VARIABLE_BYTES:
        tuned["stream.jobconf.truncate.limit"] = str(_VARIABLE_BYTES // 4)
    # The number of spills decides how often a combiner runs.
    combines = spec.combiner or (spec.reducer or "").lower() == "aggregate" or _sets(settings, "combine|sort")
    if small_bytes is not None and not combines:
        buffer_mb = max(small_bytes * _BUFFER_PER_BYTE // MB, 16)
        stock_mb = settings.number("mapreduce.task.io.sort.mb", 100)
        tuned["mapreduce.task.io.sort.mb"] = str(min(buffer_mb, stock_mb))
    return tuned


def tune_jvms(
    settings: Settings, with_archive: Callable[[str], str], *, small: bool, may_share: bool
) -> dict[str, str]:
    """`may_share` says that nothing in the job's code could tell if its tasks shared a JVM."""
    tuned = dict(SHORT_WAITS)
    jvms = {_MASTER_JVM: settings.site.get(_MASTER_JVM, "-Xmx1024m")}
    if "mapred.child.java.opts" not in settings.user:
        for name in ("mapreduce.map.java.opts", "mapreduce.reduce.java.opts"):
            jvms[name] = settings.site.get(name, settings.site.get("mapred.child.java.opts", ""))
    if small:
        tuned["mapreduce.reduce.input.buffer.percent"] = "0.25"  # the reducer's input skips the disk
        if may_share and _allow_sharing(settings):
            jvms[_MASTER_JVM] += f" -Xmx{settings.task_mb * 4 // 5}m"
            tuned.update({
                UBER: "true",
                "mapreduce.job.ubertask.maxreduces": str(_UBER_TASKS),
                MASTER_MB: str(settings.task_mb),
            })  # fmt: skip
        if not any("GC" in value for name, value in settings.site.items() if "opts" in name):
            quick = "" if _sets(settings, r"admin.*opts") else QUICK_JVM  # a JVM refuses two collectors
            jvms = {name: f"{options} {quick}" for name, options in jvms.items()}
    # The archive puts Hadoop's jars first on the class path.
    own_order = _sets(settings, r"classloader|classpath\.first|framework\.path")
    tuned.update({name: (options if own_order else with_archive(options)) for name, options in jvms.items()})
    return {name: value.strip() for name, value in tuned.items() if value.strip()}


def check_room(nodes: list[Json], settings: Settings) -> None:
    """YARN would let a job wait for ever whose master leaves no room for a task."""
    kinds = ("map", "reduce") if settings.number("mapreduce.job.reduces", 1) else ("map",)
    task_mb = max(settings.number(f"mapreduce.{kind}.memory.mb", _TASK_MB) for kind in kinds)
    master_mb = 0 if settings.get(UBER) == "true" else settings.number(MASTER_MB, _MASTER_MB)
    require_room(nodes, task_mb, master_mb, "lower --memory")


def _allow_sharing(settings: Settings) -> bool:
    """Hadoop's uber mode: the master runs the tasks itself, one after another."""
    master_env = settings.site.get("yarn.app.mapreduce.am.env", "")
    task_envs = (
        value for name, value in settings.site.items() if re.search(r"(map|reduce|child)\.env", name)
    )
    return not (
        any(map(_OWN_CONTAINER.fullmatch, settings.user))
        or any(value != master_env for value in task_envs)
        or settings.number("mapreduce.job.maps", 2) > 2
        or settings.get(UBER, "true").lower() != "true"
    )


def _sets(settings: Settings, pattern: str) -> bool:
    return any(re.search(pattern, name) for name in settings.user)
