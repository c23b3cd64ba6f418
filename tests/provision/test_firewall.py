"""Hadoop's ports, as seen from a lab host that is no member."""

import json
import time
from contextlib import contextmanager

import pytest

PROBE = """
import json, socket, sys
from concurrent.futures import ThreadPoolExecutor
def is_open(target):
    try:
        socket.create_connection(tuple(target), 2).close()
    except OSError:
        return False
    return True
targets = json.load(sys.stdin)
with ThreadPoolExecutor(len(targets)) as pool:
    print(json.dumps([target for target, found in zip(targets, pool.map(is_open, targets)) if found]))
"""


@pytest.fixture(scope="module")
def stranger(lab, cluster):
    with lab.extra_host("stranger") as host:
        yield host


def reachable(source, targets, account=None):
    sudo = f"sudo -u {account}" if account else ""
    found = source.ssh(f"{sudo} python3 -c '{PROBE}'", input=json.dumps(sorted(targets))).stdout
    return set(map(tuple, json.loads(found)))


def assert_closed_to(stranger, lab):
    hadoop = set()
    for host in lab.nodes:
        lines = host.ssh("sudo ss -Hltnp").stdout.splitlines()
        addresses = [line.split()[3] for line in lines if '"java"' in line]
        hadoop |= {(host.address, int(each.rpartition(":")[2])) for each in addresses if "127." not in each}
    fixed = {(lab.master.address, 8088), (lab.master.address, 8020), (lab.workers[1].address, 9866)}
    assert reachable(lab.workers[0], fixed) == fixed <= hadoop
    ssh = {(host.address, 22) for host in lab.nodes}
    assert reachable(stranger, hadoop | ssh) == ssh


@contextmanager
def listener(host, account, port):
    unit = f"listener-{port}"
    server = f"python3 -m http.server -b :: -d /srv {port}"
    host.ssh(f"sudo systemd-run --collect --unit={unit} --uid={account} {server}")
    try:
        host.ssh(f"timeout 60 sh -c 'until ss -Hltn sport = :{port} | grep -q .; do sleep 0.1; done'")
        yield {(host.address, port), (host.address6, port)}
    finally:
        host.ssh(f"sudo systemctl stop {unit}")


def test_each_node_lists_the_members_and_no_one_else(lab, node):
    for host in lab.nodes:
        listed = json.loads(node(host.name).check_output("sudo nft --json list set inet hadoop members"))
        assert set(listed["nftables"][-1]["set"]["elem"]) == {each.address for each in lab.nodes}


def test_only_members_reach_hadoop(lab, stranger):
    assert_closed_to(stranger, lab)


def test_a_port_that_a_task_opens_is_closed_and_other_services_are_not(lab, stranger):
    worker = lab.workers[0]
    with listener(worker, "yarn", 7001) as task, listener(worker, "nobody", 7002) as other:
        assert reachable(stranger, task | other) == other
        assert (worker.address, 7001) in reachable(lab.master, task)


def test_the_rules_outlive_the_system_firewall_service(lab, stranger):
    for action in ("start", "reload", "stop"):
        lab.master.ssh(f"sudo systemctl {action} nftables")
        assert not reachable(stranger, {(lab.master.address, 8088)})


@pytest.mark.disruptive
def test_after_a_power_cut_the_cluster_is_back_and_closed(lab, stranger, on_cluster):
    lab.master.ssh("echo kept | hdfs dfs -put -f - before-the-cut")
    for host in lab.nodes:
        host.kill()
    for host in lab.nodes:
        host.boot()
    for _ in range(120):
        if (status := on_cluster("cluster", "status")).returncode == 0:
            break
        time.sleep(2)
    assert status.returncode == 0, status.stderr
    assert_closed_to(stranger, lab)
    assert lab.master.ssh("hdfs dfs -cat before-the-cut").stdout == "kept\n"
