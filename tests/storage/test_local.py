"""What only this machine's disk has: links, special files, and file systems with no exclusive rename."""

import errno
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from mrctl.storage import local
from mrctl.storage.local import LocalStore, is_special
from mrctl.storage.transfer import sweep_unfinished
from mrctl.storage.walk import glob, walk


def test_a_walk_follows_links_and_survives_loops(tmp_path: Path) -> None:
    (tmp_path / "real").mkdir()
    (tmp_path / "real/file").write_text("x")
    for name, target in {"real/up": "..", "twin": "real", "dangling": "nowhere", "self": "self"}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe")
    store = LocalStore()
    found = walk(store, *glob(store, str(tmp_path)))
    assert [(os.path.relpath(entry.path, tmp_path), is_special(entry)) for entry in found] == [
        ("dangling", True),
        ("pipe", True),
        ("real/file", False),
        ("self", True),
        ("twin/file", False),
    ]


def test_delete_removes_a_link_and_not_its_folder(tmp_path: Path) -> None:
    (tmp_path / "real/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real")
    LocalStore().delete(str(tmp_path / "link"))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", "real"]


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch])
def test_the_rename_for_network_file_systems_never_replaces(tmp_path: Path, make) -> None:
    make(tmp_path / "a")
    make(tmp_path / "b")
    with pytest.raises(FileExistsError):
        local._claim_and_rename(f"{tmp_path}/a", f"{tmp_path}/b")
    local._claim_and_rename(f"{tmp_path}/a", f"{tmp_path}/c")
    assert sorted(os.listdir(tmp_path)) == ["b", "c"]


def test_a_file_has_one_writer(tmp_path: Path) -> None:
    store, path = LocalStore(), str(tmp_path / "file")

    def chunks() -> Iterator[bytes]:
        yield b"first"
        with pytest.raises(OSError, match="Another process") as caught:
            store.write(path, [b"second"])
        assert caught.value.errno == errno.EBUSY

    store.write(path, chunks())
    assert Path(path).read_bytes() == b"first"


def test_a_walk_does_not_climb_out_through_a_link_to_a_parent(tmp_path: Path) -> None:
    (tmp_path / "books").mkdir()
    (tmp_path / "books/up").symlink_to("..")
    for name in ("secret", "books/a"):
        (tmp_path / name).touch()
    disk = LocalStore()
    assert [entry.name for entry in walk(disk, disk.stat(f"{tmp_path}/books"))] == ["a"]


def test_only_transfers_that_lay_for_a_week_are_swept(tmp_path: Path) -> None:
    old, resumed, other = (tmp_path / f".mrctl-partial-{end}" for end in ("0" * 16, "1" * 16, "notes"))
    for folder in (old, resumed, other):
        folder.mkdir()
        (folder / "piece").touch()
        os.utime(folder, (0, 0))
    for folder in (old, other):
        os.utime(folder / "piece", (0, 0))

    sweep_unfinished(LocalStore(), str(tmp_path))

    assert sorted(tmp_path.iterdir()) == [resumed, other]
