"""Hadoop's command line, as people write and paste it."""

import shlex

import pytest

from mrctl.streaming.arguments import parse_arguments
from mrctl.streaming.places import Site
from mrctl_cluster.errors import UsageError
from tests.jobs.support import failed, ok

JOB = "-input in -output out"


def parse(line):
    return parse_arguments(shlex.split(line), "/here")


@pytest.mark.parametrize(
    "line",
    [
        "--input in --output out --mapper cat --D a=b",
        "--input=in -output=out -mapper=cat -Da=b",
        "-mapper cat -output out -jobconf a=b -input in",
        "\u2013input in \u2014output out ' -mapper' cat ' ' -D a=b",
        "-input in -output out -mapper '\"cat\"' -D a=b",
        "hadoop jar /usr/lib/hadoop-streaming-2.7.3.jar -D a=b -input in -output out -mapper cat",
        "bin/hadoop jar 'contrib/streaming/hadoop-*streaming*.jar' -D a=b -input in -output out -mapper cat",
        "jar hadoop-streaming.jar -D a=b -input in -output out -mapper cat",
        "--cluster x --json yarn jar hadoop-streaming.jar -D a=b -input in -output out -mapper cat",
        "mapred streaming -D a=b -input in -output out -mapper cat",
    ],
)
def test_spellings_of_one_job(line):
    call = parse(line)

    assert (call.spec, call.notes) == (parse(f"-D a=b {JOB} -mapper cat").spec, [])
    assert (call.spec.inputs, call.spec.mapper, call.spec.settings) == (["in"], "cat", {"a": "b"})


@pytest.mark.parametrize(
    ("line", "field", "expected"),
    [
        ("-input b c,d", "inputs", ["in", "b", "c,d"]),
        ("-mapper a -mapper b", "mapper", "a"),
        ("-D k=-k2,2nr -D 'j=a = b'", "settings", {"k": "-k2,2nr", "j": "a = b"}),
        ("-jobconf k=1 -D k=2", "settings", {"k": "1"}),
        ("-cmdenv A=1 -cmdenv B=x=y", "env", {"A": "1", "B": "x=y"}),
        ("-file a b -files c,d -files e", "shipped", {"files": ["c,d", "e"], "file": ["a", "b"]}),
        ("-D mapred.cache.files=/x#y", "shipped", {"cacheFile": ["/x#y"]}),
        ("-reducer NONE -numReduceTasks 3", "options", {"numReduceTasks": "0"}),
        ("-reducer r.py -D mapred.reduce.tasks=0", "reducer", None),
        ("-reducer r.py -D mapred.reduce.tasks=0 -numReduceTasks 2", "reducer", "r.py"),
        ("-lazyOutput -io typedbytes -debug", "options", {"io": "typedbytes", "lazyOutput": ""}),
    ],
)
def test_values(line, field, expected):
    assert getattr(parse(f"{JOB} {line}").spec, field) == expected


def test_the_last_of_a_propertys_names_is_applied_last():
    assert list(parse(f"{JOB} -D new=1 -D old=2 -D new=3").spec.settings.items()) == [
        ("old", "2"),
        ("new", "3"),
    ]


@pytest.mark.parametrize(
    ("line", "note"),
    [("-D oops", "is ignored"), ("-output again", "the first counts"), ("-cmdenv 'A=x y'", "first space")],
)
def test_what_hadoop_drops_in_silence_is_said(line, note):
    (said,) = parse(f"{JOB} {line}").notes

    assert note in said


@pytest.mark.parametrize(
    ("line", "what", "next_step"),
    [
        ("-output out", "no -input", "add -input"),
        ("-input in", "no -output", "add -output"),
        (f"{JOB} -mapper python m.py", "'m.py' belongs to no option", "plain quotes"),
        (f"{JOB} -mapper wc -l", "no option -l", "plain quotes"),
        (f"{JOB} -files a b", "'b' belongs to no option", "commas"),
        (f"{JOB} -numreducetasks 2", "no option", "-numReduceTasks?"),
        (f"{JOB} -mapper -reducer cat", "-mapper has no value", "add one"),
        (f"{JOB} -mapper ''", "-mapper has no value", "variables"),
        (f"{JOB} -numReduceTasks two", "not a count", "whole number"),
        (f"{JOB} -numReduceTasks -1", "not a count", "whole number"),
        (f"{JOB} --json=yes", "takes no value", "alone"),
        (f"{JOB} -D sep=\x01", "control character 0x01", "script itself"),
        (f"hadoop jar wordcount.jar {JOB}", "not Hadoop's streaming jar", "-libjars"),
        ("dumptb /data", "a tool, not a job", "mapred streaming dumptb"),
    ],
)
def test_mistakes(line, what, next_step):
    with pytest.raises(UsageError) as caught:
        parse(line)

    assert what in caught.value.what
    assert next_step in caught.value.next_step


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("books/", "/user/me/books"),
        ("/a b/*", "/a b/*"),
        ("hdfs:///a", "/a"),
        ("hdfs:a", "/user/me/a"),
        ("hdfs://master:8020/a", "/a"),
        ("hdfs://localhost:54310/a", "/a"),
        ("hdfs://other:8020/a", None),
        ("s3a://bucket/a", None),
        ("file:///a", None),
        ("out-${user.name}", None),
    ],
)
def test_which_paths_are_this_clusters(text, path):
    assert Site("/user/me", "master:9870", "master:8088").path_of(text) == path


@pytest.mark.parametrize("flag", ["-help", "--help", "-info"])
def test_help_needs_no_cluster(mrctl, flag):
    assert b"-numReduceTasks" in ok(mrctl("streaming", flag))


def test_without_a_cluster_it_names_run(mrctl):
    assert "`mrctl run` works without one" in failed(mrctl("streaming", *JOB.split()), 2)
