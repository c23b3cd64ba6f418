"""Clusters of their own: on awkward hosts, and one that the first release built."""

import json
import subprocess
from contextlib import ExitStack

import pytest

from mrctl_cluster import distribution, registry
from tests.provision.support import CHECKOUT, COUNTS, WORD_COUNT, WORDS, passed, write_like_apache
from tests.provision.test_firewall import reachable
from tests.roles.support import (
    ansible_playbook,
    apt_install,
    changes_in,
    eventually,
    restarted,
    service_pids,
    write_inventory,
)

pytestmark = pytest.mark.long
FIRST_RELEASE = "ad902cd"


def test_a_cluster_of_the_first_release_upgrades_in_place(own_cluster, lab, mrctl, tmp_path):
    subprocess.run(
        f"git archive {FIRST_RELEASE} playbooks | tar -xC '{tmp_path}'", shell=True, cwd=CHECKOUT, check=True
    )
    archive = (distribution.cached() or distribution.build()).path
    with lab.extra_host("old-a", "bookworm") as head, lab.extra_host("old-b", "bookworm") as other:
        groups = {"master": ["old-a"], "workers": ["old-a", "old-b"]}
        inventory = write_inventory(lab, tmp_path / "old.json", groups)
        ansible_playbook(
            inventory, "-e", f"hadoop_archive={archive}", playbook=tmp_path / "playbooks/site.yml"
        )
        head.ssh("echo b a b | hdfs dfs -put - words")
        cluster_id = json.loads(head.ssh("cat /etc/hadoop/node.json").stdout)["cluster_id"]

        smaller = write_inventory(lab, tmp_path / "smaller.json", {**groups, "workers": ["old-a"]})
        assert "remove-node old-b" in mrctl("cluster", "up", "-i", smaller).stderr
        passed(mrctl("cluster", "up", "-i", inventory, "--check"))
        passed(mrctl("cluster", "up", "-i", inventory))
        assert registry.load().cluster_id == cluster_id
        assert passed(mrctl(*WORD_COUNT, "--input", "hdfs:words")).stdout == COUNTS
        assert changes_in(ansible_playbook(inventory, "--check", "--diff")) == 0

        # From there to another distribution, in Apache's layout.
        [before] = other.ssh("readlink /opt/hadoop").stdout.split()
        ansible_playbook(inventory, "-e", f"hadoop_archive={write_like_apache(tmp_path / 'apache.tar.gz')}")
        assert passed(mrctl(*WORD_COUNT, "--input", "hdfs:words")).stdout == COUNTS
        [now] = other.ssh("readlink /opt/hadoop").stdout.split()
        assert now != before
        assert set(other.ssh("ls -d /opt/hadoop-dist/*").stdout.split()) == {
            now,
            "/opt/hadoop-dist/classes.jsa",
        }


def test_awkward_hosts(own_cluster, lab, mrctl, tmp_path):
    """Known by their addresses alone, with a second interface, and behind firewalld and ufw."""
    with ExitStack() as stack:
        head, walled, late = (stack.enter_context(lab.extra_host(f"odd-{name}")) for name in "abc")
        apt_install(head, "firewalld netbase")
        head.ssh("sudo systemctl enable --now firewalld && sudo firewall-cmd --state")
        apt_install(walled, "ufw")
        walled.ssh("sudo ufw allow 22/tcp && sudo ufw --force enable && sudo systemctl enable ufw")
        for host in (head, walled):
            host.ssh("sudo systemd-run python3 -m http.server -d /srv 7003")
            host.ssh("sudo ip link add nat0 type veth peer nat1 && sudo ip address add 10.0.2.15/24 dev nat0")
        disks = {walled.address: {"hadoop_data_disks": ["/srv/disk1/", "/srv/disk2"]}}
        variables = {"languages_extra": ["r", "node", "c"]}

        def up(*workers):
            groups = {"master": [head.address], "workers": [host.address for host in workers]}
            return mrctl(
                "cluster",
                "up",
                "-i",
                write_inventory(lab, tmp_path / "odd.json", groups, variables, disks),
                "--json",
            )

        passed(up(head, walled))
        hadoop = {(head.address, 8088), (head.address, 9866), (walled.address, 9866)}
        others = {(head.address, 7003), (walled.address, 7003)}
        assert reachable(late, hadoop | others) == set()
        assert reachable(head, {(walled.address, 7003)}) | reachable(walled, {(head.address, 7003)}) == set()
        languages = """Rscript -e 'cat(6 * 7, "\\n", sep="")'; node -p '6 * 7'
            echo 'int main() { puts("42"); }' | gcc -include stdio.h -xc -o answer - && ./answer"""
        assert passed(mrctl("run", "--mapper", languages, input=WORDS)).stdout == b"42\n" * 3
        assert walled.ssh(
            "sudo find /srv/disk? -name 'blk_*.meta' -printf '%H\\n' | sort -u"
        ).stdout.split() == ["/srv/disk1", "/srv/disk2"]

        # A third worker restarts nothing.
        variables.clear()
        before = service_pids([head, walled])
        passed(up(head, walled, late))
        assert restarted(before, [head, walled]) == set()
        assert reachable(late, hadoop | others) == hadoop
        assert json.loads(passed(up(head, walled, late)).stdout)["changes"] == 0

        head.ssh("echo kept | hdfs dfs -put - kept")

        # After a power cut, with files that never reached the disk, and /etc/hosts as cloud-init writes it.
        for host in (head, walled, late):
            host.kill()
            (host.root / "etc/hosts").write_text(f"127.0.0.1 localhost\n127.0.1.1 {host.name}\n")
            for state in host.root.glob("var/lib/hadoop/yarn/rm-state/*/RMAppRoot/*/application_*"):
                state.write_bytes(b"")
            host.boot()
        eventually(lambda: mrctl("cluster", "status").returncode == 0)
        assert passed(mrctl("run", "--mapper", "cat", "--input", "hdfs:kept")).stdout == b"kept\n"
        assert "Status: active" in walled.ssh("sudo ufw status").stdout

        late.kill()
        assert f"{late.address} keeps its Hadoop files" in passed(mrctl("cluster", "destroy", "--yes")).stderr
        assert "Hadoop" not in walled.ssh("sudo ufw status").stdout
        assert walled.ssh("sudo find /srv/disk? -mindepth 1").stdout == ""
        assert "hadoop" not in head.ssh("sudo firewall-cmd --get-policies").stdout
