"""`cluster attach`, on a Hadoop 3.4.2 that mrctl did not build."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from mrctl_cluster import registry
from tests.attach import stranger
from tests.conftest import Mrctl, Result
from tests.lab.host import Host
from tests.lab.lab import Lab

Attach = Callable[..., Result]


@pytest.fixture(scope="module")
def grid(lab: Lab) -> Iterator[Host]:
    with lab.extra_host("grid", "bookworm") as host:
        stranger.build(host)
        yield host


@pytest.fixture
def attach(mrctl: Mrctl, lab: Lab, grid: Host) -> Attach:
    return lambda *args: mrctl("cluster", "attach", f"{stranger.USER}@grid", "-F", lab.ssh_config, *args)


def test_it_finds_everything_and_changes_nothing(attach: Attach, mrctl: Mrctl, grid: Host) -> None:
    owned = f"sudo find / -xdev -user {stranger.USER} -printf '%p %T@\\n'"
    before = grid.ssh(owned).stdout
    result = attach()
    assert result.returncode == 0, result.stderr
    assert "Hadoop 3.4.2" in result.stderr
    assert "warning" not in result.stderr
    assert grid.ssh(owned).stdout == before
    assert registry.current() is None
    cluster = registry.load("grid")
    assert (cluster.user, cluster.hadoop_conf_dir) == (stranger.USER, stranger.CONF)
    assert (cluster.namenode_http, cluster.history_http) == ("localhost:50070", "localhost:19888")
    assert cluster.streaming_jar == f"{stranger.HOME}/share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar"
    assert json.loads(mrctl("fs", "ls", "--json", "--cluster", "grid").stdout) == []


def test_files_and_a_word_count(attach: Attach, mrctl: Mrctl, tmp_path: Path) -> None:
    attach("--name", "campus")
    mrctl("cluster", "use", "campus")
    name = "to be 50%+é.txt"
    (tmp_path / name).write_text("to be or\nnot to be\n")
    assert f"hdfs:/people/student/{name}" in mrctl("fs", "put", name).stderr
    job = mrctl("run", "--mapper", "tr ' ' '\\n'", "--reducer", "uniq -c", "--input", f"hdfs:{name}")
    assert job.returncode == 0, job.stderr
    assert "campus" in job.stderr.splitlines()[0]
    assert job.stdout.split() == b"2 be 1 not 1 or 2 to".split()
    stock = mrctl("streaming", "-input", name, "-output", "counted", "-mapper", "cat", "-reducer", "wc -l")
    assert stock.returncode == 0, stock.stderr
    assert mrctl("jobs", "results").stdout == b"2\t\n"
    assert "to the trash" in mrctl("fs", "rm", name).stderr


def test_a_name_in_use_is_not_taken_over(attach: Attach) -> None:
    assert attach().returncode == 0
    before = registry.load("grid")
    assert "already a cluster named grid" in attach("--port", "22").stderr
    assert registry.load("grid") == before


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({"hadoop.security.authentication": "kerberos"}, "uses Kerberos"),
        (
            {"fs.defaultFS": "hdfs://localhost", "dfs.namenode.http-address": "localhost:1"},
            "no NameNode answers",
        ),
    ],
)
def test_configurations_that_are_refused(attach: Attach, grid: Host, properties: dict, message: str) -> None:
    grid.ssh("mkdir -p /tmp/other && cat > /tmp/other/core-site.xml", input=stranger.site_xml(properties))
    assert message in attach("--conf-dir", "/tmp/other").stderr
    assert registry.names() == []


def test_what_is_missing_is_named(attach: Attach, grid: Host) -> None:
    assert "with --hadoop" in attach("--hadoop", "/nowhere").stderr
    assert "with --streaming-jar" in attach("--streaming-jar", "/nowhere").stderr
    python = grid.root / "usr/bin/python3"
    hidden = python.rename(python.with_name("hidden"))
    try:
        result = attach()
    finally:
        hidden.rename(python)
    assert result.returncode == 2
    assert "needs Python 3.9" in result.stderr
