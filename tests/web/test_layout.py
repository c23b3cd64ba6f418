import random
from itertools import pairwise

import pytest

from mrctl.web.cluster_page import node_of
from mrctl.web.timeline import MAX_BARS, Task, lay_out
from mrctl_cluster.health import Worker


def test_tasks_that_overlap_get_lanes_of_their_own():
    spans = [("w10", 0, 5), ("w10", 2, 8), ("w10", 5, 5), ("w2", 1, 1)]
    timeline = lay_out([Task("map-0", node, 100 + at, s, "succeeded") for node, at, s in spans])

    assert [(row.node, [bar[:3] for bar in row.bars]) for row in timeline.rows] == [
        ("w2", [(0, 10, 10)]),
        ("w10", [(0, 0, 50), (0, 50, 50), (1, 20, 80)]),
    ]
    assert timeline.ticks == [(20 * n, f"{2 * n} s") for n in range(5)]


def test_ten_thousand_tasks_share_bars_and_hide_no_failure():
    rng = random.Random(1)
    tasks = [
        Task(f"map-{n}", f"w{n % 5}", n / 10, rng.uniform(1, 2), "succeeded" if n % 500 else "failed")
        for n in range(10_000)
    ]
    rows = lay_out(tasks).rows

    bars = [bar for row in rows for bar in row.bars]
    assert len(bars) < 2 * MAX_BARS
    assert sum(bar.tasks for bar in bars) == 10_000
    assert [bar.tasks for bar in bars if bar.first.state == "failed"] == [1] * 20
    for one, other in (pair for row in rows for pair in pairwise(row.bars)):
        assert one.lane != other.lane or one.left + one.width <= other.left + 1e-9


@pytest.mark.parametrize(
    ("datanode", "nodemanager", "used_mb", "memory_mb", "expected"),
    [
        ("up", "up", 0, 4096, ("healthy", 0, 4)),
        ("up", "up", 768 + 1024, 4096, ("healthy", 2, 2)),
        ("silent", "up", 0, 800, ("degraded", 0, 1)),
        ("dead", "lost", 1024, 4096, ("down", 0, 0)),
        ("unknown", "unknown", 0, 0, ("unknown", 0, 0)),
    ],
)
def test_a_nodes_state_and_slots(datanode, nodemanager, used_mb, memory_mb, expected):
    worker = Worker(datanode, nodemanager, memory_used_mb=used_mb, memory_mb=memory_mb)
    assert node_of("w", worker)[2:] == expected
