"""Jobs on a cluster that is unwell, or that cannot give what they ask for."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from mrctl.storage.session import Session
from mrctl_cluster import registry
from mrctl_cluster.record import SshTarget
from tests.jobs.support import at_the_gate, eventually, failed, fresh_name, ok, report, write


@contextmanager
def stopped(hosts, service):
    try:
        for host in hosts:
            host.ssh(f"sudo systemctl stop hadoop-{service}")
        yield
    finally:
        for host in hosts:
            host.ssh(f"sudo systemctl start hadoop-{service}")


def live_workers(cluster):
    with Session(cluster) as session:
        query = {"user.name": cluster.user}
        answer = session.http.json("GET", cluster.resourcemanager_http, "/ws/v1/cluster/metrics", query)
    return answer["clusterMetrics"]["activeNodes"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--memory", "64GB"], "can never be scheduled"),
        (["--queue", "no-such-queue"], "no such queue"),
        (["--reducer", "/opt/cobol9 -x"], "needs cobol9, which is not installed there"),
    ],
)
def test_what_the_cluster_cannot_give(on_cluster, options, expected):
    assert expected in failed(on_cluster("run", "--mapper", "cat", *options))


def test_a_task_that_outgrows_its_container_is_stopped(on_cluster):
    greedy = "python3 -c 'import time; held = b\"x\" * (1200 << 20); time.sleep(300)'"

    message = failed(on_cluster("run", "--mapper", greedy))

    assert "ran out of memory" in message
    assert "--memory" in message


def test_missing_input_and_existing_output_in_hdfs(on_cluster):
    name = fresh_name()
    ok(on_cluster("fs", "mkdir", name))

    assert "does not exist" in failed(on_cluster("run", "--mapper", "cat", "--input", f"hdfs:{name}/x"), 2)
    assert "already exists" in failed(on_cluster("run", "--mapper", "cat", "--output", f"hdfs:{name}"), 2)
    assert "Permission denied" in failed(on_cluster("run", "--mapper", "cat", "--output", f"hdfs:/{name}"))
    assert report(on_cluster, "jobs", "list")[0]["state"] == "failed"
    ok(on_cluster("jobs", "purge", "@"))


def test_an_unreachable_gateway(on_cluster, cluster):
    registry.save(
        replace(cluster, gateway=SshTarget(cluster.gateway.host, (*cluster.gateway.args, "-p", "2")))
    )

    assert cluster.gateway.host in failed(on_cluster("run", "--mapper", "cat", input=b"x\n"))
    assert "leaving out the jobs of cluster lab" in on_cluster("jobs", "list").stderr


@pytest.mark.disruptive
def test_safe_mode(on_cluster, lab):
    lab.master.ssh("sudo -u hdfs hdfs dfsadmin -safemode enter")
    try:
        assert "safe mode" in failed(on_cluster("run", "--mapper", "cat", input=b"x\n"))
    finally:
        lab.master.ssh("sudo -u hdfs hdfs dfsadmin -safemode leave")


def test_a_small_job_gets_a_second_try_when_its_script_is_not_to_blame(on_cluster, cluster, gate):
    job_id = ok(on_cluster("run", "--mapper", f"{gate.wait}; echo whole", "--detach")).decode().strip()
    at_the_gate(on_cluster, job_id)
    with Session(cluster) as session:
        obstacle = f"{session.hdfs.home}/.mrctl/results/{job_id}/part-00000"
        session.hdfs.mkdir(obstacle)  # HDFS now refuses the task's part

        gate.open()
        eventually(lambda: b"trying again" in ok(on_cluster("jobs", "events", job_id)))
        session.hdfs.delete(obstacle)

    assert ok(on_cluster("jobs", "wait", job_id)) == b"whole\n"


@pytest.mark.disruptive
def test_success_needs_no_history_server(on_cluster, lab):
    with stopped([lab.master], "historyserver"):
        assert ok(on_cluster("run", "--mapper", "cat", "--reducer", "cat", input=b"x\n")) == b"x\n"
        assert report(on_cluster, "jobs", "counters")["mrctl"]["reduce output records"] == 1


@pytest.mark.disruptive
def test_no_live_workers(on_cluster, cluster, lab):
    with stopped(lab.workers, "nodemanager"):
        eventually(lambda: live_workers(cluster) == 0)

        assert "no live workers" in failed(on_cluster("run", "--mapper", "cat"))
    eventually(lambda: live_workers(cluster) == 2)


@pytest.mark.disruptive
def test_tasks_of_a_lost_node_run_again(on_cluster, cluster, lab, gate, tmp_path):
    write(tmp_path, {"in": "d\nc\nb\na\n"})
    job = ["--mapper", gate.mapper, "--reducer", "cat", "--input", "in", "--lines-per-map", "1"]
    job_id = ok(on_cluster("run", *job, "--detach")).decode().strip()
    at_the_gate(on_cluster, job_id)
    victim = next(host for host in lab.workers if host.ssh("pgrep -f '[u]ntil'", check=False).stdout)

    victim.boot()
    gate.open()

    assert ok(on_cluster("jobs", "wait", job_id)) == b"a\nb\nc\nd\n"
    eventually(lambda: live_workers(cluster) == 2)
