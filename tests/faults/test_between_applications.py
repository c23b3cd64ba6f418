"""The master fails just when a job that has work behind it submits its next Hadoop application."""

import signal
from contextlib import contextmanager

import pytest

from mrctl.hadoop.trouble import explain_submission
from mrctl_cluster.errors import UnreachableError
from tests.faults.support import assert_tidy, wait_until_healthy
from tests.jobs.support import at_the_gate, eventually, ok, signal_driver

pytestmark = [pytest.mark.disruptive, pytest.mark.long]
SAFE_MODE = "sudo -u hdfs hdfs dfsadmin -safemode"
OUTAGES = {
    "safe mode": (f"{SAFE_MODE} enter", f"{SAFE_MODE} leave"),
    "no namenode": ("sudo systemctl stop hadoop-namenode", "sudo systemctl start hadoop-namenode"),
}
TWO_STEPS = """
import subprocess
import dumbo

def held(key, line):
    subprocess.run(["bash", "-c", {wait!r}])
    yield line, 1

def doubled(key, value):
    yield key, 2 * value

def runner(job):
    job.additer(held)
    job.additer(doubled)

if __name__ == "__main__":
    dumbo.main(runner)
"""


@pytest.fixture
def before_an_outage(on_cluster, lab, cluster, session):
    """The job's driver sleeps through the block and its application's end, and wakes up in the outage."""

    def is_idle():
        query = {"user.name": cluster.user, "states": "ACCEPTED,RUNNING"}
        answer = session.http.json("GET", cluster.resourcemanager_http, "/ws/v1/cluster/apps", query)
        return not answer["apps"]

    @contextmanager
    def before(job_id, outage):
        folder = lab.master.root / "home" / cluster.user / ".mrctl/jobs" / job_id
        begin, end = OUTAGES[outage]
        at_the_gate(on_cluster, job_id)
        signal_driver(folder, signal.SIGSTOP)
        try:
            yield lambda: eventually(is_idle)
            lab.master.ssh(begin)
        finally:
            signal_driver(folder, signal.SIGCONT)
        try:
            events = folder / "events.jsonl"
            eventually(lambda: any(word in events.read_text() for word in ("waiting for it", '"finished"')))
        finally:
            lab.master.ssh(end)

    yield before
    wait_until_healthy(on_cluster)


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_second_try_waits(on_cluster, session, gate, before_an_outage, outage):
    job_id = ok(on_cluster("run", "--mapper", gate.mapper, "--detach", input=b"a\n")).decode().strip()
    with before_an_outage(job_id, outage) as wait_for_the_end:
        obstacle = f"{session.hdfs.home}/.mrctl/results/{job_id}/part-00000"
        session.hdfs.mkdir(obstacle)  # HDFS now refuses the task's part
        gate.open()
        wait_for_the_end()
        session.hdfs.delete(obstacle)

    assert ok(on_cluster("jobs", "wait", job_id)) == b"a\n"
    assert b"trying again" in ok(on_cluster("jobs", "events", job_id))
    assert_tidy(on_cluster, job_id)


def test_a_later_step_waits(on_cluster, gate, before_an_outage, tmp_path):
    (tmp_path / "steps.py").write_text(TWO_STEPS.format(wait=gate.wait))
    job_id = ok(on_cluster("run", "steps.py", "--detach", input=b"a\n")).decode().strip()
    with before_an_outage(job_id, "safe mode") as wait_for_the_end:
        gate.open()
        wait_for_the_end()

    assert ok(on_cluster("jobs", "wait", job_id)) == b"a\t2\n"
    assert_tidy(on_cluster, job_id)


def test_a_client_that_finds_no_namenode_is_known_to_be_worth_another_try(on_cluster, lab):
    stop, start = OUTAGES["no namenode"]
    lab.master.ssh(stop)
    try:
        client = lab.master.ssh("mapred streaming -input in -output out -mapper cat", check=False)
    finally:
        lab.master.ssh(start)
    wait_until_healthy(on_cluster)
    assert isinstance(explain_submission(client.stderr, client.returncode), UnreachableError), client.stderr
