"""The contract of `Store`, held against this machine's disk and against real HDFS."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrctl.storage.store import Store
from mrctl.storage.walk import glob, walk

Place = tuple[Store, str]
NAMES = [
    "a b",
    "été",
    "a+b",
    "50%",
    "%41",
    "q?x=1&y",
    "#1",
    "a;b",
    "naïve 日本",
    "[x]",
    "{a,b}",
    "*",
    "-rf",
    "a\\b",
    "l\nf",
]


@pytest.fixture(params=["local", pytest.param("hdfs", marks=pytest.mark.cluster)])
def place(request: pytest.FixtureRequest) -> Place:
    if request.param == "hdfs":
        return request.getfixturevalue("hdfs"), request.getfixturevalue("remote")
    from mrctl.storage.local import LocalStore

    return LocalStore(), str(request.getfixturevalue("tmp_path"))


def read(store: Store, path: str, *span: int) -> bytes:
    return b"".join(store.read(path, *span))


def test_write_append_and_ranges(place: Place) -> None:
    store, root = place
    path, data = f"{root}/new/folder/file", os.urandom(3 << 20)
    assert store.write(path, [b"to be replaced"]) == 14
    assert store.write(path, [data[:5], b"", data[5:]]) == len(data)
    assert store.write(path, [b"tail"], append=True) == 4
    assert read(store, path) == data + b"tail"
    assert read(store, path, 7, 9) == data[7:16]
    assert read(store, path, len(data) + 1, 99) == b"ail"
    assert read(store, path, len(data) + 4) == read(store, path, 1 << 30) == read(store, path, 0, 0) == b""
    store.write(path, [])
    assert list(store.read(path)) == []


def test_any_legal_name(place: Place) -> None:
    store, root = place
    for name in NAMES:
        store.write(f"{root}/{name}.draft", [name.encode()])
        store.rename(f"{root}/{name}.draft", f"{root}/{name}")
    assert [entry.name for entry in store.list(root)] == sorted(NAMES, key=str.encode)
    for name in NAMES:
        (entry,) = glob(store, f"{root}/{name}")
        assert read(store, entry.path) == name.encode()


def test_faults_are_os_errors_with_the_path(place: Place) -> None:
    store, root = place
    store.write(f"{root}/file", [b"x"])
    assert store.stat(f"{root}/missing") is store.stat(f"{root}/file/below") is None
    store.delete(f"{root}/missing")
    faults = [
        (errno.ENOENT, lambda: read(store, f"{root}/missing")),
        (errno.ENOENT, lambda: list(store.list(f"{root}/missing"))),
        (errno.ENOENT, lambda: store.rename(f"{root}/missing", f"{root}/other")),
        (errno.EISDIR, lambda: read(store, root)),
        (errno.EISDIR, lambda: store.write(root, [b"x"])),
        (errno.ENOTDIR, lambda: list(store.list(f"{root}/file"))),
        (errno.ENOTDIR, lambda: store.mkdir(f"{root}/file/below")),
        (errno.EEXIST, lambda: store.mkdir(f"{root}/file")),
    ]
    for code, action in faults:
        with pytest.raises(OSError, match=root) as caught:
            action()
        assert caught.value.errno == code


def test_rename_replaces_only_a_file_and_only_when_asked(place: Place) -> None:
    store, root = place
    for name in ("a", "b", "full/file"):
        store.write(f"{root}/{name}", [name.encode()])
    store.mkdir(f"{root}/empty")
    refused = [("a", "b", False), ("full", "b", False), ("full", "empty", False), ("full", "empty", True)]
    for source, target, replace in [*refused, ("a", "empty", True), ("empty", "full", True)]:
        with pytest.raises(FileExistsError):
            store.rename(f"{root}/{source}", f"{root}/{target}", replace=replace)
    store.rename(f"{root}/a", f"{root}/b", replace=True)
    assert read(store, f"{root}/b") == b"a"


def test_one_of_many_racing_renames_wins(place: Place) -> None:
    store, root = place
    for n in range(8):
        store.mkdir(f"{root}/{n}")
    with ThreadPoolExecutor(8) as pool:
        races = [pool.submit(store.rename, f"{root}/{n}", f"{root}/won") for n in range(8)]
    assert sum(isinstance(race.exception(), FileExistsError) for race in races) == 7


def test_globs_and_walks(place: Place) -> None:
    store, root = place
    for name in ("a/1.log", "a/2.txt", "a/.3.log", "a.b/4.log", "c[1]/5.log", "c[1]/_skip/6.log"):
        store.write(f"{root}/{name}", [])

    def names(pattern: str) -> str:
        return " ".join(entry.name for entry in glob(store, f"{root}/{pattern}"))

    assert names("*/*.log") == "1.log 4.log 5.log"
    assert names("a/{1.log,2.*,none}") == names("a/[12].???") == "1.log 2.txt"
    assert names("c[1]/*.log") == "5.log"
    assert names("none/*") == ""
    (top,) = glob(store, root)
    found = walk(store, top, lambda entry: entry.name[0] in "._")
    assert [entry.name for entry in found] == ["1.log", "2.txt", "4.log", "5.log"]
