"""`mrctl fs`, as a user calls it, on real HDFS."""

import json
import os
from pathlib import Path

import pytest

from mrctl.storage.webhdfs import WebHdfs
from tests.conftest import Mrctl, Result

TREE = {
    "a b/ü+%#?.txt": b"odd\n",
    "a b/deep/[1]*": b"\0\xff\r\n",
    "empty": b"",
    "_SUCCESS": b"skip",
    "z": b"last\n",
}


def make(root: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def held(root: Path) -> dict[str, bytes]:
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def ok(result: Result) -> Result:
    assert result.returncode == 0, result.stderr
    return result


def names(hdfs: WebHdfs, path: str) -> list[str]:
    return [entry.name for entry in hdfs.list(path)]


def test_a_tree_goes_there_and_back(on_cluster: Mrctl, hdfs: WebHdfs, remote: str, tmp_path: Path) -> None:
    make(tmp_path / "tree", TREE)
    (tmp_path / "tree/hollow").mkdir()
    (tmp_path / "tree/broken").symlink_to("nowhere")
    put = ok(on_cluster("fs", "put", "tree", f"hdfs:{remote}"))
    assert put.stdout == b""
    assert "Skipping" in put.stderr
    assert "Copied 5 files (17 B)" in put.stderr
    assert names(hdfs, remote) == ["tree"]

    relative = f"{remote.rpartition('/')[2]}/tree"
    listed = json.loads(ok(on_cluster("fs", "ls", "-R", "--json", relative)).stdout)
    assert {item["path"]: item["size"] for item in listed if item["type"] == "file"} == {
        f"{remote}/tree/{name}": len(data) for name, data in TREE.items()
    }
    assert {item["mode"] for item in listed} == {"600", "700"}
    assert ok(on_cluster("fs", "ls", f"{relative}/z")).stdout.decode().startswith(f"-rw-------  {hdfs.user}")
    assert ok(on_cluster("fs", "cat", relative)).stdout == b"\0\xff\r\nodd\nlast\n"
    assert json.loads(ok(on_cluster("fs", "du", "-s", "--json", relative)).stdout) == [
        {"path": f"{remote}/tree", "size": 17, "disk_size": 34, "files": 5}
    ]

    ok(on_cluster("fs", "get", f"hdfs://{remote}/tr*", "back"))
    assert held(tmp_path / "back") == TREE
    assert (tmp_path / "back/hollow").is_dir()
    assert sorted(os.listdir(tmp_path)) == ["back", "tree"]


def test_nothing_is_replaced_unasked(on_cluster: Mrctl, hdfs: WebHdfs, remote: str, tmp_path: Path) -> None:
    make(tmp_path, {"d/new": b"new", "d/old": b"mine"})
    for name in ("old", "other"):
        hdfs.write(f"{remote}/d/{name}", [b"theirs"])
    for args in (("put", "d", remote), ("get", f"{remote}/d")):
        refused = on_cluster("fs", *args)
        assert refused.returncode == 2
        assert "d/old already exists" in refused.stderr
    assert names(hdfs, f"{remote}/d") == ["old", "other"]
    assert held(tmp_path / "d") == {"new": b"new", "old": b"mine"}
    ok(on_cluster("fs", "put", "--overwrite", "d", remote))
    assert ok(on_cluster("fs", "cat", f"{remote}/d/*")).stdout == b"newminetheirs"


def test_stdin_goes_in_and_a_closed_pipe_is_quiet(on_cluster: Mrctl, remote: str) -> None:
    data = os.urandom(9 << 20)
    ok(on_cluster("fs", "put", "-", f"{remote}/piped", input=data))
    assert ok(on_cluster("fs", "cat", f"{remote}/piped")).stdout == data
    with on_cluster.start("fs", "cat", f"{remote}/piped") as reader:
        assert reader.stdout.read(4) == data[:4]
        reader.stdout.close()
        assert reader.stderr.read() == b""


def test_mkdir_mv_and_the_trash(on_cluster: Mrctl, hdfs: WebHdfs, remote: str) -> None:
    for name in ("a.log", "b.log", "c.txt"):
        hdfs.write(f"{remote}/{name}", [name.encode()])
    ok(on_cluster("fs", "mkdir", f"{remote}/x/logs"))
    ok(on_cluster("fs", "mv", f"{remote}/*.log", f"{remote}/x/logs"))
    assert names(hdfs, f"{remote}/x/logs") == ["a.log", "b.log"]
    assert "already exists" in on_cluster("fs", "mv", f"{remote}/c.txt", f"{remote}/x/logs/a.log").stderr
    assert "into itself" in on_cluster("fs", "mv", f"{remote}/x", f"{remote}/x/logs").stderr
    assert "pass -r" in on_cluster("fs", "rm", f"{remote}/*").stderr
    assert names(hdfs, remote) == ["c.txt", "x"]

    places = []
    for content in (b"first", b"second"):
        hdfs.write(f"{remote}/twice", [content])
        places.append(ok(on_cluster("fs", "rm", f"{remote}/twice")).stderr.split()[-1])
    assert places[0] == f"{hdfs.home}/.Trash/Current{remote}/twice"
    assert ok(on_cluster("fs", "cat", *places)).stdout == b"firstsecond"
    assert ok(on_cluster("fs", "rm", *places)).stderr.count("Deleted") == 2
    ok(on_cluster("fs", "rm", "-rf", "--skip-trash", f"{remote}/*", f"{remote}/x/logs", f"{remote}/missing"))
    assert names(hdfs, remote) == []


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["rm", "-r", "/"], 2, "holds your home folder"),
        (["rm", "-r", "x/.."], 2, "holds your home folder"),
        (["rm", "-r", ""], 2, "a path is empty"),
        (["ls", "missing"], 2, "hdfs:/user/LOGIN/missing does not exist"),
        (["ls", "hdfs://other:8020/data"], 2, "write hdfs:/data"),
        (["put", "missing"], 2, "missing does not exist"),
        (["put", "logs"], 2, "cannot hold a colon"),
        (["put", "logs/fine", "/not-mine"], 1, "hdfs:/not-mine: Permission denied"),
        (["get", "a", "hdfs:b"], 2, "a path on this machine"),
    ],
)
def test_bad_calls(on_cluster, cluster, tmp_path, args, status, message):
    make(tmp_path, {"logs/fine": b"", "logs/12:00": b""})
    result = on_cluster("fs", *args)
    assert (result.returncode, result.stdout) == (status, b"")
    assert message.replace("LOGIN", cluster.user) in result.stderr
    assert "next:" in result.stderr


def test_without_a_cluster(mrctl: Mrctl) -> None:
    result = mrctl("fs", "ls")
    assert result.returncode == 2
    assert "mrctl cluster up" in result.stderr


def test_cat_keeps_many_small_files_in_order(on_cluster, remote: str, tmp_path: Path) -> None:
    (tmp_path / "many").mkdir()
    for n in range(80):
        (tmp_path / f"many/{n:02} 100%+é").write_text(f"{n}\n" * (n % 7))
    assert on_cluster("fs", "put", "many", f"{remote}/many").returncode == 0
    printed = on_cluster("fs", "cat", f"{remote}/many").stdout.decode()
    assert printed == "".join(f"{n}\n" * (n % 7) for n in range(80))
