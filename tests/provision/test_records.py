"""Cluster records as earlier releases, later ones and accidents leave them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from mrctl_cluster import registry, sources
from mrctl_cluster.errors import UsageError
from mrctl_cluster.playbook import Ansible
from mrctl_cluster.record import Node, SshTarget

STORED = (Path(__file__).parent / "stored/prod.json").read_text()  # written by mrctl 0.1.0


def store(mrctl, text):
    (mrctl.home / "clusters").mkdir()
    (mrctl.home / "clusters/prod.json").write_text(text)


def altered(**values):
    return json.dumps({**json.loads(STORED), **values})


def test_a_record_of_the_first_release_opens_whole(mrctl):
    store(mrctl, STORED)
    cluster = registry.load("prod")
    assert cluster.gateway == SshTarget("node1", ("-l", "ops", "-p", "2222"))
    assert (cluster.source, cluster.workers, cluster.nodes) == ("inventory", ("node2", "node3"), ())
    assert mrctl("cluster", "use", "prod").returncode == 0

    grown = replace(cluster, nodes=(Node("a", "node-a", ("master",), cluster.gateway),))
    registry.save(grown)
    assert registry.load("prod") == grown
    before, after = json.loads(STORED), json.loads((mrctl.home / "clusters/prod.json").read_text())
    assert before.pop("gateway").items() <= after["gateway"].items()
    assert before.items() <= after.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STORED[:100], "is damaged"),
        ("", "is damaged"),
        ("[]", "it names no format"),
        ('{"format": 1}', "it lacks 'gateway'"),
        (altered(format="1"), "it names no format"),
        (altered(workers="node2"), 'workers cannot be "node2"'),
        (altered(inventory=7), "inventory cannot be 7"),
        (altered(gateway={"args": []}), "it lacks 'host'"),
        (altered(source="cloud"), 'source cannot be "cloud"'),
        (altered(format=2), "written by a newer mrctl (format 2)"),
    ],
    ids=range(10),
)
def test_a_record_that_cannot_be_used_is_explained(mrctl, text, message):
    store(mrctl, text)
    done = mrctl("cluster", "up", "--name", "prod")
    assert (done.returncode, message in done.stderr, "prod.json" in done.stderr) == (2, True, True), (
        done.stderr
    )
    assert (mrctl.home / "clusters/prod.json").read_text() == text


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 1, "ad', "damaged"), ('{"format": 2}', "newer mrctl")]
)
def test_a_roster_that_cannot_be_used_stops_every_playbook(mrctl, tmp_path, text, message):
    store(mrctl, STORED)
    registry.roster_path("prod").write_text(text)
    with pytest.raises(UsageError, match=message):
        Ansible(name="prod", inventory=tmp_path / "none", on_stage=print).run("destroy.yml", {})
    assert registry.roster_path("prod").read_text() == text


def test_a_damaged_record_does_not_block_another_cluster(mrctl, tmp_path):
    store(mrctl, "{")
    (tmp_path / "test.ini").touch()
    assert sources.from_file(tmp_path / "test.ini", None).name == "test"
