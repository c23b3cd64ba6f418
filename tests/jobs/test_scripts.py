"""Scripts that fail or go silently wrong on stock Hadoop. Chained into one pipeline, they share one job."""

import json
import shlex
import subprocess
import tarfile
import zipfile

import pytest

from mrctl_cluster import registry
from tests.jobs.support import eventually, failed, ok, report, write

BOM = "\ufeff"
SCRIPTS = {
    "plain.py": "import sys, helper\nfor l in sys.stdin: print(l.rstrip(), helper.TAG, len('é'))\n",
    "crlf and BOM.rb": f"{BOM}#!/usr/bin/ruby\r\nrequire_relative 'lib/tag'\r\n"
    'STDIN.each_line { |l| puts "#{l.chomp} #{TAG} #{l[0].upcase}" }\r\n',
    'it\'s "é".pl': '#!/opt/nowhere/bin/perl5.8 -w\nrequire "beside.pl";\n'
    'while (<STDIN>) { chomp; print "$_ $main::tag\\n" }\n',
    "noisy.PHP": f"{BOM}<?php\r\necho $undefined; $big = str_repeat('x', 200 << 20);\r\n"
    "while ($l = fgets(STDIN)) echo rtrim($l), ' php', \"\\n\";",
    "a/same.awk": '{ print $0, "a", length("é") }',
    "b/same.awk": '#!/usr/bin/env awk -f\r\n{ print $0, "b" }\r\n',
    "no-extension": "#!/usr/bin/env python\nimport sys\n"
    'print(sys.stdin.read().strip(), open("data/word").read())',
    "shell.sh": 'read -r line\r\necho "$line $GREETING $(cat far.txt) $(cat unpacked/z zipped/z)"\r\n',
    "-stats.R": 'cat(readLines(file("stdin")), nchar("é"), "R\\n")\n',
}
BESIDE = {
    "helper.py": "TAG = 'py'\r\n",
    "lib/tag.rb": "TAG = 'rb'\n",
    "beside.pl": "$main::tag = $main::tag = 'pl';\n",
    "data/word": "folder",
}
C_SOURCE = '#include <stdio.h>\nint main(void){int c;while((c=getchar())!=EOF)c==10?puts(" c"):putchar(c);}'


def test_no_traps(either, tmp_path, request):
    for worker in request.getfixturevalue("lab").workers if registry.current() else ():
        worker.ssh("which Rscript || sudo apt-get install -qy --no-install-recommends r-base-core")
    here = tmp_path / "my job's földer"
    write(here, {**SCRIPTS, **BESIDE, "z": "z", "private.txt": "not shipped", "in": "é\n"})
    write(tmp_path, {"elsewhere/far.txt": "far", "elsewhere/arg.py": "print(input(), 'arg')"})
    subprocess.run(["gcc", "-xc", "-o", here / "compiled", "-"], input=C_SOURCE, text=True, check=True)
    (here / "compiled").chmod(0o644)
    with tarfile.open(here / "t.tar.gz", "w:gz") as archive:
        archive.add(here / "z", "z")
    with zipfile.ZipFile(here / "zipped.zip", "w") as archive:
        archive.write(here / "z", "z")
    stages = [
        *map(shlex.quote, SCRIPTS),
        "./compiled",
        f"python {tmp_path}/elsewhere/arg.py",
        "awk '{ print $0 \" inline\" }'",
    ]

    result = either(
        "run", "--mapper", " | ".join(stages), "--reducer", "cat; test ! -e priv*", "--input", "in",
        "--file", "helper.py", "lib/tag.rb", "beside.pl", "-file", "data", "--file", "../elsewhere/far.txt",
        "--archive", "t.tar.gz#unpacked", "--archive", "zipped.zip",
        "--env", "GREETING=a b  'c' ${x}=é", cwd=here,
    )  # fmt: skip

    assert ok(result).decode() == "é py 1 rb É pl php a 1 b folder a b  'c' ${x}=é far zz 1 R c arg inline\n"
    assert "Undefined variable" in ok(either("jobs", "logs", "@")).decode()


def test_readers_that_stop_early_and_grep_without_a_match(either, tmp_path):
    write(
        tmp_path,
        {"in": b"line\n" * 2_000_000, "copy.py": "import sys\nfor l in sys.stdin: sys.stdout.write(l)"},
    )
    mapper = "copy.py | head -n 900000 | grep -v line | cat - <(yes | head -n 500000)"
    plain_mapper = "copy.py | head -n 900000"

    for command, expected in ((plain_mapper, b"line\n"), (mapper.replace("copy.py", "cat"), b"y\n")):
        assert ok(either("run", "--mapper", command, "--reducer", "head -n 1", "--input", "in")) == expected


def test_variables_counters_and_status(either, tmp_path):
    script = """import json, os, sys
print(json.dumps(dict(os.environ)))
for line in sys.stdin:
    sys.stderr.write("reporter:counter:Words,seen é,2\\n")
sys.stderr.write("reporter:status:nearly done\\nreporter:counter:broken\\nunended")
"""
    write(tmp_path, {"m.py": script, "in/a:b.txt": "1\n2\n3\n4\n"})
    job = ["--mapper", "m.py", "--reducer", "cat; m.py </dev/null", "--input", "in", "--lines-per-map", "2"]

    result = either(
        "run",
        *job,
        "-D",
        "my.limit=7 days",
        "--env",
        "PASSED",
        "--name",
        "vars",
        env={"PASSED": "on", "UNSHIPPED": "x", "TZ": "Asia/Tokyo"},
    )

    *maps, reduce = map(json.loads, ok(result).splitlines())
    assert sorted(env["mapreduce_map_input_start"] for env in maps) == ["0", "4"]
    assert sorted(env["mapreduce_task_partition"] for env in maps) == ["0", "1"]
    for env in maps:
        assert env["mapreduce_map_input_file"] == env["map_input_file"] == f"file://{tmp_path}/in/a:b.txt"
        assert env["mapreduce_task_ismap"] == env["mapred_task_is_map"] == "true"
    for env in (*maps, reduce):
        assert env["mapred_task_id"].startswith(env["mapreduce_job_id"].replace("job_", "attempt_"))
        assert (env["mapred_reduce_tasks"], env["my_limit"], env["TZ"]) == ("1", "7 days", "Asia/Tokyo")
        assert (env["PASSED"], env.get("UNSHIPPED")) == ("on", None)
    assert "Words: seen é = 8" in result.stderr
    assert report(either, "jobs", "counters", "vars")["Words"] == {"seen é": 8}
    assert report(either, "jobs", "show", "vars")["status"] == "nearly done"
    assert ok(either("jobs", "logs", "vars")).count(b"reporter:counter:broken\nunended\n") == 3


def test_a_script_that_works_in_silence_outlasts_the_timeout(either):
    busy = "perl -e '$end = time + 9; 1 while time < $end; print qq(done\\n)'"

    assert ok(either("run", "--mapper", busy, "--timeout", "3", input=b"x\n")) == b"done\n"


@pytest.mark.parametrize(
    ("mapper", "expected"),
    [
        ("grep nothing", b""),
        ("egrep nothing 2>/dev/null | wc -l", b"0\n"),
        ("true && grep nothing", b""),
        ("if grep -q nothing; then echo yes; else echo no; fi", b"no\n"),
        ("grep nothing || echo none", b"none\n"),
        ("yes | head -n 1", b"y\n"),
        ("cd . && yes | head -n 1; echo on", b"y\non\n"),
        ("LC_ALL=C tr a-z A-Z", b"X/Y\n"),
        ("tr / .", b"x.y\n"),
        ("sed 's|/| /etc/passwd |' | grep -o /etc/passwd", b"/etc/passwd\n"),
        ("cat - < words.txt", b"word\n"),
        ("awk -f count.awk extra=1 -", b"1\n"),
        ("for n in 1 2; do count.awk </dev/null; done # it's fine", b"0\n0\n"),
        ("sleep 1000 >/dev/null & cat", b"x/y\n"),
        ("(sleep 0.2; echo late) & cat", b"x/y\nlate\n"),
        ("env LC_ALL=C grep nothing", b""),
        ("LC_ALL=C /bin/grep nothing", b""),
        (
            'echo "[$(grep nothing)]"; x=$(false) || echo handled; if [ "$(false)" ]; then :; fi',
            b"[]\nhandled\n",
        ),
        ("(yes; true) | head -n 1; :", b"y\n"),
        ("year=2024/cr.sh", b"x/y\n"),
        ("fields", b"y\n"),
        ("mixed.sh", b"a\nb\n"),
        ("echo new > scratch; cat scratch", b"new\n"),
    ],
)
def test_commands_that_succeed(mrctl, tmp_path, mapper, expected):
    write(tmp_path, {"words.txt": "word\n", "count.awk": "END { print NR }\r\n"})
    write(tmp_path, {"mixed.sh": "#!/bin/sh\necho a\r\necho b\r\n"})
    write(
        tmp_path,
        {"year=2024/cr.sh": 'tr -d "\r"\n', "fields": "#!/usr/bin/env -S awk -F'/' -f\r{ print $2 }\r"},
    )
    before = sorted(tmp_path.rglob("*"))

    assert ok(mrctl("run", "--mapper", mapper, input=b"x/y\n")) == expected
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("mapper", "message"),
    [
        ("false | cat", "mapper false exited with status 1"),
        ("cat | false | cat", "mapper false exited with status 1"),
        ("grep '[' | cat", "exited with status 2"),
        ("sh -c 'echo a; exit 3' | head -n 1", "exited with status 3"),
        ("yes | sh -c 'exit 4'", "exited with status 4"),
        ("sh -c 'kill -PIPE $$'", "killed by signal 13"),
        ("sh -c 'kill -SEGV $$' | cat", "killed by signal 11"),
        ("false; cat", "exited with status 1"),
        ("true; false | grep nothing", "exited with status 1"),
        ("true; yes | false", "exited with status 1"),
        ("false && cat", "exited with status 1"),
        ("(false; echo hidden) | cat", "exited with status 1"),
        ('echo "$(sh -c "exit 6")"', "exited with status 6"),
        ("cat <(sh -c 'exit 7')", "exited with status 7"),
        ("X=1 sh -c 'exit 201'", "exited with status 201"),
        ("sleep 1000 & exit 5", "exited with status 5"),
    ],
)
def test_no_crash_is_hidden(mrctl, mapper, message):
    assert message in failed(mrctl("run", "--mapper", mapper, input=b"x\n"))


def test_sets_come_out_in_the_same_order_on_every_run(mrctl):
    job = [
        "run",
        "--mapper",
        "python3 -c 'import sys; print(set(sys.stdin))' | perl -ne '@h{split()} = (); print keys %h'",
    ]
    data = b"".join(b"w%d\n" % n for n in range(50))

    assert ok(mrctl(*job, input=data)) == ok(mrctl(*job, input=data)) != b""


def test_a_pattern_that_spells_a_path_stays_as_it_is(mrctl, tmp_path):
    write(tmp_path, {"x": "", "log": f"{tmp_path}/x\n/other/x\n"})

    assert (
        ok(mrctl("run", "--mapper", f"grep -F {tmp_path}/x", "--input", "log")) == f"{tmp_path}/x\n".encode()
    )


def test_no_call_sees_what_another_wrote(mrctl, tmp_path):
    write(tmp_path, {"data/word": "", "in": "1\n2\n3\n"})
    job = ["--mapper", "cat >> data/seen; wc -l < data/seen", "--file", "data", "--lines-per-map", "1"]

    assert ok(mrctl("run", *job, "--input", ".", env={"TMPDIR": str(tmp_path)})) == b"0\n1\n1\n1\n"


def test_a_child_in_a_process_group_of_its_own_is_watched(mrctl):
    greedy = "timeout 999 python3 -c 'import time; held = b\"x\" * (300 << 20); time.sleep(999)'; true"

    assert "ran out of memory" in failed(mrctl("run", "--mapper", greedy, "--memory", "200MB"))
    eventually(lambda: subprocess.run(["pgrep", "-f", "^timeout 999 python3"]).returncode == 1)
