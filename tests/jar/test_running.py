"""Jars of the usual kinds, on the lab's cluster."""

import gzip
import re

import pytest

from tests.jobs.support import at_the_gate, eventually, failed, ok, report, write

JOB_COUNTERS = "org.apache.hadoop.mapreduce.JobCounter"


def test_a_plain_main_gets_files_settings_and_a_record(on_cluster, room, make_jar, tmp_path):
    make_jar("my job.jar", "Count")
    books = {"é, [1].txt": b"\xef\xbb\xbfFILE a\r\n", "deep/b.GZ": gzip.compress(b"FILE"), "12:00": "FILE\n"}
    write(tmp_path / "books", {**books, "empty": "", "_skipped": "never\n", "id": room.name})
    room.put({"x,y/sub/c": b"FILE SETTING\n"})
    job = ("run", "--jar", "my job.jar", "-D", "my.setting=<&é>", "--reducers", "2", "--output", "out")
    inputs = ("--input", "books", f"hdfs:{room.name}/x,y", f"hdfs:{room.name}/x,y/sub/c")

    first = on_cluster(*job, *inputs, "--name", room.name)

    ok(first)
    names = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert names == ["_SUCCESS", "part-r-00000", "part-r-00001"]
    counts = dict(
        line.split("\t") for name in names for line in (tmp_path / "out" / name).read_text().splitlines()
    )
    once = ["a", "books/é, [1].txt", "books/12-00", "deep/b.gz", room.name]
    assert counts == {**dict.fromkeys(once, "1"), "sub/c": "2", "<&é>": "2"}
    for text in ("skipping books/_skipped", "the job sees 12-00", "Mine: names = 5", "6 lines in, 7 out"):
        assert text in first.stderr
    assert ok(on_cluster("jobs", "logs", room.name)).count(b"looked at its name") == 5
    assert report(on_cluster, "jobs", "counters", room.name)[JOB_COUNTERS]["NUM_UBER_SUBREDUCES"] == 2
    events = ok(on_cluster("jobs", "events", room.name, "--json")).decode()
    assert all(key in events for key in ("map_cpu", "reduce_cpu", "mapper_peak"))

    again = on_cluster("jobs", "rerun", room.name, "--output", f"hdfs:{room.name}/out")

    ok(again)
    assert "is on the cluster already" in again.stderr
    assert room.files("out") == {name: (tmp_path / "out" / name).read_bytes() for name in names}
    eventually(lambda: room.names() == ["out", "x,y"])


def test_a_tool_that_chains_jobs(on_cluster, room, make_jar, tmp_path):
    make_jar("library.jar", "Library")
    make_jar("chain.jar", "Chain", more={"META-INF/MANIFEST.MF": "Main-Class: org.exam\r\n ple.Chain\r\n"})
    write(tmp_path, {"mark.txt": "m", "one": "a\n"})

    result = on_cluster(
        "run", "--jar", "chain.jar", "--input", "one", "-", "--output", f"hdfs:{room.name}/out",
        "--file", "mark.txt", "library.jar", "--reducers", "3", "--compress", "gzip",
        "--", "-D", "tool.setting=t", "{output}", "{input1}", "{input2}", input=b"b\n",
    )  # fmt: skip

    ok(result)
    parts = [gzip.decompress(data) for name, data in room.files("out").items() if name != "_SUCCESS"]
    assert sorted(parts) == [b"mt1\tA\n", b"mt1\tB\n"]  # each mapper had its static field to itself
    for text in (
        "THE MARK IS m",
        "step 2: second",
        "its own number of reducers: 0, not 3",
        "2 lines in, 2 out",
    ):
        assert text in result.stderr
    eventually(lambda: room.names() == ["out"])


def test_a_mapper_that_throws_fails_the_job_though_its_driver_does_not(on_cluster, room, make_jar):
    make_jar("count.jar", "Count")

    result = on_cluster("run", "--jar", "count.jar", "--output", f"hdfs:{room.name}/out", input=b"FAIL\n")

    message = failed(result)
    expected = (
        "the mapper threw NumberFormatException",
        'For input string: "FAIL"',
        "fix Count.java line 36",
    )
    assert all(text in message for text in (*expected, "where: on worker", "stdin")), message
    assert "org.apache.hadoop.mapred" not in message
    eventually(lambda: room.names() == [])


def test_a_detached_job_shows_its_status_and_can_be_killed(on_cluster, room, make_jar, lab):
    make_jar("count.jar", "Count")
    job = ("run", "--jar", "count.jar", "--output", f"hdfs:{room.name}/out", "--detach")

    job_id = ok(on_cluster(*job, input=b"WAIT\n")).decode().strip()
    at_the_gate(on_cluster, job_id)
    ok(on_cluster("jobs", "kill", job_id))

    assert (report(on_cluster, "jobs", "show", job_id)["state"], room.names()) == ("killed", [])
    assert (
        lab.master.ssh(f"grep -l 'jobs/[{job_id[0]}]{job_id[1:]}' /proc/*/cmdline", check=False).stdout == ""
    )


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ((), ["Faulty threw ArrayIndexOutOfBounds", "Faulty.main(Faulty.java:10)", "add them after --"]),
        (("--", "library"), ["needs the class org/example/Library", "--file LIBRARY.jar"]),
        (("--", "usage"), ["Usage: faulty <in> <out>", "exited with status 2", "'{input}' '{output}' usage"]),
        (("--", "elsewhere"), ["wrote nothing at the path", "output-1"]),
        (("--class", "Count", "--queue", "nowhere"), ["the cluster has no such queue"]),
        (("--class", "Count", "--memory", "1000GB"), ["can never be scheduled", "lower --memory"]),
    ],
    ids=["exception", "missing class", "usage", "no output", "queue", "memory"],
)
def test_a_failed_driver_is_explained(on_cluster, make_jar, args, expected):
    make_jar("job.jar", "Count", "Faulty", more={"META-INF/MANIFEST.MF": "Main-Class: Faulty\n"})

    message = failed(on_cluster("run", "--jar", "job.jar", *args, input=b"a\n"))

    assert all(text in message for text in expected), message


def test_a_jar_for_a_newer_java(on_cluster, make_jar, classes):
    newer = classes["Faulty.class"][:7] + bytes([44 + 99]) + classes["Faulty.class"][8:]
    make_jar("job.jar", more={"Faulty.class": newer})

    message = failed(on_cluster("run", "--jar", "job.jar", input=b"a\n"))

    assert "Faulty is compiled for Java 99, and the cluster runs Java" in message
    assert "javac --release" in message


def test_a_driver_can_open_a_sample_and_a_library_inside_its_jar(on_cluster, make_jar, tmp_path):
    inner = make_jar("inner.jar", "Library").read_bytes()
    make_jar("job.jar", "Faulty", more={"lib/inner.jar": inner})
    lines = [b"%d\n" % number for number in range(20_000)]
    write(tmp_path, {"numbers.gz": gzip.compress(b"".join(lines))})
    job = ("run", "--jar", "job.jar", "--input", "numbers.gz", "--sample", "4KB", "--")

    sample = ok(on_cluster(*job, "copy")).splitlines(keepends=True)

    assert 500 < len(sample) < 1000
    assert set(sample) < set(lines)
    assert "wrote nothing" in failed(on_cluster(*job, "library"))


def test_a_dry_run_checks_the_jar(on_cluster, make_jar, tmp_path):
    make_jar("job.jar", "Count", "Chain")
    write(tmp_path, {"in": "a\n", "in.xz": "", "text.jar": "no jar"})
    job = ("run", "--dry-run", "--input", "in", "--jar")

    plan = report(on_cluster, *job, "job.jar", "--class", "Chain", "--reducers", "auto")

    assert plan["pipeline"] == "hadoop jar job.jar org.example.Chain '{input}' '{output}'"
    assert (plan["settings"], plan["input_bytes"]) == ({"mapreduce.job.reduces": "1"}, 2)
    for args, expected in {
        ("job.jar",): "choose one with --class: Count, org.example.Chain",
        ("job.jar", "--class", "count"): "did you mean --class Count?",
        ("job.jar", "--class", "Count", "--input", "in.xz"): "Hadoop cannot unpack in.xz",
        ("job.jar", "--file", "absent"): "--file absent does not exist",
        ("text.jar",): "text.jar is no jar",
        ("jobs.jar",): "did you mean job.jar?",
    }.items():
        assert expected in failed(on_cluster(*job, *args), 2)


def test_a_tag_is_read_and_written(on_cluster, room, make_jar, tmp_path):
    make_jar("count.jar", "Count")
    write(tmp_path, {"one.txt": "a FILE\n", "two.txt": "a\n"})
    tag = f"tag://{room.name}"
    ok(on_cluster("data", "push", tag, "one.txt", "two.txt"))

    ok(on_cluster("run", "--jar", "count.jar", "--input", tag, tag, "--output", f"{tag}:out"))

    lines = ok(on_cluster("data", "cat", f"{tag}:out")).decode().splitlines()
    assert sorted(re.sub(r".*one\.txt.*\t", "one\t", line) for line in lines) == ["a\t2", "one\t1"]
    ok(on_cluster("data", "rm", tag, f"{tag}:out"))
