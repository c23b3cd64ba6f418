"""Both engines against `mapper | LC_ALL=C sort | reducer`, on data of every awkward kind."""

import bz2
import gzip
import lzma
import random
import zlib

import pytest

from tests.jobs.support import clean, failed, fresh_name, ok, parts, pipeline, report, shell, write

AWKWARD = {
    "a-crlf.txt": b"k1\tone\r\nk2\ttwo\r\n",
    "b-cr.txt": b"k1\tthree\rk3\tfour\r",
    "c-mixed": b"x\r\r\ny\n\rz",
    "d-bom.txt": b"\xef\xbb\xbfk1\tbom\n\xef\xbb\xbfk1\tinner bom stays\n",
    "e-bom-only": b"\xef\xbb\xbf",
    "f-no-final-newline": b"k2\tlast",
    "g-empty": b"",
    "h-empty-lines": b"\n\n\t\n\tno key\nno value\t\nno tab\nno tab\t\n",
    "i-invalid-utf8": b"\xff\xfe\x80k\t\xc3\x28\ncaf\xe9\t1\ncaf\xc3\xa9\t2\n",
    "j-control": b"k\x00a\t1\nk\x01\t2\nk\t3\n\x00\n\x1a\x7f\x0b\x0c\x85\t4\n12 looks counted\n",
    "k 2027-01-02T10:00:00, [x] {y} #1 100%+ 'é\".log": b"named\t1\n",
    "l/sub/folder/deep.txt": b"deep\t1\n",
    "m-\udcff-not-utf8": b"odd name\t1\n",
}
PACKED = {
    "n-members.gz": lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:]),
    "o.BZ2": bz2.compress,
    "p.xz": lambda data: lzma.compress(data[:5]) + bytes(4) + lzma.compress(data[5:]),
    "q.zst": lambda data: shell("zstd -c", data),
}
PACKED_TEXT = b"\xef\xbb\xbfpacked\tone\r\npacked\ttwo"
SUM = """awk -F'\\t' '{ n[$1] += $2 } END { for (k in n) print k "\\t" n[k] }' | LC_ALL=C sort"""


@pytest.fixture
def awkward(tmp_path):
    """Writes the folder `in`, and returns what its files hold, in order."""
    write(tmp_path / "in", AWKWARD)
    write(tmp_path / "in", {name: pack(PACKED_TEXT) for name, pack in PACKED.items()})
    write(tmp_path / "in", {"r-empty.gz": b"", "_hidden": b"no\n", ".dot": b"no\n", "_SUCCESS": b""})
    return [*AWKWARD.values(), *[PACKED_TEXT] * len(PACKED), b""]


def words(seed, count):
    rng = random.Random(seed)
    ends = ["\n", "\r\n", "\r"]
    return "".join(
        f"w{rng.randrange(300)}\t{rng.randrange(-50, 999)}{rng.choice(ends)}" for _ in range(count)
    ).encode()


def test_awkward_data_is_sorted_as_by_the_pipeline(either, awkward, tmp_path):
    long_line = b"k1\t" + random.Random(1).randbytes(25_000_000).hex().encode()
    write(tmp_path, {"long": b"before\n" + long_line + b"\nafter\n"})

    result = either("run", "--mapper", "cat", "--reducer", "cat", "--input", "in", "long", "in/_hidden")

    assert ok(result) == pipeline([*awkward, (tmp_path / "long").read_bytes(), b"no\n"], "cat", "cat")
    assert "skipping in/.dot, in/_hidden:" in result.stderr


def test_map_only_keeps_order_and_every_byte_that_the_mapper_prints(either, awkward, tmp_path):
    mapper = r"""perl -e 'print "<\r"; print while <STDIN>; print ">"'"""

    ok(either("run", "--mapper", mapper, "--input", "in", "--output", "out"))

    assert parts(tmp_path / "out") == [pipeline([data], mapper) for data in awkward]


def test_many_splits_and_reducers_with_a_combiner(either, tmp_path):
    files = {"a": words(1, 4000), "b.gz": words(2, 4000), "c": b"lonely\t1\n"}
    write(tmp_path / "in", {**files, "b.gz": gzip.compress(files["b.gz"])})
    job = ["--mapper", "cat", "--combiner", SUM, "--reducer", SUM, "--input", "in", "--split-size", "2000"]

    done = report(either, "run", *job, "--reducers", "3", "--output", "out", "--compress", "gzip")

    lines = pipeline(files.values(), "cat", SUM).splitlines(keepends=True)
    expected = [
        b"".join(line for line in lines if zlib.crc32(line.split(b"\t")[0]) % 3 == r) for r in range(3)
    ]
    assert list(map(gzip.decompress, parts(tmp_path / "out"))) == expected
    counters = done["counters"]["mrctl"]
    assert counters["map input records"] == counters["combine input records"] == 8001
    assert counters["reduce input records"] == counters["combine output records"] < 8001
    assert counters["reduce output records"] == len(lines)


def test_secondary_sort_with_a_two_field_key(either, tmp_path):
    rng = random.Random(3)
    rows = [f"u{rng.randrange(3)},d {rng.randrange(2)},{rng.randrange(-99, 999)}\n" for _ in range(600)]
    write(
        tmp_path,
        {
            "a.csv": "user,day,n\n" + "".join(rows[:300]),
            "b.csv": "\ufeffuser,day,n\r\n" + "".join(rows[300:]),
        },
    )
    options = ["--separator", ",", "--key-fields", "2", "--sort", "-k1,2 -k3,3nr", "--skip-header"]

    options += ["--lines-per-map", "70", "--reducers", "7", "--output", "out", "--compress", "bzip2"]

    ok(either("run", "--mapper", "cat", "--reducer", "echo start; cat", "--input", "*.csv", *options))

    ordered = pipeline(["".join(rows).encode()], "cat", "cat", "-t, -k1,2 -k3,3nr").splitlines(keepends=True)
    shares = [
        b"".join(row for row in ordered if zlib.crc32(row.rpartition(b",")[0]) % 7 == r) for r in range(7)
    ]
    assert b"" in shares  # and such a reducer is not started
    assert list(map(bz2.decompress, parts(tmp_path / "out"))) == [
        share and b"start\n" + share for share in shares
    ]


def test_a_lone_reducer_runs_on_no_lines(either, tmp_path):
    write(tmp_path, {"in": "a\nb\nc\nd\n"})
    job = ["--mapper", "grep nothing", "--reducer", "wc -l", "--input", "in", "--lines-per-map", "2"]

    assert ok(either("run", *job)) == b"0\n"


def test_piped_input(either):
    assert ok(either("run", "--mapper", "cat", "--reducer", "uniq", input=b"b\r\na\nb")) == b"a\nb\n"


def test_input_and_output_in_hdfs(on_cluster, tmp_path):
    name = fresh_name()
    files = {"a b,[1]%20+é.txt": words(4, 50), "sub/c.gz": words(5, 50)}
    write(tmp_path / "in", {**files, "sub/c.gz": gzip.compress(files["sub/c.gz"]), "_skipped": "x\n"})
    write(tmp_path, {"local.txt": "w1\t1\n"})
    ok(on_cluster("fs", "put", "in", f"{name}/in"))
    mapper = 'echo "${mapreduce_map_input_file##*/}"; cat'

    ok(on_cluster("run", "--mapper", mapper, "--reducer", "cat", "--input", f"hdfs:{name}/in", "local.txt",
                  "--output", f"hdfs:{name}/out"))  # fmt: skip

    ok(on_cluster("fs", "get", f"{name}/out", "out"))
    names = "a b,[1]%20+é.txt\nc.gz\nlocal.txt\n".encode()
    assert parts(tmp_path / "out") == [pipeline([*files.values(), b"w1\t1\n", names], "cat", "cat")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "10"),
        (["--lines-per-map", "4"], "4 4 2"),
        (["--lines-per-map", "3", "--skip-header"], "3 3 3"),
        (["--split-size", "15"], "5 5"),
        (["--split-size", "1"], "1 1 1 1 1 1 1 1 1 1"),
    ],
)
def test_mapper_calls(mrctl, options, expected):
    assert (
        ok(mrctl("run", "--mapper", "wc -l", *options, input=b"x\r\n" * 10)).decode().split()
        == expected.split()
    )


def test_only_a_file_over_32_mb_is_cut(mrctl, tmp_path):
    line = b"x" * 1023 + b"\n"
    write(tmp_path, {"a": line * 32768, "b": line * 32770})
    job = ["run", "--mapper", "wc -l", "--input", "a", "b"]

    assert ok(mrctl(*job)).split() == [b"32768", b"16385", b"16385"]
    assert ok(mrctl(*job, "--no-split")).split() == [b"32768", b"32770"]


@pytest.mark.parametrize("keys", ["-r", "-s -k1,1", "-u -k1,1", "-k 2,2n", "-t, -k1"])
def test_sort_means_what_sort_means(mrctl, keys):
    data = words(6, 2000)

    result = mrctl(
        "run", "--mapper", "cat", "--reducer", "cat", "--sort", keys, "--split-size", "3000", input=data
    )

    if keys.startswith("-t"):
        assert "use --separator" in failed(result, 2)
    else:
        assert ok(result) == pipeline([data], "cat", "cat", f"-t $'\\t' {keys}")


def test_inputs_come_in_the_order_named(mrctl, tmp_path):
    write(tmp_path, {name: f"{name}\n" for name in ("a1", "a2", "b1", "b2")})

    result = mrctl(
        "run", "--input", "b1", "b2", "--mapper", "cat", "--input", "a*", "-", "b1", input=b"piped"
    )

    assert ok(result) == clean(b"b1\nb2\na1\na2\npiped\nb1")


def test_an_empty_folder_is_an_empty_input(mrctl, tmp_path):
    (tmp_path / "in").mkdir()

    result = mrctl("run", "--mapper", "echo called", "--reducer", "wc -l", "--input", "in")

    assert ok(result) == b"0\n"
    assert "holds no files" in result.stderr


@pytest.mark.parametrize(
    ("typed", "meant"), [(r"\001", b"\x01"), (r"\x20", b" "), ("1", b"1"), ("::", b"::")]
)
def test_one_key_meets_in_one_reducer_whatever_the_separator(mrctl, typed, meant):
    data = b"".join(b"a%b%d\n" % (meant, n) for n in range(9))
    job = ["--mapper", "cat", "--reducer", "wc -l", "--reducers", "3", "--separator", typed]

    assert ok(mrctl("run", *job, input=data)) == b"9\n"
