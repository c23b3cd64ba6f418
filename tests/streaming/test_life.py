"""A streaming job's files, record, failures and end, on the lab's cluster."""

import base64
import signal
from dataclasses import replace

import pytest

from mrctl_cluster import registry
from tests.jobs.support import at_the_gate, eventually, failed, ok, report, write


@pytest.fixture
def job(room):
    """The arguments that every job here starts with. It has one map."""
    room.put({"in put": b"b\na\n"})
    paths = ("-input", f"{room.name}/in put", "-output", f"{room.name}/out")
    return ("streaming", *paths, "-D", f"mapreduce.job.name={room.name}", "-D", "mapred.map.tasks=1")


def test_awkward_files_arrive_and_the_record_serves_every_command(on_cluster, cluster, room, job, tmp_path):
    registry.save(replace(cluster, history_http=None))
    room.put({"far away": b"far\n"})
    mapper = "#!/bin/sh\r\ncat - 'x, y.txt' data/deep/d 'far away'\r\necho said >&2\r\n"
    reducer = "import sys\nprint('reporter:counter:Mine,seen,3', file=sys.stderr)\n"
    reducer += "print(*sys.stdin.read().split())\n"
    write(tmp_path, {"a b/run": mapper, "c/run": reducer, "x, y.txt": "comma\n", "data/deep/d": "deep\n"})
    files = ("-files", "x, y.txt", "-files", f"data,hdfs://{room.path}/far away")

    started = on_cluster(
        *job, "--mapper", "a b/run", "-reducer", f"python {tmp_path}//c/run", *files, "-background"
    )

    job_id = ok(started).decode().strip()
    assert "Mine: seen = 3" in on_cluster("jobs", "wait", job_id).stderr
    assert room.files("out") == {"_SUCCESS": b"", "part-00000": b"a b comma deep far\t\n"}
    assert ok(on_cluster("jobs", "results", job_id)) == b"a b comma deep far\t\n"
    assert [task["text"] for task in report(on_cluster, "jobs", "logs", job_id)] == ["said\n"]
    assert b"reduce-0 ended on worker" in ok(on_cluster("jobs", "events", job_id))
    shown = report(on_cluster, "jobs", "show", room.name)
    assert (shown["kind"], shown["output"]) == ("streaming", f"hdfs:{room.path}/out")
    assert shown["counters"]["org.apache.hadoop.mapreduce.JobCounter"]["NUM_UBER_SUBMAPS"] == 1

    assert "already exists" in failed(on_cluster("jobs", "rerun", job_id), 2)
    write(tmp_path, {"data/deep/d": "changed\n"})
    ok(on_cluster("jobs", "rerun", job_id, "--overwrite"))
    ok(on_cluster("jobs", "purge", job_id))
    assert room.files("out")["part-00000"] == b"a b changed comma far\t\n"
    staging = f"/tmp/hadoop-yarn/staging/{cluster.user}/.staging"
    assert not room.hdfs.stat(f"{staging}/{shown['application_id'].replace('application', 'job')}")


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (
            ("-mapper", "bad.py"),
            ["mapper bad.py exited with status 1", "in put", "fix bad.py line 2", "KeyError: 7"],
        ),
        (
            ("-mapper", "cat", "-reducer", "bad.py", "-D", "mapred.reduce.max.attempts=2"),
            ["reducer bad.py exited with status 1", "in reduce task 0", "KeyError: 7"],
        ),
        (("-mapper", "old.py"), ["needs /usr/bin/python2.4, which is not installed"]),
        (("-reducer", "cat"), ["the mapper's keys are", "add -mapper cat"]),
    ],
    ids=["in the master", "in containers", "no interpreter", "no mapper"],
)
def test_a_failure_is_explained_once_and_leaves_nothing(on_cluster, room, job, tmp_path, args, expected):
    write(tmp_path, {"bad.py": "#!/usr/bin/env python3\n{}[7]\n", "old.py": "#!/usr/bin/python2.4\n"})

    message = failed(on_cluster(*job, *args))

    assert [message.count(text) for text in (*expected, "where: on worker")] == [1] * (len(expected) + 1), (
        message
    )
    assert "java.lang" not in message
    eventually(lambda: room.names() == ["in put"])


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (("-input", "here.txt", "--detach"), "upload here.txt with `mrctl fs put`"),
        (("-partitioner", "NoSuch"), "the class NoSuch of -partitioner was not found"),
        (("-cacheFile", "/no/such#x"), "the shipped file hdfs:/no/such does not exist"),
    ],
)
def test_a_refusal_is_one_message(on_cluster, job, tmp_path, args, expected):
    write(tmp_path, {"here.txt": "a\n"})

    assert expected in failed(on_cluster(*job, "-mapper", "cat", *args), 2)


def test_a_class_of_the_users_own(on_cluster, room, job, tmp_path, lab):
    source = """
        import org.apache.hadoop.io.Text;
        public class Backwards extends Text.Comparator {
            public int compare(byte[] a, int i, int m, byte[] b, int j, int n) {
                return super.compare(b, j, n, a, i, m);
            }
        }"""
    build = (
        'cd $(mktemp -d); cat >Backwards.java; javac -cp "$(hadoop classpath)" *.java; jar c *.class | base64'
    )
    (tmp_path / "my classes.jar").write_bytes(base64.b64decode(lab.master.ssh(build, input=source).stdout))
    own_class = ("-D", "mapreduce.job.output.key.comparator.class=Backwards", "-libjars", "my classes.jar")

    ok(on_cluster(*job, "-mapper", "cat", *own_class))

    assert room.files("out")["part-00000"] == b"b\t\na\t\n"


def test_overwrite_spares_inputs_and_other_peoples_files(on_cluster, room):
    room.put({"old/part-00000": b"a\n", "mine/notes": b"b\n"})
    job = ("streaming", "-mapper", "cat", "--overwrite", "-input", f"{room.name}/o*/part-*", "-output")

    assert "holds the input" in failed(on_cluster(*job, f"{room.name}/old"), 2)
    assert "which no job wrote" in failed(on_cluster(*job, f"{room.name}/mine"), 2)
    assert (room.files("old"), room.files("mine")) == ({"part-00000": b"a\n"}, {"notes": b"b\n"})


def test_a_large_job_with_a_comma_in_its_input_runs_in_containers(on_cluster, room):
    room.put({"a,b": (b"x" * 999 + b"\n") * 9000})
    job = ("-input", f"{room.name}/a,b", "-output", f"{room.name}/out", "-D", f"mapred.job.name={room.name}")

    ok(on_cluster("streaming", *job, "-mapper", "wc -l", "-reducer", "awk '{ n += $1 } END { print n }'"))

    assert room.files("out")["part-00000"] == b"9000\t\n"
    assert b"map 100%, reduce 100%" in ok(on_cluster("jobs", "events", room.name))
    counters = report(on_cluster, "jobs", "counters", room.name)["org.apache.hadoop.mapreduce.JobCounter"]
    assert (counters["TOTAL_LAUNCHED_MAPS"], counters.get("NUM_UBER_SUBMAPS")) == (2, None)


def test_ctrl_c_kills_the_job_and_leaves_nothing(on_cluster, room, job):
    mapper = "bash -c 'echo reporter:status:at the gate >&2; sleep 600'"
    with on_cluster.start(*job, "-mapper", mapper) as process:
        at_the_gate(on_cluster, room.name)
        process.send_signal(signal.SIGINT)
        _, said = process.communicate()

    assert (process.returncode, room.names()) == (130, ["in put"]), said
    assert report(on_cluster, "jobs", "show", room.name)["state"] == "killed"


def test_a_job_that_leaves_no_room_for_its_tasks_is_refused(on_cluster, job):
    message = failed(on_cluster(*job, "-mapper", "cat", "-D", "mapred.job.map.memory.mb=900000"))

    assert "can never be scheduled" in message
    assert "lower -D mapreduce.map.memory.mb" in message


def test_tags_are_read_and_written(on_cluster, room, tmp_path):
    write(tmp_path, {"one": "b\n", "two, 2": "a\n"})
    room.put({"three": b"c\n"})
    tag = f"tag://{room.name}"
    ok(on_cluster("data", "push", tag, "one", "two, 2"))
    job = ("streaming", "-mapper", "cat", "-input", f"{tag},{room.name}/three", "-output", f"{tag}:out")

    ok(on_cluster(*job))

    assert ok(on_cluster("data", "cat", f"{tag}:out")) == b"a\t\nb\t\nc\t\n"
    assert "already exists" in failed(on_cluster(*job), 2)
    ok(on_cluster("data", "rm", tag, f"{tag}:out"))
