"""HDFS in trouble: over quota, in safe mode, and with DataNodes out of reach."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from mrctl.storage.session import Session
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.rest import Http, Socket
from tests.conftest import Mrctl
from tests.lab.lab import Lab


def dfsadmin(lab: Lab, args: str) -> None:
    lab.master.ssh(f"cd / && sudo -u hdfs hdfs dfsadmin {args}")


def test_a_listing_longer_than_one_page(lab: Lab, hdfs: WebHdfs, remote: str) -> None:
    names = [f"{n:04}" for n in range(1010)]
    lab.master.ssh(f"seq -f '{remote}/%04g' 0 1009 | xargs hdfs dfs -mkdir")
    assert [entry.name for entry in hdfs.list(remote)] == names


def test_quota(lab: Lab, hdfs: WebHdfs, on_cluster: Mrctl, remote: str) -> None:
    dfsadmin(lab, f"-setSpaceQuota 1m {remote}")
    with pytest.raises(OSError, match="quota") as caught:
        hdfs.write(f"{remote}/small", [b"x"])
    assert caught.value.errno == errno.EDQUOT
    hdfs.delete(f"{remote}/small")
    result = on_cluster("fs", "put", "-", f"{remote}/big", input=bytes(30 << 20))
    assert result.returncode == 1
    assert f"{remote}/big: HDFS quota exceeded" in result.stderr
    assert list(hdfs.list(remote)) == []


@contextmanager
def losing(session: Session, lost: set[str], opened: list[tuple[str, Socket]]) -> Iterator[WebHdfs]:
    """HDFS, with the route to the hosts in `lost` gone."""

    def opener(host: str, port: int) -> Socket:
        opened.append((host, session.gateway.open_socket(host, 1 if host in lost else port)))
        return opened[-1][1]

    http = Http(opener)
    yield WebHdfs(session.cluster.namenode_http, session.cluster.user, http)
    http.close()


def test_a_read_and_later_writes_turn_to_another_datanode(session: Session, remote: str) -> None:
    data, lost, opened = os.urandom(20 << 20), set(), []
    session.hdfs.write(f"{remote}/file", [data])
    with losing(session, lost, opened) as hdfs:
        chunks = hdfs.read(f"{remote}/file")
        first = next(chunks)
        datanode, connection = opened[-1]
        lost.add(datanode)
        connection.close()
        assert first + b"".join(chunks) == data
        for n in range(12):
            assert hdfs.write(f"{remote}/{n}", [b"x"]) == 1
        lost.update(host for host, _ in opened[1:])
        with pytest.raises(UnreachableError, match="does not answer"):
            hdfs.write(f"{remote}/none", [b"x"])
        lost.clear()
        assert b"".join(hdfs.read(f"{remote}/0")) == b"x"


@pytest.mark.disruptive
def test_safe_mode(lab: Lab, hdfs: WebHdfs, remote: str) -> None:
    dfsadmin(lab, "-safemode enter")
    try:
        for change in (lambda: hdfs.mkdir(f"{remote}/new"), lambda: hdfs.write(f"{remote}/new", [b"x"])):
            with pytest.raises(MrctlError, match="safe mode"):
                change()
    finally:
        dfsadmin(lab, "-safemode leave")


@pytest.mark.disruptive
def test_a_datanode_dies_before_the_namenode_knows(
    lab: Lab, on_cluster: Mrctl, remote: str, tmp_path: Path
) -> None:
    (tmp_path / "files").mkdir()
    for n in range(10):
        (tmp_path / f"files/{n}").write_text(str(n))
    assert on_cluster("fs", "put", "files", f"{remote}/before").returncode == 0
    worker = lab.workers[0]
    worker.ssh("sudo systemctl stop hadoop-datanode")
    try:
        put = on_cluster("fs", "put", "files", f"{remote}/after")
        assert put.returncode == 0, put.stderr
        assert on_cluster("fs", "cat", f"{remote}/before", f"{remote}/after").stdout == b"0123456789" * 2
    finally:
        worker.ssh("sudo systemctl start hadoop-datanode")
        worker.ssh("timeout 120 sh -c 'until ss -ltn | grep -q :9867; do sleep 0.2; done'")
