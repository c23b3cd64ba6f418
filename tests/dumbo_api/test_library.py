"""What runs in memory: the library, the drivers and the helpers."""

import ast
import functools
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

import dumbo
from dumbo import lib, util
from dumbo.backends.common import JoinKey
from dumbo.lib.jsonlinesreducer import JsonLinesReducer
from dumbo.lib.rawreducer import RawReducer, chunkedread
from dumbo.mapredtest import MapDriver, MapReduceDriver, ReduceDriver


def plain(key, value, extra=1):
    yield value, extra


def whole(data, extra=1):
    return [(value, extra) for _, value in data]


def decorated(function):
    return functools.wraps(function)(lambda *args: function(*args))


class Method:
    def __init__(self):
        self.extra = int(self.params["extra"])
        assert self.params["missing"] is None
        assert "extra" in self.params

    def map(self, key, value):
        return [[value, self.extra]]


class Called:
    def __call__(self, data):
        return whole(data)


@pytest.mark.parametrize(
    "mapper",
    [plain, whole, Method, Called, Called(), decorated(plain), decorated(whole),
     functools.partial(plain, extra=1), lambda *args: plain(*args)],
)  # fmt: skip
def test_forms_of_a_mapper(mapper):
    MapDriver(mapper).with_params([("extra", 1)]).with_input([(0, "a")]).with_output([("a", 1)]).run()


@pytest.mark.parametrize("output", [[], [("a", 2)], [("a", 1), ("a", 1)]])
def test_a_driver_notices_any_difference(output):
    with pytest.raises(AssertionError, match="expected"):
        MapDriver(plain).with_input([(0, "a")]).with_output(output).run()


def test_only_the_driver_of_both_sorts():
    pairs = [(10, 1), (9, 1), (10, 2)]
    ReduceDriver(lib.sumreducer).with_input(pairs).with_output(pairs).run()
    MapReduceDriver(lib.identitymapper, lib.sumreducer).with_input(pairs).with_output([(9, 1), (10, 3)]).run()


def test_a_stray_stop_iteration_loses_no_record():
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(dumbo.iterreduce([(1, 1)], lambda key, values: [(next(values), next(values))]))


def test_reducers():
    def one(reducer, *values):
        [(_, result)] = reducer("key", iter(values))
        return result

    assert one(lib.sumsreducer, (1, 2.5), [3, 4]) == (4, 6.5)
    assert one(lib.nlargestreducer(2), one(lib.nlargestcombiner(2), 1, 5, 3), [4]) == [5, 4]
    assert one(lib.nsmallestreducer(1, key=abs), one(lib.nsmallestcombiner(2, key=abs), -5, 2, -3), [4]) == [
        2
    ]
    parts = [one(lib.statscombiner, 1, 2), one(lib.statscombiner, 6)]
    assert one(lib.statsreducer, *parts) == (3, 3.0, pytest.approx(statistics.stdev([1, 2, 6])), 1, 6)
    assert one(lib.statsreducer, one(lib.statscombiner, 0.1, 0.1, 0.1))[2] == 0


def test_close_floats_keep_their_deviation():
    rows = [row for part in ([0.5, 1.5], [2.5]) for _, row in lib.statscombiner(0, [1.7e9 + n for n in part])]
    assert next(lib.statsreducer(0, rows))[1][2] == pytest.approx(1)


def test_a_string_is_neither_a_pair_nor_a_list():
    with pytest.raises(dumbo.Error, match="must yield pairs"):
        list(dumbo.itermap([(0, "US DE")], lambda key, line: line.split()))
    with pytest.raises(dumbo.Error, match="its combiner"):
        list(lib.nlargestreducer(2)(0, ["ab"]))


def test_raw_reducers(tmp_path):
    class Framed:
        def __call__(self, key, values):
            return [key]

        def close(self):
            return ["end"]

    pairs = [(("x", "a"), 1), (("y", "b"), [2])]
    assert list(dumbo.iterreduce(pairs, JsonLinesReducer)) == [(None, "1\n"), (None, "[2]\n")]
    framed = [("x", "a"), ("x", "end"), ("y", "b"), ("y", "end")]
    assert list(dumbo.iterreduce(pairs, RawReducer(Framed, multipleoutput=True))) == framed
    (tmp_path / "file").write_bytes(b"abc")
    assert list(chunkedread(tmp_path / "file", 2)) == [b"ab", b"c"]


def test_joins():
    class Outer(dumbo.JoinReducer):
        def __init__(self):
            pass

        def secondary_blocked(self, key):
            return False

    mappers = dumbo.MultiMapper()
    mappers.add("left", dumbo.primary(lib.identitymapper))
    mappers.add("t", dumbo.secondary(lib.identitymapper))
    records = [
        (JoinKey((path, key)), path) for path, key in [("right", None), ("right", 1), ("left", 1), ("x", 1)]
    ]

    inner = [(JoinKey(1, True), "left"), (JoinKey(1), "left"), (JoinKey(1), "right")]
    assert list(dumbo.itermapred(records, mappers, dumbo.JoinReducer)) == inner
    assert list(dumbo.itermapred(records, mappers, Outer)) == [(JoinKey(None), "right"), *inner]
    assert dict(mappers.opts) == {"addpath": "iter", "joinkeys": "yes"}
    assert JoinKey.fromdump(JoinKey(9).dump()) < JoinKey(10, True) < JoinKey(10)


def test_a_subclass_leaves_its_parents_options_alone():
    parent = dumbo.opt("a", "1")(type("Parent", (), {}))
    child = dumbo.opt("b", "3")(dumbo.opt("a", "2")(type("Child", (parent,), {})))
    assert parent.opts == [("a", "1")]
    assert dumbo.Options(child.opts).to_dict() == {"a": ["2", "1"], "b": ["3"]}


def test_options():
    opts = util.parseargs(["-name", "a", "b", "-n", "-5", "-input", "x", "y", "-input", "x", "-flag"])
    assert opts.to_dict() == {"name": ["a b"], "n": ["-5"], "input": ["y", "x"], "flag": [""]}
    opts += [("n", "1")]
    del opts["flag"]
    assert (len(opts), opts.pop("n"), opts["n"], "name" in opts) == (5, ["-5", "1"], [], True)
    assert opts.filter(["name"]).allopts() == [("name", "a b")]
    pairs = [("a", 1), ("b", 2), ("a", 3)]
    assert (util.getopt(pairs, "a"), util.getopts(pairs, ["b", "c"], False), pairs) == (
        [1, 3],
        {"b": [2]},
        [("b", 2)],
    )


def test_options_take_any_value_once():
    opts = dumbo.Options([("a", [1]), ("a", "[1]"), ("a", [1]), *(("input", str(n)) for n in range(50_000))])
    assert (opts["a"], opts.first("input"), len(opts)) == (["[1]", [1]], "0", 50_002)


def test_lines_and_reports(capsys):
    assert list(util.dumptext([(("x", 7), [b"y", (2,)]), (None, {"a": 1})])) == [
        ["x\t7", "y\t(2,)"],
        ["None", "{'a': 1}"],
    ]
    assert list(util.loadcode(["nonsense", *map("\t".join, util.dumpcode([("a", 1)]))])) == [("a", 1)]
    task = dumbo.MapRedBase()
    task.counters["a,b"] += 2
    task.counters["c"] = 5
    task.status = "two\nlines"
    assert capsys.readouterr().err.splitlines()[1:] == [
        "reporter:counter:Dumbo,Bad inputs,1",
        "reporter:counter:Program,a;b,2",
        "reporter:status:two lines",
    ]


def test_a_task_imports_little_and_suits_python_3_9():
    folder = Path(dumbo.__file__).parent
    script = f"""
import os, sys
sys.path.append({str(folder.parent)!r})
before = set(sys.modules)
import dumbo.boot, dumbo.task, dumbo.combining
from dumbo import *
print(*sorted(name for name in set(sys.modules) - before if not name.startswith("dumbo")))
"""
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], text=True).split()
    assert set(loaded) <= {"__future__", "_operator", "gc", "itertools"}
    for path in folder.rglob("*.py"):
        tree = ast.parse(path.read_text(), feature_version=(3, 9))
        names = {getattr(node, "id", None) or getattr(node, "name", None) for node in ast.walk(tree)}
        assert not names & {"eval", "pickle", "marshal"}
