"""Web addresses from the many ways to configure them."""

import pytest

from mrctl_cluster.attach_site import Site
from mrctl_cluster.errors import UsageError
from mrctl_cluster.rest import as_list


def test_defaults_follow_the_rpc_hosts() -> None:
    site = Site(
        {
            "head": "big",
            "fs.default.name": "hdfs://${head}:9000/",
            "dfs.namenode.http-address": "0.0.0.0:50070",
            "yarn.resourcemanager.hostname": "${head}",
        }
    )
    assert (site.namenodes(), site.resourcemanagers()) == (["big:50070"], ["big:8088"])
    assert site.history_servers() == ["localhost:19888"]


def test_high_availability_gives_every_candidate() -> None:
    site = Site(
        {
            "fs.defaultFS": "hdfs://prod",
            "dfs.ha.namenodes.prod": "a, b",
            "dfs.namenode.http-address.prod.a": "one:1",
            "dfs.namenode.rpc-address.prod.b": "two:8020",
            "yarn.resourcemanager.ha.enabled": "true",
            "yarn.resourcemanager.ha.rm-ids": "x,y",
            "yarn.resourcemanager.hostname.x": "three",
            "yarn.resourcemanager.webapp.address.y": "four:4",
        }
    )
    assert (site.namenodes(), site.resourcemanagers()) == (["one:1", "two:9870"], ["three:8088", "four:4"])


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({"hadoop.security.authentication": "Kerberos"}, "Kerberos"),
        ({"yarn.http.policy": "HTTPS_ONLY"}, "HTTPS only"),
        ({}, "not HDFS"),
    ],
)
def test_what_cannot_be_attached(properties: dict[str, str], message: str) -> None:
    with pytest.raises(UsageError, match=message):
        Site(properties).check_supported()


def test_the_shapes_of_a_json_list() -> None:
    shapes = [None, "", {}, [], {"id": 1}, [{"id": 1}]]
    assert list(map(as_list, shapes)) == [[], [], [], [], [{"id": 1}], [{"id": 1}]]
