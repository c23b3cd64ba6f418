"""From the evidence on a cluster to what is wrong with it, and how to mend that."""

from __future__ import annotations

import json
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mrctl_cluster.errors import MrctlError
from mrctl_cluster.health import Health
from mrctl_cluster.node_probe import Survey
from mrctl_cluster.record import Cluster

FULL = 0.9
SKEW_LIMIT_S = 5
_CHECKPOINT_LIMIT_S = 86400  # Hadoop's default is one an hour
_AS_HDFS = "mrctl cluster ssh -- sudo -u hdfs /usr/local/bin/hdfs"
_OFF = re.compile("timed out|No route|refused|unreachable|is down")


class Clock(NamedTuple):
    """It is ahead of this machine's by something between these."""

    least_s: float
    most_s: float


@dataclass(frozen=True, kw_only=True)
class Evidence:
    cluster: Cluster
    health: Health
    namenode: Mapping[str, Any] = field(default_factory=dict)  # its metrics; empty if it is down
    datanodes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    nodemanagers: Sequence[Mapping[str, Any]] = ()
    clocks: Mapping[str, Clock] = field(default_factory=dict)
    surveys: Mapping[str, Survey] = field(default_factory=dict)

    @property
    def answers(self) -> dict[str, Survey]:
        return {host: survey for host, survey in self.surveys.items() if not survey.failure}


@dataclass(frozen=True)
class Finding:
    check: str
    problem: str
    fix: str


@dataclass(frozen=True)
class Diagnosis:
    checks: dict[str, str]  # ok, failed or skipped
    findings: list[Finding]
    unchecked: list[str]  # what could not be looked at, and why


def diagnose(evidence: Evidence) -> Diagnosis:
    hdfs = bool(evidence.namenode)
    checks: dict[str, tuple[Callable[[Evidence], Iterator[tuple[str, str]]], bool]] = {
        "services": (_services, True),
        "safe_mode": (_safe_mode, hdfs),
        "blocks": (_blocks, hdfs),
        "disks": (_disks, hdfs or bool(evidence.answers)),
        "clocks": (_clocks, bool(evidence.clocks)),
        "interpreters": (_interpreters, len(evidence.answers) >= min(len(evidence.surveys), 2) > 0),
    }
    states, findings = {}, []
    for name, (check, possible) in checks.items():
        found = (
            [Finding(name, problem, _for(evidence.cluster, fix)) for problem, fix in check(evidence)]
            if possible
            else []
        )
        states[name] = "failed" if found else "ok" if possible else "skipped"
        findings += found
    return Diagnosis(states, findings, list(_unchecked(evidence)))


def unreachable(cluster: Cluster, error: MrctlError) -> Diagnosis:
    fix = error.next_step + "; if the master is lost, run `mrctl cluster restore`" * bool(cluster.inventory)
    checks = dict.fromkeys(diagnose(Evidence(cluster=cluster, health=Health())).checks, "skipped")
    return Diagnosis({**checks, "services": "failed"}, [Finding("services", error.what, fix)], [])


def _for(cluster: Cluster, fix: str) -> str:
    return fix if cluster.inventory else f"tell the cluster's administrator (with mrctl: {fix})"


def _unchecked(evidence: Evidence) -> Iterator[str]:
    if not evidence.surveys:
        yield "the interpreters and the master's disk: mrctl has no logins on an attached cluster"
    for host, survey in evidence.surveys.items():
        if survey.failure:
            yield f"the interpreters and disks of {host}: {survey.failure}"
    if silent := sorted(evidence.datanodes.keys() - evidence.clocks.keys()):
        yield f"the clock of {', '.join(silent)}: no answer from the DataNode's web port"


def _services(evidence: Evidence) -> Iterator[tuple[str, str]]:
    health, answers = evidence.health, evidence.answers
    down = {name for name, state in health.services.items() if state == "down"}
    down |= {
        "secondarynamenode"
        for each in answers.values()
        if each.units.get("secondarynamenode", "active") != "active"
    }
    for name in sorted(down):
        yield (
            f"the {name} is down",
            f"run `mrctl cluster start`; `mrctl cluster logs {name}` says why it stopped",
        )
    for host in health.workers:
        yield from _worker(evidence, host)
    state = evidence.namenode
    age_s = time.time() - state.get("LastCheckpointTime", 0) / 1000
    if state.get("TransactionsSinceLastCheckpoint", 0) > 1000 and age_s > _CHECKPOINT_LIMIT_S:
        yield (
            f"the NameNode's checkpoint is {age_s // 3600:.0f} hours old, so its next start will be slow",
            "see `mrctl cluster logs secondarynamenode`",
        )


def _worker(evidence: Evidence, host: str) -> Iterator[tuple[str, str]]:
    worker, survey = evidence.health.workers[host], evidence.surveys.get(host, Survey())
    states = {"datanode": worker.datanode, "nodemanager": worker.nodemanager}
    # systemd knows at once what the masters take minutes to notice.
    states |= {name: "down" for name in states if survey.units.get(name, "active") != "active"}
    known = host in evidence.cluster.workers
    if known and evidence.datanodes.get(host, {}).get("adminState", "In Service").startswith("Decommission"):
        yield (
            f"the removal of {host} has begun, and has not been finished",
            f"finish it with `mrctl cluster remove-node {host}`, "
            f"or call it off with `mrctl cluster add-node {host}`",
        )
        return
    if known and states == {"datanode": "absent", "nodemanager": "decommissioned"}:
        yield (
            f"{host} has been removed, but this machine's record still lists it",
            "take it out of the inventory, and run `mrctl cluster up`",
        )
        return
    if _OFF.search(survey.failure) and host not in evidence.clocks:
        yield (
            f"{host} does not answer",
            f"switch it on; if it is gone for good, run `mrctl cluster remove-node {host}`",
        )
        return
    # Where the workers are not known, one may run a single service, or may have been taken away on purpose.
    faults = ("silent", "dead", "lost", "down", *(("absent", "shutdown", "decommissioned") if known else ()))
    for name, state in states.items():
        if state in faults and (known or not evidence.cluster.workers):
            yield (
                f"the {name} on {host} is {state}",
                f"run `mrctl cluster start`; `mrctl cluster logs {name} --host {host}` says why it stopped",
            )


def _safe_mode(evidence: Evidence) -> Iterator[tuple[str, str]]:
    reason = " ".join(evidence.namenode.get("Safemode", "").split())
    leave = f"`{_AS_HDFS} dfsadmin -safemode leave`"
    if "turned on manually" in reason:
        yield "someone has put HDFS in safe mode, so it takes no writes", f"when they are done, run {leave}"
    elif "Resources are low" in reason:
        yield "HDFS takes no writes, because the master's disk is full", f"free some space, then run {leave}"
    elif reason:
        yield (
            f"HDFS takes no writes. {reason}",
            f"run `mrctl cluster start` with all workers on; if blocks are gone for good, run {leave}",
        )


def _blocks(evidence: Evidence) -> Iterator[tuple[str, str]]:
    state = evidence.namenode
    if missing := state.get("NumberOfMissingBlocks", 0):
        files = ["/" + entry.partition("/")[2] for entry in json.loads(state.get("CorruptFiles", "[]"))]
        yield (
            f"{missing} block(s) have no sound copy"
            + (f", in {', '.join(sorted(set(files))[:5])}" if files else ""),
            f"bring all workers back; `{_AS_HDFS} fsck / -list-corruptfileblocks` lists the files, "
            "and with -delete in place of that option it gives them up",
        )
    if (thin := state.get("UnderReplicatedBlocks", 0) - missing) > 0:
        count = len(evidence.datanodes)
        yield (
            f"{thin} block(s) have fewer copies than their files ask for",
            "HDFS copies them by itself if there are enough workers; if the number stays, run "
            "`mrctl cluster add-node HOST`, "
            f"or ask for fewer: `{_AS_HDFS} dfs -setrep {min(count, 3) or 1} /`",
        )


def _disks(evidence: Evidence) -> Iterator[tuple[str, str]]:
    make_room = "free some space there; if HDFS fills it, delete files or run `mrctl cluster add-node HOST`"
    for host, survey in evidence.answers.items():
        for mount, (used, free) in survey.disks.items():
            if used > FULL * (used + free):
                yield f"{mount} on {host} is {used / (used + free):.0%} full", make_room
    for host, node in evidence.datanodes.items():
        total = node["used"] + node["nonDfsUsedSpace"] + node["remaining"]
        if host not in evidence.answers and node["remaining"] < (1 - FULL) * total:
            yield f"the disks of {host} are {1 - node['remaining'] / total:.0%} full", make_room
        if node.get("volfails"):
            yield (
                f"{node['volfails']} disk(s) of {host} have failed",
                f"replace them, then run `mrctl cluster restart --host {host}`",
            )
    for node in evidence.nodemanagers:
        if node["state"] == "UNHEALTHY":
            yield f"{node['nodeHostName']} takes no tasks: {node.get('healthReport', '').strip()}", make_room
    for folder in json.loads(evidence.namenode.get("NameDirStatuses", "{}")).get("failed", {}):
        yield (
            f"the NameNode cannot write to {folder}",
            "run `mrctl cluster backup`, mend that disk, then run `mrctl cluster restart`",
        )


def _clocks(evidence: Evidence) -> Iterator[tuple[str, str]]:
    """Each is held against the middle one. This machine's breaks a tie."""
    clocks = sorted(evidence.clocks.values())
    vote = statistics.median([*(clock.least_s for clock in clocks), *([] if len(clocks) % 2 else [0])])
    usual = min(clocks, key=lambda clock: abs(clock.least_s - vote))
    for host, clock in sorted(evidence.clocks.items()):
        ahead_s, behind_s = clock.least_s - usual.most_s, usual.least_s - clock.most_s
        if max(ahead_s, behind_s) > SKEW_LIMIT_S:
            yield (
                f"the clock of {host} is {abs(clock.least_s - usual.least_s):.0f} s "
                f"{'ahead of' if ahead_s > 0 else 'behind'} the others",
                "run a time service there, such as chrony or systemd-timesyncd",
            )


def _interpreters(evidence: Evidence) -> Iterator[tuple[str, str]]:
    answers = evidence.answers
    for name in sorted({name for survey in answers.values() for name in survey.versions}):
        hosts = defaultdict(list)
        for host, survey in answers.items():
            if name in survey.versions or host in evidence.cluster.workers:  # only workers run scripts
                hosts[survey.versions.get(name, "missing")].append(host)
        with_it = {host for version in hosts.keys() - {"missing"} for host in hosts[version]}
        if len(hosts) > 1 and with_it & set(evidence.cluster.workers):  # a tool of the gateway's is no fault
            found = "; ".join(f"{version} on {', '.join(names)}" for version, names in sorted(hosts.items()))
            yield (
                f"{name} is not the same everywhere: {found}",
                "name it in languages_extra or languages_extra_packages, and run `mrctl cluster up`"
                if "missing" in hosts
                else "update the packages on all hosts, and remove any copy in /usr/local/bin",
            )
