"""What is shipped, what becomes of the commands, and which jobs are tuned."""

import shlex

import pytest

from mrctl.streaming.arguments import parse_arguments
from mrctl.streaming.launch import prepare
from mrctl.streaming.places import Site
from mrctl.streaming.tuning import Settings, current_names, tune
from mrctl_cluster.errors import UsageError
from tests.jobs.support import write

SCRIPT = "#!/usr/bin/env python3\n"


@pytest.fixture
def prepared(tmp_path):
    names = (
        "m.py",
        "a/run.py",
        "b/run.py",
        "my map.py",
        "x,y.txt",
        "a/words",
        "words",
        "cat",
        "a:b",
        "lib/x.jar",
    )
    write(tmp_path, {name: SCRIPT if name.endswith(".py") else "data\n" for name in names})
    write(tmp_path, {"plain.awk": "{ print }\n", "dos.py": "#!/bin/sh\r\ncat\r\n", "dos.txt": "a\r\n"})
    write(tmp_path, {"retry.sh": "echo $mapreduce_task_attempt_id\n"})

    def call(line):
        words = shlex.split(f"-input in -output out {line}".replace("HERE", str(tmp_path)))
        spec = parse_arguments(words, str(tmp_path)).spec
        return prepare(spec, Site("/user/me", "master:9870", "master:8088"), str(tmp_path / "bundle"))

    return call


@pytest.mark.parametrize(
    ("line", "mapper", "links"),
    [
        ("-mapper ./m.py", "./m.py", ["m.py"]),
        ("-mapper 'python  -u HERE//a/run.py x'", "python  -u run.py x", ["run.py"]),
        ("-mapper HERE/m.py -file HERE/m.py", "m.py", ["m.py"]),
        ("-mapper a/run.py -files a/run.py#go", "go", ["go"]),
        ("-mapper run.py -file b/run.py", "run.py", ["run.py"]),
        ("-reducer b/run.py -mapper a/run.py", "run.py", ["run.py", "run-2.py"]),
        ("-mapper b/run.py -reducer a/run.py -file a/run.py b/run.py", "run-2.py", ["run.py", "run-2.py"]),
        ("-mapper 'my map.py'", "my_map.py", ["my_map.py"]),
        ("-mapper 'my map.py' -file 'my map.py'", "'my map.py'", ["my map.py"]),
        ("-mapper plain.awk", "awk -f plain.awk", ["plain.awk"]),
        ("-mapper 'm.py a/words'", "m.py words", ["m.py", "words"]),
        ("-mapper 'grep -f a/words'", "grep -f words", ["words"]),
        ("-mapper \"bash -c 'sort | ./m.py'\"", "bash -c 'sort | ./m.py'", ["m.py"]),
        ("-mapper 'grep a/run.py'", "grep a/run.py", []),
        ("-mapper cat", "cat", []),
        ("-mapper /bin/cat", "/bin/cat", []),
        ("-mapper /only/on/workers.py", "/only/on/workers.py", []),
        (
            "-mapper org.apache.hadoop.mapred.lib.IdentityMapper",
            "org.apache.hadoop.mapred.lib.IdentityMapper",
            [],
        ),
        ("-mapper 'env/bin/python m.py' -archives hdfs:///e.tgz#env", "env/bin/python m.py", ["env", "m.py"]),
        ("-mapper cat -files x,y.txt -files words#w,a", "cat", ["x,y.txt", "w", "a"]),
        ("-mapper cat -files file://HERE/my%20map.py -cacheFile d/f", "cat", ["my map.py", "f"]),
    ],
)
def test_commands_and_their_files(prepared, line, mapper, links):
    work = prepared(line)

    assert (work.spec.mapper, [item.link for item in work.items]) == (mapper, links)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-mapper 'python maper.py'", "script maper.py does not exist"),
        ("-mapper cat -files nothing", "-files nothing does not exist"),
        ("-mapper cat -files a/words,words", "both be called words"),
        ("-mapper cat -file a:b", "cannot give a shipped file the name"),
        ("-mapper cat -conf hdfs:///c.xml", "only from a local disk"),
        ("-mapper cat -jt local", "not this cluster's YARN"),
        ("-mapper cat -fs file:///", "not this cluster's HDFS"),
        ("-mapper cat -D mapreduce.framework.name=local", "bypass YARN"),
    ],
)
def test_mistakes(prepared, line, message):
    with pytest.raises(UsageError, match=message):
        prepared(line)


def test_only_a_script_that_could_not_start_is_mended(prepared, tmp_path):
    items = prepared("-mapper dos.py -file dos.txt -libjars 'lib/*'").items

    shipped = [(tmp_path / "bundle" / item.source).read_bytes() for item in items]
    assert shipped == [b"data\n", b"a\r\n", b"#!/bin/sh\ncat\n"]


def tuned(work, small_bytes=1000, site=None):
    settings = Settings(site or {}, current_names(work.spec.settings))
    return tune(work.spec, settings, small_bytes, work.reads_identity, lambda options: options)


@pytest.mark.parametrize(
    ("line", "uber"),
    [
        ("-mapper m.py -numReduceTasks 3", True),
        ("-mapper retry.sh", False),
        ("-mapper cat -D mapred.child.env=A=1", False),
        ("-mapper cat -D mapreduce.map.memory.mb=3000", False),
        ("-mapper cat -D mapreduce.map.maxattempts=8", False),
        ("-mapper cat -D mapred.map.tasks=8", False),
        ("-mapper cat -D mapreduce.job.ubertask.enable=false", False),
        ("-mapper cat -libjars lib/x.jar", False),
    ],
)
def test_tasks_share_a_jvm_only_where_they_cannot_tell(prepared, line, uber):
    assert ("mapreduce.job.ubertask.enable" in tuned(prepared(line))) == uber


def test_a_large_job_keeps_its_compiler_and_buffer(prepared):
    work = prepared("-mapper cat")

    for word in ("TieredStopAtLevel", "io.sort.mb", "ubertask"):
        assert word in str(tuned(work))
        assert word not in str(tuned(work, small_bytes=None))


def test_a_combiner_keeps_its_buffer_and_a_site_its_collector(prepared):
    settings = tuned(prepared("-mapper cat -combiner cat"), site={"mapreduce.map.java.opts": "-XX:+UseG1GC"})

    assert "mapreduce.task.io.sort.mb" not in settings
    assert settings["mapreduce.map.java.opts"] == "-XX:+UseG1GC"
