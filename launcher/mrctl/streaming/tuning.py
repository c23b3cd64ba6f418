"""Settings that make a streaming job faster and leave its bytes alone. The user's own always win."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from mrctl.hadoop.submit import QUICK_JVM, SHORT_WAITS
from mrctl.storage.store import Store
from mrctl.storage.walk import glob, is_hidden, walk
from mrctl.streaming.spec import StreamingSpec
from mrctl.task.compression import codec_of
from mrctl.units import KB, MB

UBER = "mapreduce.job.ubertask.enable"
SMALL_BYTES = 8 * MB
_SMALL_FILES = 1000
_UBER_TASKS = 9  # of each kind; Hadoop's own limit for maps
_UNPACKS_TO = 8  # times its size, for compressed input
_BUFFER_PER_BYTE = 32  # room for what a mapper makes of its input
_TASK_MB = 1024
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


def current_names(settings: Mapping[str, str]) -> dict[str, str]:
    return {_OLD_NAMES.get(name, name): value for name, value in settings.items()}


def small_input_bytes(hdfs: Store, spec: StreamingSpec) -> int | None:
    """None if the input is large, or if its size says nothing about the work."""
    if not _PLAIN_FORMAT.fullmatch(spec.options.get("inputformat", "TextInputFormat")):
        return None
    size = files = 0
    for pattern in spec.inputs:
        entries = glob(hdfs, pattern) if pattern.startswith("/") else []
        if not entries:
            return None
        for file in (file for entry in entries for file in walk(hdfs, entry, is_hidden)):
            size += file.size * (_UNPACKS_TO if codec_of(file.name) else 1)
            files += 1
            if size > SMALL_BYTES or files > _SMALL_FILES:
                return None
    return size


def tune(
    spec: StreamingSpec,
    settings: Settings,
    small_bytes: int | None,
    reads_identity: bool,
    with_archive: Callable[[str], str],
) -> dict[str, str]:
    tuned = dict(SHORT_WAITS)
    if sum(len(path) + _URI_BYTES for path in spec.inputs) > _VARIABLE_BYTES:
        tuned["stream.jobconf.truncate.limit"] = str(_VARIABLE_BYTES // 4)
    jvms = {_MASTER_JVM: settings.site.get(_MASTER_JVM, "-Xmx1024m")}
    if "mapred.child.java.opts" not in settings.user:
        for name in ("mapreduce.map.java.opts", "mapreduce.reduce.java.opts"):
            jvms[name] = settings.site.get(name, settings.site.get("mapred.child.java.opts", ""))
    if small_bytes is not None:
        tuned["mapreduce.reduce.input.buffer.percent"] = "0.25"  # the reducer's input skips the disk
        # The number of spills decides how often a combiner runs.
        if not (
            spec.combiner or (spec.reducer or "").lower() == "aggregate" or _sets(settings, "combine|sort")
        ):
            buffer_mb = max(small_bytes * _BUFFER_PER_BYTE // MB, 16)
            stock_mb = settings.number("mapreduce.task.io.sort.mb", 100)
            tuned["mapreduce.task.io.sort.mb"] = str(min(buffer_mb, stock_mb))
        if not reads_identity and _may_share_a_jvm(spec, settings):
            task_mb = max(
                settings.number(f"mapreduce.{kind}.memory.mb", _TASK_MB) for kind in ("map", "reduce")
            )
            jvms[_MASTER_JVM] += f" -Xmx{task_mb * 4 // 5}m"
            tuned.update({
                UBER: "true",
                "mapreduce.job.ubertask.maxreduces": str(_UBER_TASKS),
                "yarn.app.mapreduce.am.resource.mb": str(task_mb),
            })  # fmt: skip
        if not any("GC" in value for name, value in settings.site.items() if "opts" in name):
            quick = "" if _sets(settings, r"admin.*opts") else QUICK_JVM  # a JVM refuses two collectors
            jvms = {name: f"{options} {quick}" for name, options in jvms.items()}
    # The archive puts Hadoop's jars first on the class path.
    own_order = any(
        re.search(r"classloader|classpath\.first|framework\.path", name) for name in settings.user
    )
    tuned.update({name: (options if own_order else with_archive(options)) for name, options in jvms.items()})
    return {name: value.strip() for name, value in tuned.items() if value.strip()}


def _may_share_a_jvm(spec: StreamingSpec, settings: Settings) -> bool:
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
        or "libjars" in spec.shipped  # their static state would pass from task to task
        or any(name.endswith("debug") for name in spec.options)
    )


def _sets(settings: Settings, pattern: str) -> bool:
    return any(re.search(pattern, name) for name in settings.user)
