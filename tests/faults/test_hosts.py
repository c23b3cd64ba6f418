"""Hosts and services fail under a running job. Each test reports how long the job took after its fault."""

import hashlib
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.faults.support import assert_tidy, wait_until_healthy
from tests.jobs.support import eventually, failed, fresh_name, ok

pytestmark = [pytest.mark.disruptive, pytest.mark.long]
CUT_OFF = """table inet cut_off {
  chain i { type filter hook input priority -100; tcp dport 22 accept; iifname != lo drop; }
  chain o { type filter hook output priority -100; tcp sport 22 accept; oifname != lo drop; }
}"""


@pytest.fixture
def finish(on_cluster, counting, gate, record_property):
    def finish(job_id):
        began = time.monotonic()
        gate.open()
        result = on_cluster("jobs", "wait", job_id)
        record_property("seconds_after_the_fault", round(time.monotonic() - began))
        print(ok(on_cluster("jobs", "events", job_id)).decode())
        assert ok(result) == counting.answer
        assert_tidy(on_cluster, job_id)

    yield finish
    wait_until_healthy(on_cluster)


def busy_worker(lab):
    return next(host for host in lab.workers if host.ssh("sudo pgrep -f '[u]ntil'", check=False).stdout)


@contextmanager
def cut_off(host):
    host.ssh("sudo nft -f -", input=CUT_OFF)
    try:
        yield
    finally:
        host.ssh("sudo nft delete table inet cut_off")


@pytest.mark.parametrize("stage", ["map", "reduce", "small"])
def test_a_worker_dies_for_good(on_cluster, lab, counting, gate, finish, stage):
    job_id = counting.held(on_cluster, gate, stage)
    victim = busy_worker(lab)
    victim.kill()
    try:
        finish(job_id)
    finally:
        victim.boot()


def test_a_worker_is_cut_off_until_the_job_has_ended(on_cluster, lab, counting, gate, finish):
    job_id = counting.held(on_cluster, gate, "map")
    victim = busy_worker(lab)
    with cut_off(victim):
        finish(job_id)

    eventually(lambda: not victim.ssh("sudo pgrep -f '[r]untime.zip'", check=False).stdout)
    assert ok(on_cluster("jobs", "results", job_id)) == counting.answer
    ok(on_cluster("run", "--mapper", "cat", input=b"a\n"))  # any job's end sweeps what tasks wrote late
    assert_tidy(on_cluster, job_id)


def test_a_worker_is_cut_off_and_comes_back(on_cluster, lab, counting, gate, finish):
    job_id = counting.held(on_cluster, gate, "reduce")
    with cut_off(busy_worker(lab)):
        gate.open()
        time.sleep(20)
    finish(job_id)


@pytest.mark.parametrize("service", ["namenode", "resourcemanager"])
@pytest.mark.parametrize("stage", ["map", "small"])
def test_a_master_service_restarts(on_cluster, lab, counting, gate, finish, service, stage):
    job_id = counting.held(on_cluster, gate, stage)
    lab.master.ssh(f"sudo systemctl stop hadoop-{service}")
    try:
        gate.open()
        time.sleep(15)
    finally:
        lab.master.ssh(f"sudo systemctl start hadoop-{service}")
    finish(job_id)


def test_all_hosts_lose_power(on_cluster, lab, counting, gate, tmp_path):
    folder, done = fresh_name(), {}
    job_id = counting.held(on_cluster, gate, "map", "--output", f"hdfs:{folder}/counts")

    def keep_writing():
        while lab.master.running:
            name, content = fresh_name(), os.urandom(3 << 20)
            (tmp_path / name).write_bytes(content)
            with on_cluster.start("fs", "put", name, f"{folder}/{name}") as put:
                eventually(lambda: put.poll() is not None or not lab.master.running)
                put.kill()
            if put.returncode == 0:
                done[name] = hashlib.sha256(content).digest()

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(keep_writing)
        eventually(lambda: len(done) >= 3 or writing.done())
        list(pool.map(lambda host: host.kill(), lab.nodes))
        writing.result()
        list(pool.map(lambda host: host.boot(), lab.nodes))
    wait_until_healthy(on_cluster)

    for name, digest in done.items():
        assert hashlib.sha256(ok(on_cluster("fs", "cat", f"{folder}/{name}"))).digest() == digest
    assert "its machine restarted" in failed(on_cluster("jobs", "wait", job_id))
    assert_tidy(on_cluster, job_id)
    gate.open()
    ok(on_cluster("jobs", "rerun", job_id))
    assert ok(on_cluster("fs", "cat", f"{folder}/counts/part-00000")) == counting.answer


def test_a_workers_disk_fills_up(on_cluster, lab, counting, gate, finish):
    """Each worker gets a small disk for its tasks, since either may get the job."""
    restart, folder = "sudo systemctl restart hadoop-nodemanager", "/var/lib/hadoop/yarn/local"
    try:
        for host in lab.workers:
            owner = f"uid=$(id -u yarn),gid=$(sudo stat -c %g {folder}),mode=$(sudo stat -c %a {folder})"
            host.ssh(f"sudo mount -t tmpfs -o size=200M,{owner} small {folder} && {restart}")
        wait_until_healthy(on_cluster)
        job_id = counting.held(on_cluster, gate, "small")
        busy_worker(lab).ssh(f"sudo dd if=/dev/zero of={folder}/filler bs=64K", check=False)
        finish(job_id)
    finally:
        for host in lab.workers:
            host.ssh(f"sudo umount --lazy {folder}; {restart}")
