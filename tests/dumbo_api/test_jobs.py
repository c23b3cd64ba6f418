"""`mrctl run PROGRAM`. What depends on the engine runs on both."""

import gzip
import venv

import pytest

from dumbo import load_side_result, read
from dumbo.ordering import code_of
from mrctl_cluster import registry
from tests.dumbo_api.support import TYPED, WORD_COUNT, check_typed, program
from tests.jobs.support import eventually, failed, fresh_name, hdfs_names, ok, parts, report, write

STEPS = program(
    """
    print("loading")

    class Words:
        def __call__(self, offset, line):
            from helpers.split import words

            print("stray", end="", flush=True)
            self.counters["lines"] += 1
            dumbo.save_side_result("offsets", f"{offset} ")
            for word in words(line):
                yield word, int(self.params["the weight"].partition("=")[2])

    def total(word, counts):
        yield word, (sum(counts), len(dumbo.load_side_result("offsets").split()))

    def lengths(offset, line):
        for word in line.split():
            yield word, len(word)

    class Join(dumbo.JoinReducer):
        def primary(self, word, totals):
            self.total = next(totals)

        def secondary(self, word, lengths):
            yield word, (*self.total, next(lengths))

    def runner(job):
        counted = job.additer(Words, total, dumbo.sumreducer)
        measured = job.additer(lengths, input=job.root)
        sides = dumbo.MultiMapper()
        sides.add("_pre1", dumbo.primary(dumbo.identitymapper))
        sides.add("_pre2", dumbo.secondary(dumbo.identitymapper))
        job.additer(sides, Join, dumbo.JoinCombiner, input=[counted, measured], opts=[("numreducetasks", 2)])
    """,
    "dumbo.main(runner)",
)


def test_a_detached_job_of_three_steps(either, tmp_path):
    files = {
        "my job/steps é.py": STEPS,
        "my job/helpers/__init__.py": "",
        "my job/helpers/split.py": "import splitter\nwords = splitter.words\n",
        "my job/splitter.py": b"\xef\xbb\xbfwords = str.split\r\n",
        "in": b"\xef\xbb\xbf\xc3\xa9 bb\r\nbb ccc\r\nbb",
    }
    write(tmp_path, files)
    (scratch := tmp_path / "scratch").mkdir()
    args = ("--input", "in", "--param", "the weight=a b=10", "--profile", "--detach")
    job = ok(either("run", "my job/steps é.py", *args, env={"TMPDIR": str(scratch)})).decode().strip()

    assert sorted(ok(either("jobs", "wait", job)).decode().splitlines()) == [
        "bb\t30\t3\t2",
        "ccc\t10\t3\t3",
        "é\t10\t3\t1",
    ]
    shown = report(either, "jobs", "show", job)
    assert shown["counters"]["Program"] == {"lines": 3}
    assert ok(either("jobs", "oob", job, "offsets")) == b"0 10 18 "
    assert b"stray" in ok(either("jobs", "logs", job))
    calls = {row["function"]: row["calls"] for row in report(either, "jobs", "pstats", job, "--limit", "0")}
    assert calls["runner"] >= 6  # in each task
    assert "--overwrite" in failed(either("jobs", "pstats", job, "--output", "in"), 2)
    assert load_side_result("offsets", job) == b"0 10 18 "
    if shown["cluster"]:
        eventually(lambda: job not in hdfs_names(either, ".mrctl/work"))
    eventually(lambda: not any(scratch.iterdir()))


def test_types_pass_through_splits_reducers_and_a_tag(either, dumbo, tmp_path):
    copy = program(
        "", "dumbo.run(dumbo.identitymapper, dumbo.identityreducer, opts=[('outputformat', 'code')])"
    )
    write(tmp_path, {"typed.py": TYPED, "copy.py": copy, "in": "x\ny\nz\nw\n"})
    cluster = registry.current_name()
    where = ["-hadoop", cluster] if cluster else []
    tag = f"tag://{fresh_name()}"
    options = ["-nummaptasks", "2", "-numreducetasks", "2", "-param", "combine=yes", *where]

    ok(dumbo("start", "typed.py", "-input", f"file://{tmp_path}/in", "-output", tag, *options))
    ok(either("run", "copy.py", "--input", tag, "--output", "copied"))

    assert report(either, "jobs", "show", "typed.py")["spec"]["program"] == "typed.py"
    check_typed(list(read(tmp_path / "copied")), 4)
    from_tag = read(tag, *where[1:])
    check_typed(sorted(from_tag, key=lambda pair: code_of(pair[0])), 4)
    ok(either("data", "rm", tag))


def test_a_failure_shows_the_traceback_and_the_record(either, tmp_path):
    body = """
    def mapper(key, line):
        yield 1, int(line[:2])
    """
    write(
        tmp_path,
        {"p.py": program(body, "dumbo.run(mapper, dumbo.sumreducer)"), "in": "10\nx: syntax error\n12\n"},
    )

    told = failed(either("run", "p.py", "--input", "in"))

    assert 'File "p.py", line 4, in mapper' in told
    assert (
        "The mapper was at key 3, value 'x: syntax error'\nerror: mapper p.py exited with status 1\n" in told
    )
    assert "next:  fix p.py line 4" in told
    assert "dumbo/" not in told


@pytest.mark.parametrize(
    ("body", "call", "told"),
    [
        ("import datetime\nm = lambda k, v: [(datetime.date.min, 1)]", "dumbo.run(m, m, m)",
         ["type datetime.date", "mapper was at key 0, value 'a'"]),
        ("m = lambda k, v: [(k, 1j)]", "dumbo.run(dumbo.identitymapper, m)",
         ["type complex", "reducer was at key 0\n"]),
        ("m = lambda k, v: [(1, 2, 3)]", "dumbo.run(m)", ["must yield pairs"]),
        ("m = lambda k, v: sys.exit(0)", "dumbo.run(m)", ["must not exit"]),
        ("", "dumbo.run(dumbo.identitymapper, None, dumbo.sumreducer)", ["combiner was at key 0"]),
        ("print 'x'", "pass", ["Python 2 code", "p.py line 2"]),
        ("import no_such_library", "pass", ["library no_such_library is missing"]),
        ("", "dumbo.run('org.example.Mapper')", ["org.example.Mapper", "mrctl streaming"]),
        ("", "dumbo.main(lambda job: job.additer(len, input=[-1, 0]))", ["job.root alone"]),
    ],
    ids=range(9),
)  # fmt: skip
def test_mistakes_are_named(mrctl, tmp_path, body, call, told):
    write(tmp_path, {"p.py": program(body, call), "in": "a\nb\n"})
    stderr = failed(mrctl("run", "p.py", "--input", "in"))
    assert [words for words in told if words not in stderr] == [], stderr


@pytest.mark.parametrize(
    ("args", "told"),
    [
        (["wordcoun.py"], "did you mean wordcount.py?"),
        (["script.py"], "--mapper script.py"),
        (["script.rb"], "no Python program"),
        (["wordcount.py", "--sort", "-n"], "--sort does not go with"),
        (["twice.py"], "starts several jobs"),
        (["placed.py"], "sets -output by itself"),
    ],
)
def test_wrong_calls(mrctl, tmp_path, args, told):
    write(tmp_path, {"twice.py": program("m = dumbo.identitymapper", "dumbo.run(m); dumbo.run(m, iter=1)")})
    placed = program("", "dumbo.run(dumbo.identitymapper, output='x')")
    write(
        tmp_path, {"wordcount.py": WORD_COUNT, "script.py": "print(1)", "script.rb": "", "placed.py": placed}
    )
    assert told in failed(mrctl("run", *args, input=b""), 2)


@pytest.mark.parametrize(
    ("rule", "data", "records"),
    [
        ("paragraph", b"\na\r\nb\r\n\r\n\r\nc\n \nd", [(1, "a\nb"), (11, "c\n \nd")]),
        (r"start:\d", b"head\n1 a\n b\n2 c\n", [(0, "head"), (5, "1 a\n b"), (12, "2 c")]),
        (r"delimiter:;\n", b"a;b;\r\n;\nc\nd\n", [(0, "a;b"), (6, ""), (8, "c\nd")]),
        ("file", b"\x89\0\r\n", [(0, b"\x89\0\r\n")]),
    ],
)
def test_a_mapper_gets_whole_records(mrctl, tmp_path, rule, data, records):
    write(tmp_path, {"p.py": program("", "dumbo.run(dumbo.identitymapper, code_out=True)"), "in": data})
    ok(mrctl("run", "p.py", "--input", "in", "--records", rule, "--split-size", "5", "--output", "out"))
    assert list(read(tmp_path / "out")) == records


def test_a_reader_gets_each_file_whole(mrctl, tmp_path):
    body = """
    def reader(stream, size, url, params):
        stream.seek(size - 3)
        yield os.path.basename(url), size, repr(stream.read()), params["p"]
    """
    data = b"\xff\xfe" + b"\0" * 5000 + b"\r\n\r"
    write(
        tmp_path,
        {
            "p.py": program(body, "dumbo.run(dumbo.identitymapper, reader=reader)"),
            "a.gz": gzip.compress(data),
        },
    )
    found = ok(mrctl("run", "p.py", "--input", "a.gz", "--param", "p=q"))
    assert found == b"0\ta.gz\t5005\tb'\\r\\n\\r'\tq\n"


def test_a_path_pattern_sees_only_what_was_typed(mrctl, tmp_path):
    body = """
    def named(key, line):
        yield key[0], line
    """
    write(
        tmp_path,
        {
            "p.py": program(body, "dumbo.run(named, opts=[('addpath', 'yes')])"),
            "d/a": "h\n1",
            "e/a": "h\n1",
            "b": "h\n2",
        },
    )
    found = ok(mrctl("run", "p.py", "--skip-header", "--input", "./d/", "e*/a", tmp_path / "b"))
    assert found.decode() == f"./d/a\t1\ne/a\t1\n{tmp_path}/b\t2\n"


def test_mrctl_and_the_program_each_have_their_own_python(mrctl, dumbo, tmp_path):
    """As under pipx. Only the modules that the program can import are shipped."""
    venv.create(tmp_path / "env")
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    body = """
    import importlib, installed
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../common"))
    import shared

    def mapper(key, line):
        from loose import lazy

        yield installed.name, (shared.name, lazy.name, importlib.import_module("named").name)
        yield "shipped", sorted(os.listdir(os.path.dirname(__file__)))
    """
    modules = [
        packages / "installed.py",
        "common/shared.py",
        "job/loose/lazy.py",
        "job/named.py",
        "job/unused.py",
    ]
    write(
        tmp_path,
        {**dict.fromkeys(modules, "name = __name__"), "job/p.py": program(body, "dumbo.run(mapper)")},
    )
    write(tmp_path, {"in": "a", "random.py": "raise SystemExit(3)"})
    env = {"PATH": f"{tmp_path}/env/bin:/usr/bin:/bin"}
    expected = b"installed\tshared\tloose.lazy\tnamed\nshipped\tloose\tnamed.py\tp.py\n"

    assert ok(mrctl("run", "job/p.py", "--input", "in", env=env)) == expected
    ok(dumbo("job/p.py", "-input", "in", "-output", "out", "-outputformat", "text", env=env))
    assert parts(tmp_path / "out") == [expected]
