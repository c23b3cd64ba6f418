import pytest

from mrctl.storage.hdfs_errors import check_path
from mrctl.storage.paths import hdfs_path
from mrctl_cluster.errors import UsageError


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (".", "/user/me"),
        ("hdfs:", "/user/me"),
        ("hdfs:a//b/", "/user/me/a/b"),
        ("hdfs:///a", "/a"),
        ("//a", "/a"),
        ("../../..", "/"),
    ],
)
def test_hdfs_paths(text: str, path: str) -> None:
    assert hdfs_path(text, "/user/me") == path


@pytest.mark.parametrize("path", ["/12:00", "/a/..", "/a/./b", "/latin-\udce9"])
def test_names_that_hdfs_cannot_hold(path: str) -> None:
    with pytest.raises(UsageError, match="a name in HDFS cannot"):
        check_path(path)
