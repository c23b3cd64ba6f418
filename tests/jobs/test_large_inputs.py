"""Uploads that are spared, resumed or tried first, and inputs of very many files."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

from mrctl.storage.session import Session
from tests.jobs.support import eventually, failed, fresh_name, hdfs_names, ok, parts, report, write

ALREADY = "is on the cluster already"


def large_text(megabytes):
    return (fresh_name() + "\n").encode() + (b"x" * 1023 + b"\n") * 1024 * megabytes


def test_unchanged_input_is_not_uploaded_again_and_a_changed_file_is(on_cluster, tmp_path):
    first, second = fresh_name(), fresh_name()
    write(tmp_path, {"in": first})
    job = ["run", "--mapper", "cat", "--input", "in"]
    assert ALREADY not in on_cluster(*job).stderr
    assert ALREADY in on_cluster(*job).stderr
    before = (tmp_path / "in").stat()

    write(tmp_path, {"in": second})
    os.utime(tmp_path / "in", ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and time

    assert ok(on_cluster(*job)).decode() == f"{second}\n"


def test_staged_input_goes_after_a_day_or_on_request(on_cluster, cluster):
    with Session(cluster) as session:
        stale, recent = (f"{session.hdfs.home}/.mrctl/inputs/{fresh_name()}" for _ in range(2))
        for path in (stale, recent):
            session.hdfs.write(path, [b"x"])
        query = {"op": "SETTIMES", "modificationtime": 1000, "user.name": cluster.user}
        session.http.json("PUT", cluster.namenode_http, f"/webhdfs/v1{stale}", query)

        ok(on_cluster("run", "--mapper", "cat"))

        eventually(lambda: not session.hdfs.stat(stale))
        assert session.hdfs.stat(recent)
        ok(on_cluster("jobs", "purge", "--staged"))
        assert not session.hdfs.stat(recent)


def test_a_mistake_is_found_before_a_large_upload(on_cluster, tmp_path):
    write(tmp_path, {"in": large_text(70), "r.rb": "require 'no_such_gem'"})
    before = set(hdfs_names(on_cluster, ".mrctl/inputs"))

    message = failed(on_cluster("run", "--mapper", "cat", "--reducer", "r.rb", "--input", "in"))

    assert "the library no_such_gem is missing" in message
    assert "in a trial on a sample" in message
    staged = report(on_cluster, "fs", "ls", ".mrctl/inputs")
    assert sum(entry["size"] for entry in staged if entry["path"].rpartition("/")[2] not in before) < 1 << 20


def test_a_reducer_that_needs_all_its_input_gets_past_the_trial(on_cluster, tmp_path):
    write(tmp_path, {"in": large_text(70)})
    reducer = "awk '{ n += $1 } END { print n; exit n < 70000 }'"

    result = on_cluster("run", "--mapper", "wc -l", "--reducer", reducer, "--input", "in")

    assert ok(result) == b"71681\n"
    assert "going on, since it may need all of the input" in result.stderr


def test_an_interrupted_upload_and_download_go_on(on_cluster, cluster, tmp_path):
    data = large_text(200)
    write(tmp_path, {"in": data})
    name = fresh_name()
    job = [
        "run",
        "--mapper",
        "cat",
        "--no-split",
        "--no-trial",
        "--input",
        "in",
        "--output",
        "out",
        "--name",
        name,
    ]
    with Session(cluster) as session:
        folder = f"{session.hdfs.home}/.mrctl/inputs"
        session.hdfs.mkdir(folder)
        earlier = set(session.hdfs.list(folder))

        def pieces():
            partial = (entry for entry in set(session.hdfs.list(folder)) - earlier if entry.is_dir)
            return [piece for entry in partial for piece in session.hdfs.list(entry.path)]

        with on_cluster.start(*job) as client:
            eventually(pieces)
            client.kill()
        eventually(lambda: any(piece.size for piece in pieces()))

        with on_cluster.start(*job) as client:
            eventually(
                lambda: any(path.stat().st_size for path in tmp_path.glob("_mrctl-*/parts/.mrctl-partial*/*"))
            )
            client.kill()
        assert pieces() == []
    assert not (tmp_path / "out").exists()

    ok(on_cluster("jobs", "wait", name))

    assert (tmp_path / "out/part-00000").read_bytes() == data
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]


def test_two_runs_upload_one_input_and_two_clients_fetch_one_result(on_cluster, tmp_path):
    data, name = large_text(40), fresh_name()
    write(tmp_path, {"in": data})
    job = ["run", "--mapper", "cat", "--input", "in", "--detach"]

    with ThreadPoolExecutor() as pool:
        list(
            map(ok, pool.map(lambda n: on_cluster(*job, "--output", f"out{n}", "--name", f"{name}{n}"), "01"))
        )
        waits = list(pool.map(lambda n: on_cluster("jobs", "wait", f"{name}{n}"), "001"))

    assert all(wait.returncode == 0 or "was moved to" in wait.stderr for wait in waits), waits
    assert [b"".join(parts(tmp_path / f"out{n}")) == data for n in "01"] == [True, True]
    assert sorted(os.listdir(tmp_path)) == ["in", "out0", "out1"]


def test_thousands_of_paths(either, tmp_path):
    names = [f"in/{'long-name-' * 8}{n}" for n in range(2000)]
    write(tmp_path, {name: f"{name}\n" for name in names})
    random.Random(0).shuffle(names)

    result = either("run", "--mapper", "cat", "--reducer", "cat", "--input", *names)

    assert ok(result).decode().split() == sorted(names)


def test_bottlenecks_are_named_at_the_start(mrctl, tmp_path):
    with open(tmp_path / "huge.gz", "wb") as sparse:
        sparse.truncate(2 << 30)
    job = ["run", "--mapper", "cat", "--reducer", "cat", "--input", "huge.gz", "--dry-run"]

    notes = mrctl(*job).stderr

    assert "--reducers auto" in notes
    assert "--split-size" in notes
    assert report(mrctl, *job, "--reducers", "auto")["reducers"] == 32
    assert "--reducers auto" not in mrctl(*job, "--reducers", "4").stderr


def test_a_sample_is_named_as_one(mrctl):
    result = mrctl("run", "--mapper", "wc -l", "--sample", "10KB", input=b"line\n" * 100_000)

    assert 0 < int(ok(result)) < 5000
    assert "the result is that of a sample" in result.stderr
