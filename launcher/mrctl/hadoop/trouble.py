"""Puts Hadoop's own complaints into plain words."""

from __future__ import annotations

import re

from mrctl.job.diagnosis import MORE_MEMORY
from mrctl.storage.hdfs_errors import SafeModeError
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.rest import CHECK_CLUSTER

OVER_MEMORY = r"beyond (the ')?(physical|PHYSICAL|virtual|VIRTUAL)'? memory limit"
_SAFE_MODE = "HDFS is in safe mode"
_NO_ANSWER = r"failed on connection exception|End of File Exception between|NameNode still not started"
_CAUSES = (
    (
        r"(?:unknown|non-leaf) queue:? *(\S*)|Failed to place application.*queue '?([\w.-]*)",
        "the cluster has no such queue",
        "leave out --queue, or ask the cluster's operators which queues there are",
    ),
    (
        r"does not have permission to submit|cannot submit applications to queue",
        "you may not submit jobs to that queue",
        "choose another --queue, or ask the cluster's operators",
    ),
    (
        r"InvalidResourceRequestException|more than the supported max container",
        "the job can never be scheduled: it asks for larger containers than the cluster allows",
        "lower --memory",
    ),
    (OVER_MEMORY, "a task ran out of memory: YARN stopped it for outgrowing its container", MORE_MEMORY),
    (r"SafeModeException|is in safe mode", _SAFE_MODE, f"wait for it to finish starting; {CHECK_CLUSTER}"),
    (
        r"QuotaExceededException",
        "your quota in HDFS is used up",
        "remove what you no longer need: mrctl fs du",
    ),
    (
        r"No space left on device|DiskOutOfSpaceException|Could not find any valid local directory",
        "a worker's disk is full",
        "free some space there, or use --reducers N to spread the load",
    ),
    (r"could only be (written|replicated) to 0", "HDFS has no live DataNode with free space", CHECK_CLUSTER),
    (
        r'Cannot run program "python3"',
        "a worker has no python3, which mrctl needs for its tasks",
        "install Python 3.9 or later on every worker",
    ),
    (r"killed by user|Kill job .* received from", "the job was killed outside mrctl", "run it again"),
)


def known_trouble(text: str, where: str = "") -> MrctlError | None:
    for pattern, what, next_step in _CAUSES:
        if re.search(pattern, text, re.IGNORECASE):
            kind = SafeModeError if what == _SAFE_MODE else MrctlError
            return kind(what, where=where, next_step=next_step)
    return None


def explain_submission(log: str, status: int) -> MrctlError:
    """Its class tells whether the trouble may pass by itself."""
    error = explain_hadoop(log, f"Hadoop did not take the job (status {status})")
    if re.search(_NO_ANSWER, log):
        what = "Hadoop's client could not reach the cluster's master"
        return UnreachableError(what, detail=error.detail, next_step=CHECK_CLUSTER)
    return error


def explain_hadoop(text: str, otherwise: str, *, where: str = "") -> MrctlError:
    if known := known_trouble(text, where):
        return known
    said = [
        line
        for line in text.splitlines()
        if line.strip() and not re.match(r"\s+(at |\.\.\. )|.* INFO ", line)
    ]
    detail = "\n    ".join(["Hadoop says:", *(line[:400] for line in said[:15])]) if said else ""
    return MrctlError(otherwise, where=where, detail=detail, next_step=CHECK_CLUSTER)
