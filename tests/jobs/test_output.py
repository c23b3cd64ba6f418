"""An output is all or nothing, and nothing but an earlier output is ever replaced."""

import os

import pytest

from mrctl.job.output import Output, abandon, claim
from mrctl.storage.local import LocalStore
from mrctl_cluster import registry
from tests.jobs.support import at_the_gate, failed, fresh_name, hdfs_names, ok, parts, write

OLD = {"out/part-00000": "old\n", "out/part-00001": "old\n", "out/_SUCCESS": ""}


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("--output out", "already exists"),
        ("--output mine --overwrite", "holds notes.txt, which no job wrote"),
        ("--output mine/notes.txt --overwrite", "is a file"),
        ("--output book --overwrite", "holds part-1.docx"),
        ("--output . --overwrite", "which no job wrote"),
        ("--output out --overwrite --input out", "is the input"),
        ("--output out --overwrite --input out/part-00000", "contains the input"),
        ("--output out --overwrite --input link", "contains the input"),
        ("--output out --overwrite --input .", "contains the input"),
        ("--output out --overwrite --input o*/part*", "contains the input"),
    ],
)
def test_refusals(mrctl, tmp_path, args, expected):
    write(tmp_path, {**OLD, "book/part-1.docx": "", "mine/part-00000": "", "mine/notes.txt": "mine"})
    (tmp_path / "link").symlink_to("out/part-00001")

    assert expected in failed(mrctl("run", "--mapper", "cat", *args.split()), 2)
    assert parts(tmp_path / "out") == [b"old\n", b"old\n"]


def test_the_old_output_stays_until_the_new_one_is_whole(mrctl, tmp_path):
    write(tmp_path, OLD)

    failed(mrctl("run", "--mapper", "echo half; exit 1", "--output", "out", "--overwrite"))
    assert parts(tmp_path / "out") == [b"old\n", b"old\n"]

    ok(mrctl("run", "--mapper", "echo new", "--output", "out/", "--overwrite"))
    assert parts(tmp_path / "out") == [b"new\n"]
    assert os.listdir(tmp_path) == ["out"]


def test_a_result_that_lost_parts_is_not_committed(mrctl, tmp_path):
    failing = mrctl("run", "--mapper", f"rm -r {tmp_path}/_mrctl-*; echo late", "--output", "out")

    assert "something removed files" in failed(failing)
    assert os.listdir(tmp_path) == []


def test_a_replaced_result_is_not_passed_off_as_the_jobs(mrctl):
    ok(mrctl("run", "--mapper", "echo a", "--output", "out", "--name", "first"))
    ok(mrctl("run", "--mapper", "echo b", "--output", "out", "--overwrite"))

    assert "has since been changed" in failed(mrctl("jobs", "results", "first"))
    assert ok(mrctl("jobs", "results")) == b"b\n"


def test_a_commit_cut_short_gives_the_old_output_back(tmp_path):
    write(tmp_path, OLD)
    output: Output = claim(LocalStore(), f"{tmp_path}/out", overwrite=True)
    os.mkdir(output.draft("0"))
    os.rename(output.path, output.draft("0") + "-old")

    abandon(LocalStore(), output, "0")

    assert os.listdir(tmp_path) == ["out"]
    assert parts(tmp_path / "out") == [b"old\n", b"old\n"]


@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]], ids=["new", "overwrite"])
def test_of_two_racing_jobs_the_loser_keeps_its_result(either, gate, tmp_path, overwrite):
    name, on_cluster = fresh_name(), bool(registry.current())
    job = ["run", "--output", f"hdfs:{name}/out" if on_cluster else "out", *overwrite]
    if overwrite:
        write(tmp_path, OLD)
    if overwrite and on_cluster:
        ok(either("fs", "put", "out", f"{name}/out"))
    ok(either(*job, "--mapper", f"{gate.wait}; echo slow", "--name", name, "--detach"))
    slow = at_the_gate(either, name)["id"]

    ok(either(*job, "--mapper", "echo quick", "--name", f"{name}-quick"))
    gate.open()

    message = failed(either("jobs", "wait", slow))
    assert "something else wrote" in message
    assert f"out.{slow}" in message
    assert ok(either("jobs", "results", slow)) == b"slow\n"
    assert ok(either("jobs", "results", f"{name}-quick")) == b"quick\n"
    assert sorted(hdfs_names(either, name) if on_cluster else os.listdir(tmp_path)) == ["out", f"out.{slow}"]
