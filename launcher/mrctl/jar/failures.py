"""Why a jar's driver or one of its tasks failed, in the terms of its author."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from mrctl.hadoop.trouble import known_trouble
from mrctl.streaming.failures import place_of
from mrctl.streaming.logs import without_noise
from mrctl.streaming.outcome import FailedAttempt
from mrctl_cluster.errors import MrctlError

_SHOWN_LINES = 20
_JAVA_OF_VERSION = 44  # a class file's version, less this, is the Java that wrote it
_THROWN = re.compile(r"(?:[a-z][\w$]*\.)*([\w$]*(?:Exception|Error|Throwable))\b(?::.*)?(?=\n|$)")
_FRAME = re.compile(r"\s+at (?:[\w.@]*/+)?([\w.$<>]+)\((?:(.*):(\d+))?")
_NOT_THEIRS = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.apache.hadoop.")
_PLACES = "put {input} and {output} among its arguments, after --"
_CAUSES = (
    (
        r"(?:ClassNotFoundException: (?:Class )?|NoClassDefFoundError: (?!Could not init))([\w.$/]+)",
        r"needs the class \1, which is neither in the jar nor part of Hadoop",
        "add its jar with --file LIBRARY.jar, or build it into yours",
    ),
    (
        r"NoSuchMethodException: (\S+)\.main\(",
        "has no main method",
        "name the class that has one with --class",
    ),
    (
        r"NoSuchMethodException: (\S+)\.<init>\(\)",
        r"could not be made: \1 has no constructor without arguments",
        "give it one; a class inside another must be static",
    ),
    (
        r"IllegalAccessException: .*RunJar",
        "is not public",
        "declare the class and its main method public",
    ),
    (
        r"(NoSuchMethodError|NoSuchFieldError|AbstractMethodError|IncompatibleClassChangeError)",
        r"was built against another version of Hadoop or of a library (\1)",
        "build it against the cluster's Hadoop; if Hadoop brings that library too, shade yours",
    ),
    (
        r"Type mismatch in (key|value) from map: expected (\S+), received (\S+)",
        r"writes \1s of \3, and the job expects \2",
        "set the classes with setMapOutputKeyClass and setMapOutputValueClass",
    ),
    (
        r"Java heap space|GC overhead limit",
        "ran out of memory",
        "give each task more with --memory, such as --memory 4GB, or have it hold less",
    ),
    (
        r"Timed out after (\d+) secs",
        r"timed out: it read and wrote nothing for \1 s",
        "have it call context.progress(), or raise --timeout",
    ),
    (
        r"Output directory (?:hdfs://[^/]*)?(.*) already exists",
        r"would write to hdfs:\1, which already exists",
        "remove it with `mrctl fs rm`; folders that a driver names after its output are cleaned up",
    ),
    (
        r"Input path does not exist: (?:hdfs://[^/]*)?(.*)",
        r"reads hdfs:\1, which does not exist",
        f"if it takes its paths in another order, {_PLACES}",
    ),
)


def explain_driver(name: str, status: int, said: str, arguments: Sequence[str]) -> MrctlError:
    """`said` is what it printed."""
    lines = [line for line in without_noise(said).splitlines() if line.strip()]
    crash = re.search(r'(?s)Exception in thread "main" (.*)', said)
    called = f"on the gateway, called with: {shlex.join(arguments)[:400]}"
    if crash:
        error = _explain_trace(name, crash[1], called)
        if re.match(r"java\.lang\.ArrayIndexOutOfBounds.*\n.*\.(main|run)\(", crash[1]):
            error.next_step = f"if it takes more arguments, add them after --; or {error.next_step}"
        return error
    own = "\n".join(line for line in lines if not re.match(r"[\d/:, -]+ INFO |\t+[^\ta]", line))
    error = _explain_trace(name, own, called)
    if not _THROWN.search(own):
        error.what = f"{name} exited with status {status}"
        error.next_step = f"if it takes its paths in another order, {_PLACES}; all it said: mrctl jobs logs @"
    return error


def explain_task(failed: FailedAttempt) -> MrctlError:
    attempt = failed.attempt
    role = "mapper" if attempt.is_map else "reducer"
    if "CombinerRunner" in attempt.error:
        role = "combiner"
    where = f"on {attempt.container.node}, {place_of(attempt, failed.syslog)}"
    return _explain_trace(f"the {role}", attempt.error, where)


def _explain_trace(who: str, trace: str, where: str) -> MrctlError:
    lines = _without_plumbing(trace)
    detail = "\n    ".join(["Java says:", *(line[:500] for line in lines[-_SHOWN_LINES:])]) if lines else ""
    if found := re.search(r"(\S+) has been compiled by a more recent.*?version (\d+).*?up to (\d+)", trace):
        built, here = (int(version) - _JAVA_OF_VERSION for version in found.groups()[1:])
        return MrctlError(
            f"{found[1].replace('/', '.')} is compiled for Java {built}, and the cluster runs Java {here}",
            next_step=f"compile it with javac --release {here} (in Maven: maven.compiler.release)",
        )
    for pattern, what, next_step in _CAUSES:
        if found := re.search(pattern, trace):
            return MrctlError(f"{who} {found.expand(what)}", where=where, detail=detail, next_step=next_step)
    if trouble := known_trouble(trace):
        return trouble
    thrown = _THROWN.findall(trace)
    cause = trace.rpartition("Caused by: ")[2]
    frames = [frame for frame in _FRAME.findall(cause + trace) if not frame[0].startswith(_NOT_THEIRS)]
    fix = next((f"fix {file} line {line}" for _, file, line in frames if line), "fix the cause")
    return MrctlError(
        f"{who} threw {thrown[-1]}" if thrown else f"{who} failed",
        where=where,
        detail=detail,
        next_step=f"{fix}; all that it printed: mrctl jobs logs @",
    )


def _without_plumbing(trace: str) -> list[str]:
    """Of each exception: where it was thrown, and the calls in the user's own code."""
    kept, is_first = [], True
    for line in trace.splitlines():
        frame = _FRAME.match(line)
        if frame and (is_first or not frame[1].startswith(_NOT_THEIRS)):
            kept.append(f"  {line.strip()}")
        elif not frame and line.strip() and not re.match(r"\s+\.\.\. \d+ more", line):
            kept.append(line)
        is_first = not frame
    return kept
