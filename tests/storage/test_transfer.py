"""Copies that are interrupted, by the user or by the link, between this machine and real HDFS."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from mrctl.storage import transfer
from mrctl.storage.local import LocalStore
from mrctl.storage.session import Session
from mrctl.storage.store import Store
from mrctl.storage.transfer import copy
from mrctl.storage.tree_copy import TreeCopy
from mrctl.storage.webhdfs import WebHdfs
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError
from mrctl_cluster.record import Cluster, SshTarget
from tests.jobs.support import eventually
from tests.lab.lab import Lab
from tests.ssh.relay import Relay, quick_to_give_up

LOCAL = LocalStore()
SIZE = 40 * MB


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(transfer, "PIECE_BYTES", 9 * MB)


@pytest.fixture
def link(lab: Lab) -> Iterator[Relay]:
    with Relay(lab.master.address, delay_s=0.002) as relay:
        yield relay


@pytest.fixture
def far(lab: Lab, cluster: Cluster, link: Relay, request: pytest.FixtureRequest) -> Iterator[WebHdfs]:
    """HDFS across the link."""
    options = [f"HostKeyAlias={lab.master.address}", "BindAddress=127.0.0.1", *quick_to_give_up(request)]
    args = ("-F", str(lab.ssh_config), "-p", str(link.port), *(f"-o{option}" for option in options))
    with Session(dataclasses.replace(cluster, gateway=SshTarget("127.0.0.1", args))) as session:
        yield session.hdfs


def settled_file(path: Path, size: int = SIZE) -> bytes:
    data = os.urandom(size)
    path.write_bytes(data)
    os.utime(path, (1e9, 1e9))
    return data


def content(store: Store, path: str) -> bytes:
    return b"".join(store.read(path))


def interrupt_after(limit: int) -> Callable[[int], None]:
    counts = []

    def on_bytes(count: int) -> None:
        counts.append(count)
        if sum(counts) > limit:
            raise KeyboardInterrupt

    return on_bytes


@pytest.mark.parametrize("fault", ["cut", "silence"])
def test_copies_outlive_the_connection(
    far: WebHdfs, link: Relay, remote: str, tmp_path: Path, fault: str
) -> None:
    data, counts = settled_file(tmp_path / "big"), []
    link.after(SIZE // 2, fault)
    copy(LOCAL, far, [(LOCAL.stat(f"{tmp_path}/big"), f"{remote}/big")], on_bytes=counts.append)
    assert sum(counts) == SIZE
    assert [entry.name for entry in far.list(remote)] == ["big"]
    link.carried = 0
    link.after(SIZE // 2, fault)
    copy(far, LOCAL, [(far.stat(f"{remote}/big"), f"{tmp_path}/back")])
    assert (tmp_path / "back").read_bytes() == data
    assert link.carried < 1.3 * SIZE


def test_small_files_outlive_the_connection(far: WebHdfs, link: Relay, remote: str, tmp_path: Path) -> None:
    files = {str(n): settled_file(tmp_path / str(n), 20_000) for n in range(60)}
    for count in (300_000, 900_000):
        link.after(count, "cut")
    counts = []
    TreeCopy(LOCAL, far, [(LOCAL.stat(str(tmp_path)), f"{remote}/d")], overwrite=False).run(counts.append)
    assert {entry.name: content(far, entry.path) for entry in far.list(f"{remote}/d")} == files
    assert sum(counts) == 60 * 20_000


@pytest.mark.parametrize("upload", [True, False])
def test_a_later_call_resumes(far: WebHdfs, link: Relay, remote: str, tmp_path: Path, upload: bool) -> None:
    data = settled_file(tmp_path / "big")
    if upload:
        source, target, pair = LOCAL, far, (LOCAL.stat(f"{tmp_path}/big"), f"{remote}/copy")
    else:
        far.write(f"{remote}/big", [data])
        time.sleep(2)  # a file this fresh is not trusted to be unchanged
        source, target, pair = far, LOCAL, (far.stat(f"{remote}/big"), f"{tmp_path}/copy")
    with pytest.raises(KeyboardInterrupt):
        copy(source, target, [pair], on_bytes=interrupt_after(SIZE * 9 // 10))
    assert target.stat(pair[1]) is None
    if upload:
        eventually(lambda: far.summary(remote)["length"] > SIZE // 3)
    time.sleep(1)  # what was in flight lands, and the DataNodes close their files
    link.carried = 0
    copy(source, target, [pair])
    assert link.carried < SIZE * 0.7
    assert content(target, pair[1]) == data


def test_a_change_that_keeps_size_and_time_is_not_resumed(tmp_path: Path) -> None:
    settled_file(tmp_path / "big")
    with pytest.raises(KeyboardInterrupt):
        copy(
            LOCAL, LOCAL, [(LOCAL.stat(f"{tmp_path}/big"), f"{tmp_path}/copy")], on_bytes=interrupt_after(MB)
        )
    data = settled_file(tmp_path / "big")
    copy(LOCAL, LOCAL, [(LOCAL.stat(f"{tmp_path}/big"), f"{tmp_path}/copy")])
    assert (tmp_path / "copy").read_bytes() == data
    assert sorted(os.listdir(tmp_path)) == ["big", "copy"]


@pytest.mark.parametrize("size", [MB, SIZE])
def test_a_source_that_changes_on_the_way_gives_no_copy(tmp_path: Path, size: int) -> None:
    settled_file(tmp_path / "file", size)
    pair = (LOCAL.stat(f"{tmp_path}/file"), f"{tmp_path}/copy")
    with pytest.raises(MrctlError, match="changed while"):
        copy(LOCAL, LOCAL, [pair], on_bytes=lambda _: (tmp_path / "file").touch())
    assert os.listdir(tmp_path) == ["file"]


def test_a_folder_resumes_with_what_is_unchanged(
    far: WebHdfs, link: Relay, remote: str, tmp_path: Path
) -> None:
    files = {f"{n:02}": settled_file(tmp_path / f"{n:02}", MB // 4) for n in range(80)}

    def put(on_bytes: Callable[[int], None]) -> None:
        TreeCopy(LOCAL, far, [(LOCAL.stat(str(tmp_path)), f"{remote}/d")], overwrite=False).run(on_bytes)

    with pytest.raises(KeyboardInterrupt):
        put(interrupt_after(18 * MB))
    assert far.stat(f"{remote}/d") is None
    files["00"] = settled_file(tmp_path / "00", MB // 4)
    (tmp_path / "01").unlink()
    del files["01"]
    link.carried = 0
    put(lambda _: None)
    assert link.carried < 12 * MB
    assert {entry.name: content(far, entry.path) for entry in far.list(f"{remote}/d")} == files
    assert [entry.name for entry in far.list(remote)] == ["d"]


def test_a_copy_goes_on_after_some_files_were_put_in_place(tmp_path: Path) -> None:
    class Interrupted(LocalStore):
        def rename(self, source: str, target: str, *, replace: bool = False) -> None:
            if target == f"{tmp_path}/to/c":
                raise KeyboardInterrupt
            super().rename(source, target, replace=replace)

    files = {name: settled_file(tmp_path / name, 10) for name in "abc"}
    placed = [(LOCAL.stat(f"{tmp_path}/{name}"), f"{tmp_path}/to/{name}") for name in files]
    with pytest.raises(KeyboardInterrupt):
        TreeCopy(LOCAL, Interrupted(), placed, overwrite=False).run(lambda _: None)
    assert (tmp_path / "to/b").exists()

    TreeCopy(LOCAL, LOCAL, placed, overwrite=False).run(lambda _: None)

    assert {path.name: path.read_bytes() for path in (tmp_path / "to").iterdir()} == files
