"""How the preflight turns the hosts' reports into a cluster. None of these tests reaches a host."""

import json

import pytest

from tests.roles.support import load

describe_cluster = load("filter_plugins/hadoop_cluster.py").describe_cluster
OFF = "ssh failed: connect to host w2 port 22: No route to host"
NAT = {"10.0.2.15": "10.0.2.0/24"}


def survey(host, place, **changes):
    return {
        **dict.fromkeys(("name", "address", "failure", "rack", "cluster_id"), ""),
        **dict.fromkeys(("local", "has_namenode_state", "has_other_state"), False),
        "host": host,
        "ssh_host": host,
        "nodename": host,
        "networks": {f"192.0.2.{place}": "192.0.2.0/24"},
        "clock_offset_s": 0.5,
        "container_mb": 2048,
        "retired": [],
        **changes,
    }


def silent(host, failure=OFF):
    return {"host": host, "ssh_host": host, "name": "", "address": "", "failure": failure}


def plan(master, *workers, **intent):
    groups = {"master": [master["host"]], "workers": [worker["host"] for worker in workers]}
    return describe_cluster([master, *workers], groups, **intent)


@pytest.fixture
def built():
    """The reports of a cluster that exists."""
    hosts = [survey("m", 1), survey("w1", 2), survey("w2", 3)]
    roster = json.loads(plan(*hosts)["roster_text"])["members"]
    master, *workers = ({**host, "cluster_id": "c1"} for host in hosts)
    return {**master, "roster": roster, "has_namenode_state": True}, *(
        {**worker, "has_other_state": True} for worker in workers
    )


@pytest.mark.parametrize(
    ("first", "ssh_host", "chosen"),
    [
        (lambda place: NAT, "127.0.0.1", "192.0.2.{}"),
        (lambda place: {f"198.51.{place}.7": f"198.51.{place}.0/24"}, "a-name", "192.0.2.{}"),
        (lambda place: {f"198.51.100.{place}": "198.51.100.0/24"}, "a-name", "198.51.100.{}"),
        (lambda place: {f"198.51.100.{place}": "198.51.100.0/24"}, "192.0.2.{}", "192.0.2.{}"),
    ],
    ids=["a shared NAT address", "one common network", "the default route", "the address in the inventory"],
)
def test_of_two_interfaces_the_right_one_is_chosen(first, ssh_host, chosen):
    hosts = [survey(f"h{place}", place, ssh_host=ssh_host.format(place)) for place in (1, 2, 3)]
    cluster = plan(*({**host, "networks": first(i) | host["networks"]} for i, host in enumerate(hosts, 1)))
    assert (cluster["addresses"], cluster["problems"]) == ([chosen.format(i) for i in (1, 2, 3)], {})


def test_a_node_keeps_its_address_when_it_gains_another(built):
    hosts = [
        {**host, "networks": {f"10.1.0.{i}": "10.1.0.0/24", **host["networks"]}}
        for i, host in enumerate(built)
    ]
    assert plan(*hosts)["addresses"] == ["192.0.2.1", "192.0.2.2", "192.0.2.3"]


def test_names_that_java_refuses_are_replaced():
    cluster = plan(survey("Head", 1), survey("192.0.2.2", 2, nodename="debian"), survey("my_node", 3))
    assert (cluster["master"], cluster["worker_names"]) == ("head", ["node-192-0-2-2", "node-192-0-2-3"])
    assert cluster["problems"] == {}


def test_one_local_host_needs_no_network():
    here = survey("here", 1, local=True, networks={})
    cluster = plan(here, here)
    assert (cluster["hosts_text"], cluster["problems"]) == ("127.0.0.1 localhost\n", {})


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"name": "my_node"}, "is not a legal host name"),
        ({"name": "w1\n"}, "is not a legal host name"),
        ({"name": "M"}, "the name 'm' is used twice"),
        ({"address": "192.0.2.99"}, "does not have the IPv4 address"),
        ({"address": "127.0.0.1"}, "does not have the IPv4 address"),
        ({"networks": {}}, "shows no IPv4 address"),
        ({"networks": {"192.0.2.1": "192.0.2.0/24"}}, "two hosts in the inventory have the address"),
        ({"nodename": "localhost"}, "hostnamectl set-hostname w1"),
        ({"clock_offset_s": -400}, "400 s behind the others"),
    ],
)
def test_a_hosts_problem_is_named(changes, told):
    problem = plan(survey("m", 1), survey("w1", 2, **changes))["problems"]["w1"]
    assert told in problem
    assert len(problem.splitlines()) == 2


def test_the_controllers_own_clock_may_be_wrong():
    assert plan(survey("m", 1, clock_offset_s=900), survey("w1", 2, clock_offset_s=901))["problems"] == {}


def test_a_dead_worker_stays_a_member(built):
    master, w1, _ = built
    cluster = plan(master, w1, silent("w2"))
    assert (cluster["problems"], cluster["absent"], cluster["expected_workers"]) == ({}, {"w2": OFF}, ["w1"])
    assert cluster["roster_text"] == plan(*built)["roster_text"]


@pytest.mark.parametrize("host", [silent("w3"), silent("w2", "ssh failed: Host key verification failed.")])
def test_a_new_or_doubtful_host_must_answer(built, host):
    others = [each for each in built if each["host"] != host["host"]]
    assert list(plan(*others, host)["problems"]) == [host["host"]]


def test_inventories_that_would_lose_data_are_refused(built):
    master, w1, w2 = built
    wiped = {**master, "has_namenode_state": False}
    assert "mrctl cluster remove-node w2" in plan(master, w1)["problems"]["m"]
    assert "w2 (192.0.2.3) may hold" in plan(master, w1, survey("w2", 9))["problems"]["m"]
    assert "HDFS data on w1, w2" in plan(wiped, w1, w2)["problems"]["m"]
    assert "HDFS data on w1, w2" in plan(wiped, silent("w1"), silent("w2"))["problems"]["m"]
    assert "HDFS data on w1, w2" in plan(survey("new", 9), w1, w2)["problems"]["new"]
    assert "is not the master" in plan(survey("new", 9), master)["problems"]["m"]
    assert "2 different clusters" in plan(master, w1, {**w2, "cluster_id": "c2"})["problems"]["m"]
    assert "was removed from the cluster" in plan({**master, "retired": ["w2"]}, w1, w2)["problems"]["m"]


def test_what_is_meant_is_allowed(built):
    master, w1, w2 = built
    assert plan(master, w1, {**w2, "host": "renamed"})["problems"] == {}
    assert plan(master, w1, survey("w2", 3))["problems"] == {}  # installed anew
    assert plan({**master, "has_namenode_state": False}, w1, w2, restoring=True)["problems"] == {}
    for still_listed in ([], [w2], [silent("w2")]):
        cluster = plan(master, w1, *still_listed, retire=["w2"])
        assert (cluster["problems"], cluster["addresses"]) == ({}, ["192.0.2.1", "192.0.2.2"])


def test_only_a_known_workers_new_rack_counts_as_a_move(built):
    master, w1, w2 = built
    assert plan(*built, survey("w3", 4, rack="b"))["rack_moves"] == 0
    assert plan(master, w1, {**w2, "rack": "b"})["rack_moves"] == 1


@pytest.mark.parametrize(("workers", "batch"), [(1, 1), (3, 1), (8, 2), (200, 2)])
def test_a_batch_leaves_a_copy_of_each_block(workers, batch):
    assert plan(survey("m", 1), *(survey(f"w{i}", i + 2) for i in range(workers)))["batch"] == batch
