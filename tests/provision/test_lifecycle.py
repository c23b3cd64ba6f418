"""`cluster up`, `status` and `destroy` on the lab."""

import json
import os
import pty
import re
import subprocess
from dataclasses import replace

import pytest

from mrctl_cluster import registry

SERVICE_PIDS = "systemctl show -P MainPID 'hadoop-*' | sort"


def test_a_second_run_changes_nothing_and_keeps_the_data(lab, on_cluster):
    lab.master.ssh("echo kept | hdfs dfs -put -f - kept")
    lab.master.ssh("sudo nft add table inet theirs")
    before = [host.ssh(SERVICE_PIDS).stdout for host in lab.nodes]
    done = on_cluster("cluster", "up", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["changes"] == 0
    assert "] Run a smoke job" in done.stderr
    assert "TASK" not in done.stderr
    assert [host.ssh(SERVICE_PIDS).stdout for host in lab.nodes] == before
    assert lab.master.ssh("hdfs dfs -cat kept").stdout == "kept\n"
    assert "table inet theirs" in lab.master.ssh("sudo nft list tables").stdout


def test_status(lab, on_cluster):
    report = json.loads(on_cluster("cluster", "status", "--json").stdout)
    assert (report["healthy"], report["hadoop_version"]) == (True, "3.5.0")
    assert list(report["workers"]) == ["worker1", "worker2"]
    offered = lab.workers[0].ssh(
        "grep -A1 yarn.nodemanager.resource.memory-mb /etc/hadoop/conf/yarn-site.xml"
    )
    assert f">{report['workers']['worker1']['memory_mb']}<" in offered.stdout
    assert b"worker2  up" in on_cluster("cluster", "status").stdout


def test_status_names_what_is_missing(cluster, on_cluster):
    registry.save(replace(cluster, history_http="master:1", workers=(*cluster.workers, "worker3")))
    done = on_cluster("cluster", "status")
    assert done.returncode == 1
    assert "the historyserver is down" in done.stderr
    assert "the datanode on worker3 is absent" in done.stderr


def test_a_new_master_beside_old_blocks_is_refused(lab, cluster, mrctl, tmp_path):
    inventory = tmp_path / "as saved on {{ windows }}.ini"
    text = lab.inventory.read_text().replace("\nmaster\n", "\nworker1\n")
    inventory.write_text(text, encoding="utf-8-sig", newline="\r\n")
    done = mrctl("cluster", "up", "-i", inventory)
    assert done.returncode == 2
    assert "there is HDFS data on worker1, worker2" in done.stderr
    assert registry.names() == []


def test_an_unknown_host_key_stops_it_until_accepted(lab, cluster, mrctl, tmp_path):
    known = tmp_path / "known_hosts"
    config = tmp_path / "ssh_config"
    config.write_text(f'UserKnownHostsFile {known}\nStrictHostKeyChecking ask\nInclude "{lab.ssh_config}"\n')
    inventory = tmp_path / "hosts.ini"
    text = re.sub(r"-F .*", f"-F {config}", lab.inventory.read_text())
    inventory.write_text(text + "hadoop_data_dir=/srv/elsewhere\n")
    no_shared_connections = {"ANSIBLE_SSH_ARGS": "-o ControlPath=none"}

    done = mrctl("cluster", "up", "-i", inventory, env=no_shared_connections)
    assert (done.returncode, "--accept-new-host-keys" in done.stderr) == (1, True), done.stderr

    done = mrctl("cluster", "up", "-i", inventory, "--accept-new-host-keys", env=no_shared_connections)
    assert "but the node keeps its data in /var/lib/hadoop" in done.stderr
    assert len(known.read_text().splitlines()) == len(lab.nodes)


def test_destroy_spares_the_hosts_of_another_cluster(cluster, on_cluster):
    registry.save(replace(cluster, cluster_id="some-other"))
    done = on_cluster("cluster", "destroy", "--yes")
    assert (done.returncode, "belongs to another cluster" in done.stderr) == (1, True), done.stderr
    assert on_cluster("cluster", "status").returncode == 0


def test_a_host_of_no_cluster_is_neither_taken_over_nor_destroyed(lab, cluster, on_cluster, tmp_path):
    inventory = tmp_path / "other.ini"
    inventory.write_text(
        f"[master]\nused\n[workers]\nused\n[all:vars]\nansible_ssh_common_args=-F {lab.ssh_config}\n"
    )
    with lab.extra_host("used") as host:
        host.ssh("sudo touch /usr/local/bin/yarn")
        taken = on_cluster("cluster", "up", "-i", inventory)
        registry.save(replace(cluster, inventory=str(inventory)))
        destroyed = on_cluster("cluster", "destroy", "--yes")

    assert "would replace: /usr/local/bin/yarn" in taken.stderr
    assert (destroyed.returncode, "nothing was removed" in destroyed.stderr) == (2, True), destroyed.stderr
    assert registry.names() == [cluster.name]


def destroy_typing(mrctl, answer):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, f"{answer}\n".encode())
        return subprocess.run(
            [mrctl.command, "cluster", "destroy"], stdin=terminal, capture_output=True, text=True
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_destroy_needs_the_name_or_yes(cluster, on_cluster):
    assert "nothing was deleted" in destroy_typing(on_cluster, "yes").stderr
    unasked = on_cluster("cluster", "destroy")
    assert (unasked.returncode, "--yes" in unasked.stderr) == (2, True)
    assert registry.names() == [cluster.name]


@pytest.mark.disruptive(wipes=True)
def test_destroy(lab, cluster, on_cluster, node, monkeypatch):
    monkeypatch.setenv("MRCTL_HOME", str(lab.mrctl_home))
    done = destroy_typing(on_cluster, cluster.name)
    assert done.returncode == 0, done.stderr
    assert registry.names() == []
    for host in lab.nodes:
        inside = node(host.name)
        assert inside.run("pgrep java").rc == 1
        assert (
            inside.check_output("sudo find /var/lib/hadoop /etc/hadoop /opt /usr/local/bin ! -type d") == ""
        )
        assert "hadoop" not in inside.check_output("sudo nft list tables; systemctl list-unit-files")
    for host in lab.nodes:
        assert (
            (host.root / "etc/hosts").read_text().startswith(f"127.0.0.1 localhost\n127.0.1.1 {host.name}\n")
        )
