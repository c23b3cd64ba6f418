"""Stopping, resizing and restoring the lab's cluster. Each test leaves it as it found it."""

import json
import os
import pty
import re
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from mrctl_cluster import registry, roster
from mrctl_cluster.bundled import bundled

pytestmark = pytest.mark.disruptive
STARTED = "systemctl show -P ActiveEnterTimestampMonotonic "
RUNNING = "systemctl list-units --no-legend --state=active 'hadoop-*'"


def plain_ansible(lab, playbook, *variables):
    argv = [
        Path(sys.executable).with_name("ansible-playbook"),
        "-i",
        lab.inventory,
        bundled("playbooks") / playbook,
    ]
    return subprocess.run(
        [*argv, *(f"-e{each}" for each in variables)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def answering(mrctl, answer, *args):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, f"{answer}\n".encode())
        return subprocess.run(
            [mrctl.command, "cluster", *args], stdin=terminal, capture_output=True, text=True
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def wait_until_sound(operator):
    deadline = time.monotonic() + 240
    while problems := operator.problems():
        assert time.monotonic() < deadline, problems
        time.sleep(1)


def workers(operator):
    return sorted(json.loads(operator("status", "--json").stdout)["workers"])


def test_a_dead_worker_blocks_nothing(lab, operator, files):
    wait_until_sound(operator)  # an earlier test may have left blocks to be copied
    files.put("safe")
    files.put("single", copies=1, via="worker2")
    lab.master.ssh("sudo systemctl stop hadoop-secondarynamenode")
    lab.workers[0].ssh("printf '#!/bin/sh\\necho ruby 2.0.0' | sudo install /dev/stdin /usr/local/bin/ruby")
    lab.workers[1].kill()
    try:
        problems = operator.problems()
    finally:
        lab.workers[0].ssh("sudo rm /usr/local/bin/ruby")
    assert "worker2 does not answer" in problems
    assert "the secondarynamenode is down: run `mrctl cluster start`" in problems
    assert "ruby is not the same everywhere: 2.0.0 on worker1" in problems

    # The NameNode still counts it as alive.
    refusal = operator.refused("remove-node", "worker2", "--fewer-copies")
    assert (f"{files.folder}/single" in refusal, "pass --lose-data" in refusal) == (True, True), refusal

    assert "going on without worker2" in operator("stop").stderr
    assert [host.ssh(RUNNING).stdout for host in lab.nodes[:2]] == ["", ""]
    assert "the namenode is down" in operator.problems()
    assert f"{files.folder}/single" in operator("start").stderr
    assert "have no sound copy" in operator.problems()
    files.put("later")
    assert operator.mrctl("fs", "cat", f"{files.folder}/safe").stdout.decode() == files.contents["safe"]

    lab.workers[1].boot()
    operator("start")
    wait_until_sound(operator)
    files.check(operator.mrctl)


@pytest.mark.long
def test_a_worker_leaves_and_comes_back(lab, operator, files):
    files.put("both")
    files.put("single", copies=1, via="worker2")
    inventory = lab.inventory.read_bytes()
    assert "pass --fewer-copies" in operator.refused("remove-node", "worker2")

    report = json.loads(operator("remove-node", "worker2", "--fewer-copies", "--json").stdout)
    try:
        assert (report["workers"], report["drained"]) == (["worker1"], ["worker2"])
        assert lab.workers[1].ssh("pgrep java; sudo find /var/lib/hadoop -type f").stdout == ""
        files.check(operator.mrctl)
        assert workers(operator) == ["worker1"]
        assert roster.load("lab").removed == ["worker2"]
        readmitted = plain_ansible(lab, "preflight.yml")
        assert (readmitted.returncode, "add-node" in readmitted.stdout) == (2, True), readmitted.stdout
    finally:
        operator("add-node", "worker2")
    assert workers(operator) == ["worker1", "worker2"]
    assert (roster.load("lab"), lab.inventory.read_bytes()) == (roster.Roster(), inventory)
    wait_until_sound(operator)
    files.check(operator.mrctl)


@pytest.mark.long
def test_a_lost_master_comes_back_on_a_bare_host(lab, operator, files):
    files.put("one", "two")
    backup = Path(operator("backup").stdout.decode().strip())
    assert (stat.S_IMODE(backup.stat().st_mode), list(backup.parent.iterdir())) == (0o600, [backup])
    assert "may be newer than the backup" in operator.refused("restore", backup, "--discard-newer")
    files.put("too-late")

    lab.master.remove()
    lab.add("master")
    try:
        refusal = operator.refused("restore", backup)
        assert ("written after the backup" in refusal, "pass --discard-newer" in refusal) == (True, True), (
            refusal
        )
        assert lab.master.ssh("test -e /etc/hadoop", check=False).returncode
    finally:
        operator("restore", backup, "--discard-newer")
    assert operator.mrctl("fs", "ls", f"{files.folder}/too-late").returncode
    del files.contents["too-late"]
    files.put("new")  # its blocks must not be taken for those that were given up
    files.check(operator.mrctl)
    wait_until_sound(operator)
    job = operator.mrctl("run", "--mapper", "wc -c", "--input", f"hdfs:{files.folder}/one")
    assert int(job.stdout) >= 1_200_000, job.stderr


@pytest.mark.long
def test_a_restart_asks_about_jobs_and_keeps_data_readable(lab, operator, files):
    files.put("one", "two")
    job = operator.mrctl("run", "--mapper", "sleep 3000", "--detach", input=b"x\n")
    assert job.returncode == 0, job.stderr
    until(lambda: json.loads(operator("status", "--json").stdout)["jobs_running"])
    assert "pass --yes" in operator.refused("stop")
    declined = answering(operator.mrctl, "no", "restart")
    assert (declined.returncode, "Restart anyway?" in declined.stderr) == (2, True), declined.stderr
    assert "nobody is not in the inventory" in operator.refused("restart", "--host", "nobody")

    master = lab.master.ssh(STARTED + "hadoop-namenode").stdout
    before = [host.ssh(STARTED + "hadoop-datanode").stdout for host in lab.workers]
    with ThreadPoolExecutor() as pool:
        restart = pool.submit(answering, operator.mrctl, "yes", "restart", "--workers")
        while not restart.done():
            files.check(operator.mrctl)
            time.sleep(1)
    assert restart.result().returncode == 0, restart.result().stderr
    operator.mrctl("jobs", "kill", "@")
    assert not {host.ssh(STARTED + "hadoop-datanode").stdout for host in lab.workers} & set(before)
    assert lab.master.ssh(STARTED + "hadoop-namenode").stdout == master

    done = plain_ansible(lab, "restart_cluster.yml", "operations_interrupt_jobs=true")
    assert done.returncode == 0, done.stdout
    assert lab.master.ssh(STARTED + "hadoop-namenode").stdout != master
    files.put("three")
    files.check(operator.mrctl)


@pytest.mark.long
def test_a_new_worker_joins_dies_and_is_retired(lab, operator, files):
    assert "names no worker" in operator.refused("remove-node", "nobody")
    assert "no worker would be left" in operator.refused("remove-node", "worker1", "worker2")
    with lab.extra_host("worker3") as host:
        assert "refused the SSH login" in operator.mrctl("cluster", "add-node", "nobody@worker3").stderr
        assert roster.load("lab") == roster.Roster()
        master = lab.master.ssh(STARTED + "hadoop-namenode").stdout
        operator("add-node", "worker3")
        try:
            assert lab.master.ssh(STARTED + "hadoop-namenode").stdout == master
            assert json.loads(operator("up", "--json").stdout)["workers"] == ["worker1", "worker2", "worker3"]
            files.put("three", via="worker1")
            files.put("single", copies=1, via="worker3")
            host.kill()
            assert "pass --fewer-copies" in operator.refused("remove-node", "worker3", "--lose-data")
        finally:
            done = operator("remove-node", "worker3", "--lose-data", "--fewer-copies", "--json")
    files.delete("single")
    assert (json.loads(done.stdout)["removed"], json.loads(done.stdout)["drained"]) == (["worker3"], [])
    assert (workers(operator), roster.load("lab")) == (["worker1", "worker2"], roster.Roster())
    files.check(operator.mrctl)
    lab.master.ssh("sudo -u hdfs hdfs dfs -setrep 2 /")


@pytest.mark.long
def test_a_restore_names_the_files_that_were_deleted_since(lab, cluster, operator, files, tmp_path):
    files.put("kept", "deleted")
    lab.master.ssh(f"hdfs dfs -cp {files.folder}/kept /tmp/logs/expired")
    # Right after a checkpoint, the image alone holds the NameNode's counters.
    lab.master.ssh("for step in '-safemode enter' -saveNamespace; do sudo -u hdfs hdfs dfsadmin $step; done")
    try:
        assert "someone has put HDFS in safe mode" in operator.problems()
        done = plain_ansible(lab, "backup.yml", f"operations_backup_file={tmp_path}/backup")
    finally:
        lab.master.ssh("sudo -u hdfs hdfs dfsadmin -safemode leave")
    assert done.returncode == 0, done.stdout
    assert "exists already" in operator.refused("backup", "backup")
    registry.save(replace(cluster, cluster_id="some-other"))
    assert "the backup is of another cluster" in operator.refused("restore", "backup")
    registry.save(cluster)

    listing = lab.master.ssh(f"hdfs fsck /user/{lab.user}/{files.folder}/deleted -files -blocks").stdout
    names = " -o ".join(f"-name {name}" for name in re.findall(r"blk_\d+", listing))
    lab.master.ssh("hdfs dfs -rm -skipTrash /tmp/logs/expired")
    files.delete("deleted")
    until(lambda: not any(host.ssh(f"sudo find /var/lib/hadoop/hdfs {names}").stdout for host in lab.workers))
    operator("stop")
    lab.master.ssh("sudo rm -rf /var/lib/hadoop/hdfs/name /var/lib/hadoop/hdfs/checkpoint")
    done = operator("restore", "backup", "--discard-newer", status=1)
    assert "the master is back, but 1 file(s) were deleted" in done.stderr
    assert f"{files.folder}/deleted" in done.stderr
    assert operator.mrctl("fs", "ls", "/tmp/logs/expired").returncode
    files.delete("deleted")
    files.check(operator.mrctl)
