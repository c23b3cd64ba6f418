"""Cluster records, and `cluster list`, `use` and `detach`."""

import json
import re

import pytest

from mrctl_cluster import registry
from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import state_dir
from mrctl_cluster.record import Cluster, SshTarget
from tests.conftest import Mrctl


def saved(name: str) -> Cluster:
    gateway = SshTarget("gw", ("-p", "2222"))
    cluster = Cluster(name, gateway, "me", "nn:1", "rm:2", None, "/h", "/conf", "/s.jar", hadoop_env=("A=b",))
    registry.save(cluster)
    return cluster


def test_a_record_comes_back_equal_and_is_not_current() -> None:
    assert saved("one") == registry.load("one")
    assert registry.current() is None


def test_a_name_is_never_a_path() -> None:
    with pytest.raises(UsageError, match="cannot be a cluster's name"):
        registry.forget("../one")


def test_list_use_and_detach(mrctl: Mrctl) -> None:
    def current() -> dict[str, bool]:
        return {
            item["name"]: item["current"] for item in json.loads(mrctl("cluster", "list", "--json").stdout)
        }

    for name in ("one", "two", "broken"):
        saved(name)
    (state_dir() / "clusters/broken.json").write_text("{")
    assert mrctl("cluster", "use", "two").returncode == 0
    listed = mrctl("cluster", "list")
    assert re.search(rb"^\*  two +gw +me +attached$", listed.stdout, re.MULTILINE)
    assert "broken is damaged" in listed.stderr
    assert "one, two" in mrctl("cluster", "use", "three").stderr
    assert current() == {"one": False, "two": True}
    mrctl("cluster", "use", "--local")
    assert current() == {"one": False, "two": False}
    mrctl("cluster", "use", "one")
    assert "now run on this machine" in mrctl("cluster", "detach", "one").stderr
    assert current() == {"two": False}
