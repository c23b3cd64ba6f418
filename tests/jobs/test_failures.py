"""What the user reads when a job fails, or is refused."""

import bz2
import gzip
import os
import subprocess
import zipfile

import pytest

from dumbo.formats import write_typed
from tests.jobs.support import failed, ok, report, write

CRASH = "import sys\nfor line in sys.stdin:\n    print(int(line))\n"


def test_a_crash_is_told_once_with_its_place(either, tmp_path):
    write(tmp_path, {"m.py": CRASH, "in/good": "1\n" * 10, "in/bad": "1\n2\n-\n"})

    message = failed(either("run", "--mapper", "m.py", "--reducer", "cat", "--input", "in",
                            "--lines-per-map", "5", "--output", "out"))  # fmt: skip

    assert message.count("ValueError: invalid literal") == 1
    assert 'File "m.py", line 3' in message
    assert "error: mapper m.py exited with status 1\n" in message
    assert "reading in/bad, at or before line 3" in message
    assert ("where: on worker" in message) == message.startswith("running on cluster")
    assert "next:  fix m.py line 3" in message
    assert sorted(os.listdir(tmp_path)) == ["in", "m.py"]
    assert ok(either("jobs", "events")).count(b" failed ") == 1  # no round of retries


def test_an_idle_script_times_out(either):
    message = failed(
        either("run", "--mapper", "cat", "--reducer", "sleep 999", "--timeout", "2", input=b"x\n")
    )

    assert "reducer sleep 999 timed out" in message
    assert "raise --timeout" in message


def test_a_script_is_held_to_its_memory(either):
    greedy = "python3 -c 'import time; held = b\"x\" * (300 << 20); time.sleep(999)'"

    message = failed(either("run", "--mapper", greedy, "--memory", "200MB", input=b"x\n"))

    assert "ran out of memory: it used more than 200.0 MB" in message


@pytest.mark.parametrize(
    ("name", "script", "expected"),
    [
        ("m.py", "import sys\nprint 'x'\n", ["Python 2 code", "fix m.py line 2: write print(...)"]),
        ("m.py", "try: pass\nexcept OSError, e: pass\n", ["Python 2 code", "line 2: write `except Error as"]),
        ("m.py", "\n\n{}.iteritems()\n", ["Python 2 code", "line 3: write .items()"]),
        ("m.py", "#!/usr/bin/python2.4\nprint(1 / 2)\n", ["needs python2.4", "Python 2 code"]),
        ("m.py", "import no_such_lib\n", ["the library no_such_lib is missing", "--file"]),
        ("m.rb", "require 'no_such_gem'\n", ["the library no_such_gem is missing"]),
        ("m.pl", "use No::Such;\n", ["the library No/Such.pm is missing"]),
        ("m.php", "<?php require 'gone.php';", ["the library gone.php is missing"]),
        ("m.py", "def f(:\n", ["syntax error", "fix m.py line 1"]),
        ("m.rb", "\nputs(1 +)\n", ["syntax error", "fix m.rb line 2"]),
        ("m.pl", "\nprint 1 +;\n", ["syntax error", "fix m.pl line 2"]),
        ("m.php", "<?php\necho 1 +;", ["syntax error", "fix m.php line 2"]),
        ("m.awk", "\n{ print 1 + }\n", ["syntax error", "line 2"]),
        ("m.rb", "STDIN.each_line { |l| l.split }\n", ["not valid UTF-8", "scrub"]),
        ("m.py", "import sys\nsys.stdin.buffer.read().decode()\n", ["not valid UTF-8"]),
        ("m.py", "bytes(1 << 60)\n", ["ran out of memory", "--memory"]),
        ("m.sh", "kill -KILL $$\n", ["killed by signal 9", "memory runs out"]),
        ("m.py", "open('stop.txt')\n", ["did not find a file", "--file"]),
        ("m.sh", "no_such_tool\n", ["needs no_such_tool, which is not installed"]),
        ("m.x", "#!/usr/bin/env cobol9\n", ["needs cobol9, which is not installed"]),
        ("m", b"\x7fELF\0\0\0\0", ["cannot start: Exec format error"]),
        (
            "m.py",
            "import sys\nprint('No such file or directory', file=sys.stderr)\n1 / 0",
            ["fix m.py line 3"],
        ),
        ("m.sh", "exit 3\n", ["mapper m.sh exited with status 3"]),
        ("m.sh", "printf '\\033[2Jwiped' >&2; exit 1\n", ["\\x1b[2Jwiped"]),
    ],
)
def test_each_cause_has_its_own_words(mrctl, tmp_path, name, script, expected):
    write(tmp_path, {name: script, "stop.txt": "here, but not shipped"})

    message = failed(mrctl("run", "--mapper", name, input=b"caf\xe9 noir\n"))

    assert [part for part in expected if part not in message] == [], message


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("cut.gz", gzip.compress(os.urandom(9000))[:5000], "cut.gz is not a whole .gz file"),
        ("checksum.gz", gzip.compress(b"a\n")[:-8] + bytes(8), "checksum.gz is not a whole .gz file"),
        (
            "second.bz2",
            bz2.compress(b"a\n") + b"X" + bz2.compress(b"b\n"),
            "second.bz2 is not a whole .bz2 file",
        ),
        ("plain.bz2", b"plain text\n", "plain.bz2 is not a whole .bz2 file"),
        ("plain.xz", b"plain text, and more of it\n", "plain.xz is not a whole .xz file"),
        ("plain.zst", b"plain text\n", "plain.zst is not a whole .zst file"),
        ("russian.txt", "Привет\tмир\n".encode("utf-16"), "russian.txt is UTF-16 text"),
        ("windows.txt", "text\r\n".encode("utf-16"), "windows.txt is UTF-16 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_input_is_named(mrctl, tmp_path, name, content, expected):
    write(tmp_path, {name: content})

    assert expected in failed(mrctl("run", "--mapper", "cat", "--input", name, "--output", "out"))
    assert os.listdir(tmp_path) == [name]


def test_a_missing_zstd_is_named_when_a_sample_is_taken(mrctl, tmp_path):
    write(tmp_path, {"in.zst": "packed"})

    result = mrctl("check", "--mapper", "cat", "--input", "in.zst", env={"PATH": str(tmp_path)})

    assert "needs zstd, which is not installed" in failed(result)


def test_a_header_is_not_taken_from_typed_output(mrctl, tmp_path):
    write(tmp_path, {"p.py": "import dumbo\ndumbo.run(lambda key, value: [(key, value)])"})
    with open(tmp_path / "typed", "w") as file:
        write_typed([("a", 1)], file.write)

    message = failed(mrctl("run", "p.py", "--input", "typed", "--skip-header"))

    assert "--skip-header would drop data: typed is a program's typed output" in message


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("--mapper Map.py", "did you mean map.py?"),
        ("--mapper=python3\0gone.py", "the mapper's script gone.py does not exist"),
        ("--mapper cat --reducer lib/gone", "the reducer lib/gone does not exist"),
        ("--mapper year=2024/gone.py", "the mapper year=2024/gone.py does not exist"),
        ("--mapper source.c", "cannot tell which language"),
        ("--mapper=awk\0'{", "a quote is never closed"),
        ("--mapper cat|", "a command is missing"),
        ("--mapper cat --input gone", "the input gone does not exist"),
        ("--mapper cat --input hdfs:x", "this job runs on this machine"),
        ("--mapper cat --input s3://bucket/x", "cannot reach s3://bucket/x"),
        ("--mapper cat --file gone", "--file gone does not exist"),
        ("--mapper cat --archive map.py", "no zip or tar file"),
        ("--mapper cat --archive bad.tgz", "cannot unpack"),
        ("--mapper cat --archive locked.zip", "password required"),
        ("--mapper cat --output map.py/out", "it is a file"),
        ("--mapper cat --combiner cat", "--combiner needs a reducer"),
        ("--mapper cat --reducer cat --reducers many", "--reducers many is not possible"),
        ("--mapper cat --reducer cat --sort=-o/tmp/x", "--sort cannot take -o/tmp/x"),
        ("--mapper cat --reducer cat --sort=-k0", "sort refuses -k0"),
        ("--mapper cat --no-split --split-size 1MB", "contradict"),
        ("--mapper cat --split-size big", "is not a size"),
        ("--mapper cat --compress gzip", "add --output"),
        ("--mapper cat --env NOVALUE", "NAME=VALUE"),
        ("--mapper cat -D mapred.reduce.tasks=2", "use --reducers"),
        ("--mapper cat -D stream.num.map.output.key.fields=2", "use --key-fields"),
        ("--mapper cat -D mapreduce.partition.keycomparator.options=-n", "use --sort"),
        ("--mapper cat -D stream.map.output.field.separator=,", "use --separator"),
        ("--mapper cat -D mapreduce.output.fileoutputformat.compress=true", "use --compress"),
        ("--mapper cat -D mapreduce.input.fileinputformat.split.minsize=9", "use --split-size"),
        ("--mapper cat -D textinputformat.record.delimiter=x", "mrctl streaming"),
        ("--mapper cat -D mapreduce.map.failures.maxpercent=9", "would change the job's result"),
        ("--mapper cat --local --cluster x", "contradict"),
    ],
)
def test_a_wrong_call_starts_no_job(mrctl, tmp_path, args, expected):
    write(tmp_path, {"map.py": "", "source.c": "int main;", "bad.tgz": "junk" * 300})
    with zipfile.ZipFile(tmp_path / "locked.zip", "w") as archive:
        archive.writestr("a", "")
        archive.getinfo("a").flag_bits |= 1  # encrypted

    result = mrctl("run", *(arg.replace("\0", " ") for arg in args.split(" ")))

    assert expected in failed(result, 2)
    assert not (mrctl.home / "jobs").exists()


def test_dry_run_shows_the_plan_and_does_nothing(mrctl, tmp_path):
    write(tmp_path, {"m.rb": "exit 1", "in/a": "1\n2\n3\n", "in/b": "4\n"})
    job = ["run", "--mapper", "m.rb", "--reducer", "uniq -c", "--input", "in", "--output", "out", "--dry-run"]

    plan = report(mrctl, *job, "--lines-per-map", "2", "--reducers", "auto")

    assert plan["pipeline"] == "ruby m.rb | LC_ALL=C sort | uniq -c"
    assert (plan["input_files"], plan["mapper_calls"], plan["reducers"], plan["shipped"]) == (
        2,
        3,
        1,
        ["m.rb"],
    )
    assert b"2 files, 8 B" in ok(mrctl(*job))
    assert report(mrctl, "jobs", "list") == []
    assert not (tmp_path / "out").exists()


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "small"
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.cluster  # mounting needs root, as the lab does
@pytest.mark.parametrize("full", ["spills", "output"])
def test_a_full_disk_is_named_and_left_empty(mrctl, small_disk, full):
    job = ["run", "--mapper", "seq 2000000", "--reducer", "cat"]

    if full == "spills":
        result = mrctl(*job, input=b"x\n", env={"TMPDIR": str(small_disk)})
    else:
        result = mrctl(*job, "--output", small_disk / "out", input=b"x\n")

    assert f"the disk is full: {small_disk}" in failed(result)
    assert ("set TMPDIR" if full == "spills" else "choose an --output") in result.stderr
    assert list(small_disk.iterdir()) == []
