import gzip
import json
import re
import shutil

import pytest

from tests.check.jobs import DATA, SCRIPTS
from tests.jar.build import compile_jar
from tests.jobs.support import EXAMPLES, failed, ok, report, write

PROGRAM = """def mapper(key, line):
    for word in line.split():
        yield word, 1

def reducer(word, counts):
    yield word, sum(counts)

if __name__ == "__main__":
    import dumbo
    dumbo.run(mapper, reducer, reducer)
"""
HASHED = 'while (<>) { ($k, $v) = split; $s{$k} += $v } print "$_\\t$s{$_}\\n" for keys %s;'


@pytest.fixture
def compare(mrctl, tmp_path):
    write(tmp_path, {**SCRIPTS, "text": DATA["text"] * 40, "wc.py": PROGRAM, "hashed.pl": HASHED})

    def run(jobs, *options, **more):
        return mrctl("compare", *(f"--job={job}" for job in jobs), "--rounds", "2", *options, **more)

    return run


def test_scripts_and_a_program_are_timed_and_their_outputs_compared(compare, mrctl):
    jobs = [
        "awk=words.awk,sum.awk",
        "perl=words.awk,hashed.pl,sum.awk",
        "api=wc.py",
        "nap=words.awk,sleep 0.3; awk -f sum.awk",
    ]

    document = json.loads(ok(compare(jobs, "--input", "text", "--sample", "64KB", "--json")))

    found = {job["name"]: job for job in document["jobs"]}
    assert {name: job["output"]["verdict"] for name, job in found.items()} == {
        "awk": "identical", "perl": "line order", "api": "identical", "nap": "identical",
    }  # fmt: skip
    assert document["input_bytes"] == 40 * len(DATA["text"])
    assert 64_000 < document["sample_bytes"] < 67_000
    assert found[document["fastest"]]["ratio"] == min(job["ratio"] for job in found.values()) == 1
    assert found["nap"]["wall"]["min"] > 0.3
    assert found["api"]["peak_bytes"] > found["awk"]["peak_bytes"] > 0
    for job in found.values():
        assert len(job["wall"]["runs"]) == len(job["cpu"]["runs"]) == 2
        assert job["cpu"]["min"] > 0
        assert job["map_share"] + job["reduce_share"] == pytest.approx(1, abs=0.002)
        assert job["estimate"]["seconds"] >= job["wall"]["median"]
    assert report(mrctl, "jobs", "list") == []


def test_the_table_outlives_a_broken_job_and_shows_the_lines_that_differ(compare, mrctl):
    jobs = ["broken=exit 3,cat", "right=words.awk,sum.awk", r"short=words.awk,awk -f sum.awk | sed 1\,2d"]

    result = compare(jobs, input=b"a b\nb c\n")

    text = result.stdout.decode()
    assert result.returncode == 1
    assert text.startswith("2 runs of each, on all 8 B\n")
    assert re.search(
        r"(?m)^right +█+ +[\d.]+ s \([\d.-]+\) +[\d.]+ s \([\d.-]+\) +\d+%/\d+% .* ~?[\d.]+x$", text
    )
    assert re.search(r"(?m)^broken +failed$", text)
    assert text.endswith(
        "short differs from that of right\n  2 lines only from right:\n    | a\t1\n    | b\t2\n"
    )
    (kept,) = report(mrctl, "jobs", "list")
    assert "error: broken: mapper exit 3 exited with status 3" in result.stderr
    assert f"mrctl jobs logs {kept['id']}" in result.stderr


def test_all_take_turns_on_the_same_sample_under_its_own_names(compare, mrctl, tmp_path):
    write(tmp_path, {"logs/a b.gz": gzip.compress(b"head\n" + DATA["text"].encode() * 20)})
    ok(mrctl("data", "chunk", "texts", "text"))
    mapper = f'echo $X "${{mapreduce_map_input_file##*/}}" $(cksum) >> {tmp_path}/turns'
    jobs = [f"{name}=X={name}; {mapper}" for name in "xy"]

    ok(compare(jobs, "--input", "logs", "tag://texts", "--sample", "20KB"))

    turns = [line.split(" ", 1) for line in (tmp_path / "turns").read_text().splitlines()]
    assert "".join(name for name, _ in turns[::2]) == "xyyxxyyx"
    assert len({seen for _, seen in turns}) == 4  # two files, in two sizes
    assert {seen.rsplit(" ", 2)[0] for _, seen in turns} == {"a b.gz", "text"}


@pytest.mark.parametrize(
    ("jobs", "message"),
    [
        (["a=cat"], "needs two jobs or more"),
        (["a=cat", "a=tac"], "two jobs are called a"),
        (["a=cat", "words.awk,sum.awk"], "lacks its name"),
        (["a=cat", "b=cut -d, -f1,2,cat"], "a comma inside a command"),
        (["a=cat", "java=wc.jar:Main"], "needs Hadoop"),
    ],
)
def test_a_wrong_call_is_refused(compare, jobs, message):
    assert message in failed(compare(jobs, "--input", "text"), 2)


def test_awk_meets_java_on_a_cluster(on_cluster, lab, tmp_path):
    shutil.copytree(EXAMPLES / "index", tmp_path, dirs_exist_ok=True)
    (tmp_path / "index.jar").write_bytes(compile_jar(lab.master, [tmp_path / "InvertedIndex.java"]))
    jobs = ("--job", "awk=mapper.awk,reducer.awk", "--job", "java=index.jar:InvertedIndex")

    document = report(on_cluster, "compare", *jobs, "--input", "works", "--rounds", "2")

    awk, java = document["jobs"]
    assert java["output"]["verdict"] == "identical"
    assert java["peak_bytes"] > awk["peak_bytes"] > 0
    assert min(awk["cpu"]["min"], java["cpu"]["min"]) > 0


def test_the_jobs_see_the_files_under_their_own_names(compare, tmp_path):
    program = PROGRAM.replace("yield word, 1", "yield key[0], 1").replace(
        "reducer, reducer)", "reducer, opts=[('addpath', 'yes')])"
    )
    script = 'n=$(wc -w); printf "%s\\t%s\\n" "${mapreduce_map_input_file#file://$HERE/}" "$n"'
    write(tmp_path, {"paths.py": program, "paths.sh": script, "logs/small": "a b\n", "logs/large": "c\n"})

    done = compare(
        ["api=paths.py", "sh=paths.sh,cat"], "--input", "logs", "--env", f"HERE={tmp_path}", "--json"
    )

    assert [job["output"]["verdict"] for job in json.loads(ok(done))["jobs"]] == ["identical"] * 2
