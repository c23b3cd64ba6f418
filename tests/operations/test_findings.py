"""Faults that the lab cannot have, since its hosts share one clock and one disk."""

import pytest

from mrctl_cluster.findings import Clock, Evidence, diagnose
from mrctl_cluster.health import Health
from mrctl_cluster.node_probe import Survey, parse
from mrctl_cluster.record import Cluster, SshTarget

CLUSTER = Cluster("c", SshTarget("m"), "ops", "m:1", "m:2", None, "", "", "", "hosts.ini", workers=("a", "b"))


def problems(**evidence):
    return [
        each.problem for each in diagnose(Evidence(cluster=CLUSTER, health=Health(), **evidence)).findings
    ]


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [
        ({"m": 0, "a": 2, "b": -2}, []),
        ({"m": 900, "a": 900, "b": 901}, []),  # it is this machine's clock that is wrong
        ({"m": 900, "a": 900, "b": 0}, ["the clock of b is 900 s behind the others"]),
        ({"m": 0, "a": 40}, ["the clock of a is 40 s ahead of the others"]),
        ({"m": -40, "a": 0}, ["the clock of m is 40 s behind the others"]),
    ],
)
def test_clocks(offsets, expected):
    assert problems(clocks={host: Clock(each, each + 1) for host, each in offsets.items()}) == expected


def test_a_slow_answer_is_no_wrong_clock():
    assert problems(clocks={"m": Clock(0, 1), "a": Clock(0, 1), "b": Clock(-20, 1)}) == []


def test_disks():
    node = {"used": 90, "nonDfsUsedSpace": 5, "remaining": 5, "volfails": 1}
    assert problems(
        namenode={"NameDirStatuses": '{"failed": {"/name": "IMAGE"}}'},
        datanodes={"a": node},
        surveys={"m": parse("Welcome\ndisk Used Available Mounted on\ndisk 97 3 /srv/a b\ndisk 1 9 /\n")},
        nodemanagers=[{"state": "UNHEALTHY", "nodeHostName": "b", "healthReport": "1/1 local-dirs are bad "}],
    ) == [
        "/srv/a b on m is 97% full",
        "the disks of a are 95% full",
        "1 disk(s) of a have failed",
        "b takes no tasks: 1/1 local-dirs are bad",
        "the NameNode cannot write to /name",
    ]


def test_only_what_tasks_may_use_must_be_everywhere():
    surveys = {
        "m": Survey(versions={"gcc": "12.2.0", "node": "18.1"}),
        "a": Survey(versions={"node": "18.1"}),
        "b": Survey(),
    }
    assert problems(surveys=surveys) == ["node is not the same everywhere: 18.1 on m, a; missing on b"]
    with_r = Survey(versions={"Rscript": "4.5.0"})
    assert problems(surveys={"m": Survey(), "a": with_r, "b": with_r}) == []
