"""Why Hadoop refused a streaming job, or gave up on it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from mrctl.hadoop.trouble import explain_hadoop
from mrctl.job.diagnosis import explain
from mrctl.streaming.history import Attempt
from mrctl.task.faults import Failure
from mrctl_cluster.errors import MrctlError, UsageError

_NAMENODE = re.compile(r"\bhdfs://[^/\s]*")
_REFUSALS = (
    (
        r"Not a file: (.*)",
        r"the input holds a folder, \1",
        "add -D mapreduce.input.fileinputformat.input.dir.recursive=true, or name the files with a glob",
    ),
    (r"Output directory (.*) already exists", r"the output \1 already exists", "choose another -output"),
    (
        r"-(\w+) ?: class not found ?: (.*)",
        r"the class \2 of -\1 was not found",
        "write its full name, and add its jar with -libjars",
    ),
    (
        r"class (\S+) not (org\.apache\.hadoop\.mapred\.\w+)",
        r"the class \1 is no \2",
        "streaming takes the classes of org.apache.hadoop.mapred, not those of org.apache.hadoop.mapreduce",
    ),
    (
        r"File does not exist: (?:hdfs:)?([^#\n]*)",
        r"the shipped file hdfs:\1 does not exist",
        "check the path; `mrctl fs ls` shows what is there",
    ),
    (
        r'Permission denied: user=([^,]*), access=(\w+), inode="([^"]*)"',
        r"\1 has no \2 permission for hdfs:\3",
        "choose a path of your own; a relative one is in your home folder in HDFS",
    ),
    (r"Illegal file pattern: (.*)", r"an -input is no valid glob: \1", r"put a \ before a literal [ or {"),
    (r'No FileSystem for scheme:? "?(\w+)', r"the cluster cannot reach \1: paths", "use a path in HDFS"),
    (
        r"UnknownHostException: (\S+)",
        r"a path names the unknown host \1",
        "write hdfs:///PATH for this cluster",
    ),
)
_TASK_ERRORS = (
    (
        r"Type mismatch in (key|value) from map: expected (\S+), received (\S+)",
        r"the mapper's \1s are \3, and the job expects \2",
        "add -mapper cat, or name the class in -D mapreduce.map.output.key.class or .value.class",
    ),
    (
        r"(?s)(?:NullPointer|StringIndexOutOfBounds|NumberFormat)Exception.*ValueAggregator",
        "aggregate cannot read a line of the mapper's",
        "print lines such as LongValueSum:KEY, a TAB and a number",
    ),
    (
        r"Broken pipe|Stream closed",
        "WHO stopped reading before its input ended",
        "have it read all of its input, as in: bash -c 'head; cat >/dev/null'",
    ),
    (
        r"Timed out after (\d+) secs",
        r"WHO timed out: it read and wrote nothing for \1 s",
        "have it print reporter:status: lines to stderr, or raise -D mapreduce.task.timeout",
    ),
    (
        r"Java heap space|GC overhead limit",
        "the JVM around WHO ran out of memory",
        "raise -D mapreduce.map.memory.mb or mapreduce.reduce.memory.mb; a very long line can cause this",
    ),
    (
        r"LimitExceededException: (.*)",
        r"the job has too many counters (\1)",
        "count fewer things, or print them as records",
    ),
)
# The shared advice names the options of `mrctl run`.
_OWN_OPTIONS = (
    (r"--memory, such as --memory 4GB", "-D mapreduce.map.memory.mb=4096 (or mapreduce.reduce.memory.mb)"),
    (r"--memory", "-D mapreduce.map.memory.mb and mapreduce.reduce.memory.mb"),
    (r"--reducers", "-numReduceTasks"),
    (r"--queue", "-D mapreduce.job.queuename"),
    (r"--env", "-cmdenv"),
    (r"--file", "-file"),
)


def in_own_terms(error: MrctlError) -> MrctlError:
    for theirs, ours in _OWN_OPTIONS:
        error.next_step = error.next_step.replace(theirs, ours)
    return error


def explain_refusal(log: str, also_local: Mapping[str, str]) -> MrctlError | None:
    """`also_local` maps an input in HDFS to the user's words for it, if those name a local file too."""
    log = _NAMENODE.sub("hdfs:", log)
    if found := re.search(r"Input path does not exist: (.*)|Input Pattern (.*) matches 0 files", log):
        path = found[1] or found[2]
        local = also_local.get(path.removeprefix("hdfs:"))
        if path.rpartition("/")[2].startswith(("_", ".")):
            advice = "Hadoop skips names that start with _ or a dot; rename it with `mrctl fs mv`"
        elif local:
            advice = f"paths mean HDFS here: upload {local} with `mrctl fs put`, or use `mrctl run`"
        else:
            advice = "check the path; `mrctl fs ls` shows what is there"
        return UsageError(
            f"the input {path} {'does not exist' if found[1] else 'matches no file'}", next_step=advice
        )
    for pattern, what, next_step in _REFUSALS:
        if found := re.search(pattern, log):
            return UsageError(found.expand(what), next_step=next_step)
    return None


def explain_attempt(
    attempt: Attempt,
    stderr: str,
    syslog: str,
    *,
    commands: Mapping[str, str],
    interpreters: Mapping[str, str],
    shipped: Sequence[str],
) -> MrctlError:
    role = "mapper" if attempt.is_map else "reducer"
    if "combiner" in commands and re.search(r"PipeCombiner|CombinerRunner", attempt.error):
        role = "combiner"
    label = " ".join(commands.get(role, "(identity)").split())
    label = label if len(label) <= 70 else f"{label[:67]}..."
    place = place_of(attempt, syslog)
    failure = Failure("exit", role=role, label=label, stderr=stderr, place=place)
    node = attempt.container.node
    if found := re.search(r"subprocess (?:failed|exited) with (?:error )?code (\d+)", attempt.error):
        return _explain_exit(failure._replace(status=int(found[1])), node, shipped)
    # JDK 17 says `error=2, No such file`, and JDK 21 `error: 2 (No such file)`.
    if found := re.search(r'Cannot run program "(.*?)".*?error(?:=|: )(\d+),? \(?([^)\n]*)', attempt.error):
        if found[2] != "2":
            return explain(failure._replace(kind="start", text=found[3]), node)
        return explain(
            failure._replace(kind="start", status=127, text=interpreters.get(role) or found[1]), node
        )
    for pattern, what, next_step in _TASK_ERRORS:
        if found := re.search(pattern, attempt.error):
            text = found.expand(what).replace("WHO", f"{role} {label}")
            return explain(failure._replace(kind="system", text=text, next_step=next_step), node)
    error = explain_hadoop(attempt.error, f"the task of {role} {label} failed", where=f"on {node}, {place}")
    if error.detail:
        error.next_step = "check the job's input and options against what Hadoop says"
    return error


def place_of(attempt: Attempt, syslog: str) -> str:
    splits = re.findall(r"Processing split: (.*)", syslog) if attempt.is_map else []
    return f"reading {_split_in_words(splits[-1])}" if splits else f"in {attempt.task.replace('-', ' task ')}"


def _explain_exit(failure: Failure, node: str, shipped: Sequence[str]) -> MrctlError:
    # Python names a script by its place in the container, which means nothing to its author.
    stderr = re.sub(r"/\S*/(?:container_\w+|filecache/\d+)/(?:\./)*", "", failure.stderr)
    error = explain(failure._replace(stderr=stderr), node)
    module = re.search(r"No module named '?(\w+)", stderr)
    if module and {module[1], f"{module[1]}.py"} & set(shipped):
        error.next_step = "Hadoop keeps each shipped file in a folder of its own: add -cmdenv PYTHONPATH=."
    elif failure.status == 1 and not stderr and re.match(r"(\S*/)?[ef]?grep ", failure.label):
        error.next_step = "grep does so when nothing matches: add -D stream.non.zero.exit.is.failure=false"
    elif re.search(r"\s(\||&&|>)\s", re.sub(r"'[^']*'|\"[^\"]*\"", "", failure.label)):
        error.next_step = "Hadoop uses no shell: write a pipeline as bash -c '...'"
    return error


def _split_in_words(split: str) -> str:
    found = re.fullmatch(r"(.*):(\d+)\+\d+", _NAMENODE.sub("hdfs:", split))
    if not found:
        return split[:200]
    return found[1] + (f" from byte {int(found[2]):,}" if int(found[2]) else "")
