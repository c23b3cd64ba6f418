"""The `dumbo` command, and programs that launch themselves."""

import shutil
import signal
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec

import pytest

from dumbo import read
from tests.dumbo_api.support import WORD_COUNT, program
from tests.jobs.support import eventually, failed, fresh_name, ok, parts, report, write

PLACES = ("-input", "in", "-output", "out")


def test_outputs_and_files(dumbo, mrctl, sh, tmp_path):
    write(tmp_path, {"wc.py": WORD_COUNT, "in": "b a b", "old": "'a'\t(1L, u'x')\n"})
    ok(dumbo("start", "wc", *PLACES, "-cmdenv", "KEY=secret"))
    assert "secret" not in str(report(mrctl, "jobs", "show"))
    assert "-overwrite yes" in failed(dumbo("wc.py", *PLACES))
    write(tmp_path, {"in": "c"})
    ok(mrctl("jobs", "rerun", "--overwrite"))
    assert list(read(tmp_path / "out")) == [("c", 1)]
    write(tmp_path, {"wc.py": program("", "dumbo.run(dumbo.identitymapper)")})
    assert "steps differ" in failed(mrctl("jobs", "rerun", "--overwrite"))
    write(tmp_path, {"wc.py": WORD_COUNT})
    ok(sh("python -m dumbo wc.py -input in -output out -overwrite yes"))
    assert parts(tmp_path / "out") == [b"c\t1\n"]

    ok(dumbo("put", "out", "a copy"))
    ok(dumbo("rm", "out"))
    assert [dumbo("exists", path).returncode for path in ("out", "a copy")] == [1, 0]
    assert b"part-00000" in ok(dumbo("ls", "a copy"))
    assert ok(dumbo("cat", "a copy", "old")) == b"c\t1\na\t1\tx\n"
    assert "working folder" in failed(dumbo("rm", ".."), 2)
    assert "does not exist" in failed(dumbo("cat", "out"), 2)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ("-libegg x.egg", "-libegg is not supported"),
        ("-numreducetask 2", "did you mean -numreducetasks?"),
        ("-getpath yes", "-getpath yes is not supported"),
        ("-inputformat sequencefile", "-inputformat sequencefile is not supported"),
        ("-overwrite true", "takes yes or no, and got true"),
        ("-hadoop nowhere", "neither a cluster nor a folder"),
        ("-input . -delinputs yes", "would remove the output"),
    ],
)
def test_refusals(dumbo, tmp_path, options, told):
    write(tmp_path, {"wc.py": WORD_COUNT, "in": "a"})
    assert told in failed(dumbo("start", "wc.py", *PLACES, *options.split()), 2)
    assert not (tmp_path / "out").exists()


def test_inputs_are_removed_only_after_success(dumbo, tmp_path):
    body = "m = lambda key, line: [(line, 1 // int(os.environ['n'][2:]))]"
    write(tmp_path, {"p.py": program(body, "dumbo.run(m, dumbo.sumreducer)"), "in": "a"})
    start = ("start", "p.py", *PLACES, "-delinputs", "yes")

    assert "ZeroDivisionError" in failed(dumbo(*start, "-param", "n=n=0"))
    ok(dumbo(*start, "-param", "n=n=1", "-fake", "yes"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "p.py"]
    ok(dumbo(*start, "-param", "n=n=1", "-numreducetasks", "0"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "p.py"]


def test_only_what_was_read_is_removed(dumbo, tmp_path):
    body = f"m = lambda key, line: [(1, open({str(tmp_path / 'in/late')!r}, 'w').write('x'))]"
    write(
        tmp_path,
        {"p.py": program(body, "dumbo.run(m)"), "in/a": "a", "in/_b": "b", "all/_SUCCESS": "", "all/c": "c"},
    )
    ok(dumbo("p.py", *PLACES, "-input", "all", "-delinputs", "yes"))
    assert sorted(path.name for path in (tmp_path / "in").iterdir()) == ["_b", "late"]
    assert not (tmp_path / "all").exists()


def test_variators_starters_and_initializers(dumbo, tmp_path):
    body = """
    def runner(job):
        n = int(job.getparam("n"))
        job.initializer = lambda opts: opts.add("file", "suffix")
        job.additer(lambda key, line: [(line, n)])
        job.additer(lambda line, n: [(line + open("suffix").read(), n + 1)])

    def starter(program):
        n = program.delopt("n")
        if n == "2":
            raise dumbo.Error("two is unlucky")
        program.addparam("n", n)
        program.addopt("output", f"out{n}")

    def variator(program):
        for n in "123":
            clone = program.clone()
            clone.addopt("n", n)
            yield clone
    """
    write(
        tmp_path, {"p.py": program(body, "dumbo.main(runner, starter, variator)"), "in": "a", "suffix": "!"}
    )

    done = dumbo("start", "p.py", "-input", "in", "-preoutputs", "yes")

    assert (done.returncode, "ERROR: two is unlucky" in done.stderr) == (1, True), done.stderr
    found = {path.name: list(read(path)) for path in tmp_path.glob("out*")}
    assert found == {
        "out1": [("a!", 2)],
        "out1_pre1": [("a", 1)],
        "out3": [("a!", 4)],
        "out3_pre1": [("a", 3)],
    }


def test_a_program_launches_jobs_and_reads_their_results(sh, tmp_path):
    body = """
    from wc import mapper, reducer
    from dumbo.lib.jsonlinesreducer import JsonLinesReducer

    def main():
        '''
        >>> list(mapper(0, "a"))
        [('a', 1)]
        '''
        dumbo.run(mapper, reducer, output="counts")
        dumbo.run(dumbo.identitymapper, JsonLinesReducer, input=["counts"], output="json", iter=1)
        print(list(dumbo.read("counts")), dumbo.cmd.exists("counts"))
        dumbo.cmd.cat("json")
    """
    write(tmp_path, {"p.py": program(body, "main()"), "wc.py": WORD_COUNT, "in": "b a b"})
    assert ok(sh("python p.py -input in")) == b"[('a', 1), ('b', 2)] 0\n1\n2\n"
    ok(sh("dumbo doctest p.py"))
    assert sh("sed -i 's/, 1)]/, 2)]/' p.py; dumbo doctest p.py").returncode == 1


def test_an_interrupt_kills_the_job(dumbo, mrctl, tmp_path):
    body = f"import time\nm = lambda k, v: (open({str(tmp_path / 'begun')!r}, 'w'), time.sleep(600))"
    write(tmp_path, {"p.py": program(body, "dumbo.run(m)"), "in": "a"})
    with dumbo.start("p.py", *PLACES) as process:
        eventually((tmp_path / "begun").exists)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), b"Traceback" in process.stderr.read()) == (130, False)
    assert report(mrctl, "jobs", "show")["state"] == "killed"


def test_on_a_cluster(on_cluster, cluster, dumbo, tmp_path):
    body = "m = lambda key, line: [((key[0].rpartition('/')[2], line), open('more').read())]"
    write(tmp_path, {"p.py": program(body, "dumbo.run(m)"), "in": "a\n", "extra": "x"})
    room, where = fresh_name(), ("-hadoop", cluster.name)
    for name in ("in", "extra"):
        ok(dumbo("put", name, f"{room}/{name}", *where))
    options = (
        "-cachefile",
        f"{room}/extra#more",
        "-addpath",
        "yes",
        "-delinputs",
        "yes",
        "-priority",
        "high",
    )

    ok(dumbo("start", "p.py", "-input", f"{room}/in", "-output", f"{room}/out", *options, *where))

    assert ok(dumbo("cat", f"{room}/out", *where)) == b"in\ta\tx\n"
    assert dumbo("exists", f"{room}/in", *where).returncode == 1
    assert b"part-00000" in ok(dumbo("ls", f"{room}/out", *where))
    ok(dumbo("get", f"{room}/out", "out", *where))
    assert list(read(tmp_path / "out")) == [(("in", "a"), "x")]
    ok(dumbo("rm", room, *where))


def test_a_hadoop_folder_on_this_machine(lab, cluster):
    """On the master, with no cluster record."""
    room = fresh_name()
    folder = lab.master.root / "var/tmp" / room
    version = lab.master.ssh("python3 -V").stdout.split()[1]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--no-compile"]
    libraries = [f"{name}=={metadata.version(name)}" for name in ("typer", "platformdirs")]
    subprocess.run([*pip, "--python-version", version, "--target", folder / "lib", *libraries], check=True)
    for name in ("dumbo", "mrctl", "mrctl_cluster"):
        shutil.copytree(find_spec(name).submodule_search_locations[0], folder / "lib" / name)
    write(folder, {"wc.py": WORD_COUNT, "in": "b a b\n"})
    script = f"""
    set -e; cd /var/tmp/{room}; export PYTHONPATH=$PWD/lib MRCTL_HOME=~/{room} XDG_CACHE_HOME=~/{room}
    trap 'rm -rf ~/{room}' EXIT
    dumbo() {{ python3 -m dumbo "$@" -hadoop /opt/hadoop; }}
    dumbo put in {room}/in
    dumbo wc.py -input {room}/in -output {room}/out
    dumbo cat {room}/out
    dumbo rm {room}
    """
    try:
        done = lab.master.ssh(script)
    finally:
        shutil.rmtree(folder)
    assert done.stdout == "a\t1\nb\t2\n"
    assert (done.stderr.count("is now known as"), "running on cluster hadoop-" in done.stderr) == (1, True)


def test_a_variable_of_one_step_is_hidden_like_any_other(sh, tmp_path):
    (tmp_path / "p.py").write_text(
        "import dumbo\njob = dumbo.Job()\njob.additer(dumbo.identitymapper)\n"
        "job.additer(dumbo.identitymapper, opts=[('cmdenv', 'KEY=' + 'secret')])\njob.run()\n"
    )

    shown = sh("echo a > in; dumbo start p.py -input in -output out && mrctl jobs show --json").stdout

    assert b"KEY=(hidden)" in shown
    assert b"secret" not in shown


def test_a_header_after_a_bom_a_table_called_map_and_a_variable(dumbo, tmp_path):
    text = """import dumbo
class Mapper:
    map, cleanup = {"Oslo": "north"}, True
    def __call__(self, key, value):
        if key:
            yield self.map.get(value, value), 1
def runner(job):
    for _ in range(int(job.getparam("steps", 0))):
        job.additer(Mapper)
dumbo.main(runner)
"""
    write(tmp_path, {"p.py": text, "in": "\ufeffcity\nOslo\n"})

    ok(dumbo("start", "p.py", "-input", "in", "-output", "out", "-cmdenv", "steps=1"))

    assert list(read(tmp_path / "out")) == [("north", 1)]


def test_cat_drops_no_line_of_a_file_that_looks_like_code(dumbo, tmp_path):
    text = "1\t'a'\n" * 200_000 + "2\tplain words\n"
    write(tmp_path, {"old": text, "out/part-00000": text})

    unchanged = ok(dumbo("cat", "out")).decode() == text
    decoded = ok(dumbo("cat", "old")).decode() == text.replace("'", "")
    assert (unchanged, decoded) == (True, True)
