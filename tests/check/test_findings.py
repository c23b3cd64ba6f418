import json
import shlex
import signal
from pathlib import Path

import pytest

from tests.check.jobs import CORRECT, DATA, SCRIPTS, TWINS, assert_silent
from tests.jobs.support import eventually, failed, fresh_name, ok, report, write

FEW = DATA["text"][:3000]


@pytest.fixture
def check(mrctl, tmp_path):
    def run(options, scripts, *more):
        files = {**DATA, **SCRIPTS, **scripts}
        write(tmp_path, {name: text.replace("$PWD", str(tmp_path)) for name, text in files.items()})
        return mrctl("check", *(shlex.split(options) if isinstance(options, str) else options), *more)

    return run


@pytest.mark.parametrize("twins", TWINS.values(), ids=TWINS)
def test_a_fault_is_found_and_its_twin_passes(check, twins, tmp_path):
    result = check(*twins.side(0), "--json")

    assert result.returncode == 1, result.stderr
    (finding,) = json.loads(result.stdout)["findings"]
    assert finding["kind"] == twins.kind
    assert twins.says in json.dumps(finding)
    assert finding["option"] == (twins.option and twins.option.replace("$PWD", str(tmp_path)))
    assert sum(len(shown["lines"]) + shown["more"] for shown in finding["input"]) <= 20
    assert len({tuple(shown["lines"]) for shown in finding["results"]}) == (
        1 if twins.kind == "failure" else 2
    )
    assert_silent(check(*twins.side(1)))


@pytest.mark.parametrize("job", CORRECT.values(), ids=CORRECT)
def test_a_correct_job_passes_in_silence(check, job, tmp_path):
    assert_silent(check(*job))
    assert (tmp_path / "stop.txt").read_text() == DATA["stop.txt"]


def test_a_finding_shows_its_input_both_results_the_cause_and_the_cure(mrctl, tmp_path):
    options, scripts = TWINS["a header skipped in awk"].side(0)
    city, amount = DATA["sales"].partition("\n")[0].split(",")
    (tmp_path / "room").mkdir()
    write(tmp_path, {**SCRIPTS, **scripts, "headed.csv": f"\ufeffcity,amount\r\n{city},{amount}"})

    result = mrctl("check", *options, "--output", "out", env={"TMPDIR": str(tmp_path / "room")})

    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.decode() == (
        "split: the result depends on how the input is split\n"
        "  input (headed.csv, mapper call 1):\n    | city,amount\n"
        f"  input (headed.csv, mapper call 2):\n    | {city},{amount}\n"
        f"  in one piece:\n    | {city}\t{float(amount):g}\n"
        "  cut up:\n    (nothing)\n"
        "  cause: the mapper skips its first line as a header, but in all later calls that line is data\n"
        "  cure:  take the skipping out of the mapper, and add --skip-header\n"
    )
    assert report(mrctl, "jobs", "list") == []
    assert not (tmp_path / "out").exists()
    assert not list((tmp_path / "room").iterdir())


def test_what_only_several_reducers_would_spoil_is_a_note_while_there_is_one(check):
    result = check("--input visits --mapper pairs.awk --reducer share.pl --json", {})

    document = json.loads(result.stdout)
    assert (result.returncode, document["findings"]) == (0, [])
    assert [finding["kind"] for finding in document["latent"]] == ["reducers", "skew"]
    assert "the job has one reducer; before you ask for more" in result.stderr


@pytest.mark.parametrize(
    ("printed", "note"),
    [
        ('print "$_\\t", $t ||= `date +%H:%M:%S.%N`', "compared without its times and ids"),
        ('print "$_\\t", rand, "\\n"', "compared without its field 2"),
        ('print "$_\\n" if rand() < 0.5', "splitting: the result changes from run to run"),
        ('srand 1 if $. == 1; print "$_\\n" if rand() < 0.5', "seems to draw random numbers"),
    ],
)
def test_chance_and_the_clock_are_no_finding(check, printed, note):
    result = check("--input few --mapper m.pl", {"m.pl": f"while (<>) {{ chomp; {printed} }}", "few": FEW})

    assert (result.returncode, result.stdout) == (0, b""), result.stderr
    assert note in result.stderr


def test_a_fault_is_found_behind_a_random_field(check):
    mapper = '<>; while (<>) { chomp; print "$_\\t", rand, "\\n" }'

    assert b"skips its first line" in check("--input text --mapper m.pl", {"m.pl": mapper}).stdout


def test_a_python_program_is_checked_step_by_step(check):
    program = """import dumbo
def mapper(key, line):
    city, amount = line.split(",")
    yield city, (float(amount), 1)
def sums(city, values):
    yield city, tuple(map(sum, zip(*values)))
def means(city, values):
    means = [total / count for total, count in values]
    yield city, (sum(means) / len(means), 1)
def divide(city, value):
    yield city, value[0] / value[1]
def runner(job):
    job.additer(mapper, FOLD, FOLD)
    job.additer(divide)
dumbo.main(runner)
"""

    assert_silent(check("p.py --input sales", {"p.py": program.replace("FOLD", "sums")}))
    result = check("p.py --input sales --json", {"p.py": program.replace("FOLD", "means")})
    assert [finding["kind"] for finding in json.loads(result.stdout)["findings"]] == ["combiner"]


def test_input_comes_from_a_pipe_or_a_tag(check, mrctl):
    assert_silent(check("--input text --mapper cat", {}))
    ok(mrctl("data", "push", "sales", "headed.csv"))

    assert b"input (stdin, mapper call 2)" in mrctl("check", "--mapper", "sed 1d", input=b"a\nb\n").stdout
    assert b"tag://sales/headed.csv" in mrctl("check", "--mapper", "sed 1d", "--input", "tag://sales").stdout
    assert "the input is empty" in failed(mrctl("check", "--mapper", "cat", input=b""), 2)


def test_input_comes_from_hdfs(on_cluster, tmp_path):
    name = fresh_name()
    write(tmp_path, {"big.csv": "city,amount\n" + DATA["sales"] * 400})
    ok(on_cluster("fs", "put", "big.csv", name))

    result = on_cluster("check", "--mapper", "sed 1d", "--input", f"hdfs:{name}", "--json")
    ok(on_cluster("fs", "rm", name))

    document = json.loads(result.stdout)
    assert document["findings"][0]["input"][0]["lines"] == ["city,amount"]
    assert 250_000 < document["sample"]["bytes"] < 270_000


def test_ctrl_c_ends_the_scripts(mrctl, tmp_path):
    write(tmp_path, {"in": "a\n"})
    process = mrctl.start("check", "--mapper", f"echo $$ > {tmp_path}/pid; exec sleep 600", "--input", "in")
    pid = eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text().strip())

    process.send_signal(signal.SIGINT)

    assert (process.communicate(), process.returncode) == ((b"", b""), 130)
    eventually(lambda: not Path("/proc", pid).exists())


def test_a_reducer_may_take_a_total_from_the_mappers_side_results(check):
    scripts = {
        "m.awk": '{ print $1 "\\t1" } END { print NR > (ENVIRON["MRCTL_OOB"] "/n") }',
        "r.pl": 'open N, "$ENV{MRCTL_OOB_IN}/n" or die; $all += $_ for <N>; $s{(split)[0]}++ while <>;'
        'print "$_\\t", $s{$_} / $all, "\\n" for keys %s;',
    }

    assert_silent(check("--input text --mapper m.awk --reducer r.pl --reducers auto", scripts))
