"""`cluster doctor`, `logs` and `ssh`."""

import json
import signal
import time
from dataclasses import replace

import pytest

from mrctl_cluster import registry


def test_doctor_looks_at_everything(operator):
    report = json.loads(operator.mrctl("cluster", "doctor", "--json").stdout)
    assert list(report["checks"]) == ["services", "safe_mode", "blocks", "disks", "clocks", "interpreters"]
    assert "skipped" not in report["checks"].values()
    assert (report["checks"]["services"], report["checks"]["clocks"], report["unchecked"]) == ("ok", "ok", [])


def test_doctor_on_an_attached_cluster_says_what_it_left_out(cluster, operator):
    registry.save(replace(cluster, inventory=None, nodes=(), workers=(), history_http="master:1"))
    done = operator("doctor", status=1)
    assert b"the historyserver is down\n  fix: tell the cluster's administrator" in done.stdout
    assert b"clocks        ok\ninterpreters  skipped" in done.stdout
    assert "Not checked: the interpreters" in done.stderr
    assert "is attached" in operator.refused("logs")
    assert "is attached" in operator.refused("stop")


def test_logs(operator):
    lines = [
        json.loads(line) for line in operator("logs", "datanode", "-n", "3", "--json").stdout.splitlines()
    ]
    assert sorted((line["host"], line["service"]) for line in lines) == [
        *[("worker1", "datanode")] * 3,
        *[("worker2", "datanode")] * 3,
    ]
    assert b"Starting NameNode" in operator("logs", "namenode", "-n", "10000000").stdout
    assert {line.split(b" | ")[0] for line in operator("logs", "--host", "worker2").stdout.splitlines()} == {
        b"worker2 datanode",
        b"worker2 nodemanager",
    }
    assert "worker1 runs no namenode" in operator.refused("logs", "namenode", "--host", "worker1")
    assert "no service named hdfs" in operator.refused("logs", "hdfs")


def test_following_a_log_leaves_nothing_behind(lab, on_cluster):
    with on_cluster.start("cluster", "logs", "datanode", "--host", "worker1", "-f", "-n", "1") as process:
        process.stdout.readline()
        lab.workers[0].ssh("printf 'mark \\033[2J\\n' | sudo tee -a /var/log/hadoop/hdfs/datanode.log")
        assert next(line for line in process.stdout if line.startswith(b"mark")) == b"mark \\x1b[2J\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    deadline = time.monotonic() + 120
    while lab.workers[0].ssh("pgrep -x tail", check=False).stdout:
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.mark.parametrize("logins_known", [True, False])
def test_ssh(cluster, operator, logins_known):
    if not logins_known:
        registry.save(replace(cluster, nodes=()))
    assert operator("ssh", "--", "hostname").stdout == b"master\n"
    assert operator("ssh", "worker2", "--", "hostname; exit 7", status=7).stdout == b"worker2\n"
    assert operator("ssh", "worker1", "--", "printf", "%s|", "a b", "$HOME", "--").stdout == b"a b|$HOME|--|"
    assert operator.mrctl("cluster", "ssh", "worker1", input=b"hostname\n").stdout.endswith(b"worker1\n")


def test_logs_with_a_sudo_password(lab, cluster, on_cluster):
    with lab.extra_host("asks") as host:
        host.ssh(
            "sudo sh",
            input="mkdir -p /var/log/hadoop/hdfs; echo line > /var/log/hadoop/hdfs/datanode.log\n"
            f"echo '{lab.user}:a $b' | chpasswd; echo '{lab.user} ALL=(ALL) ALL' > /etc/sudoers.d/lab\n",
        )
        node = replace(cluster.nodes[-1], name="asks", ssh=replace(cluster.gateway, host="asks"))
        registry.save(replace(cluster, nodes=(node,)))
        right = on_cluster("cluster", "logs", "datanode", "-K", input=b"a $b\n")
        wrong = on_cluster("cluster", "logs", "datanode", "-K", "--follow", input=b"a\n")
        without = on_cluster("cluster", "logs", "datanode")
    assert right.stdout == b"line\n", right.stderr
    assert (wrong.returncode, "1 incorrect password attempt" in wrong.stderr) == (1, True), wrong.stderr
    assert (without.returncode, "pass -K" in without.stderr) == (1, True)
