import bz2
import gzip
import lzma
import random
import subprocess

import pytest

from mrctl.storage.local import LocalStore
from mrctl.web.preview import END, MAX_LINES, MAX_PACKED_BYTES, preview_file, preview_files

LINES = b"".join(b"line %d\n" % n for n in range(300_000))


class CountingStore(LocalStore):
    taken = 0

    def read(self, *args):
        for chunk in super().read(*args):
            self.taken += len(chunk)
            yield chunk


@pytest.fixture
def look(tmp_path):
    def look(data, name="file", offset=0):
        (tmp_path / name).write_bytes(data)
        return preview_file(look.store, look.store.stat(str(tmp_path / name)), offset)

    look.store = CountingStore()
    return look


@pytest.mark.parametrize(
    ("name", "data", "form", "rows"),
    [
        ("a", b"", "text", []),
        ("a", b"\xef\xbb\xbfa\t1\r\n\r\nb\t2", "table", [["a", "1"], [], ["b", "2"]]),
        ("a", b"a\tb\nc\rd\n", "text", [["a\tb"], ["c"], ["d"]]),
        ("a", b"caf\xe9\n", "text", [["caf\\xe9"]]),
        ("a", "é\tb\n".encode("utf-16"), "table", [["é", "b"]]),
        ("a.csv", b'a,"b,c"\n1,2\n', "table", [["a", "b,c"], ["1", "2"]]),
        ("a.csv.gz", gzip.compress(b"a,b\n", mtime=0), "table", [["a", "b"]]),
        ("a", b"SEQ\x06\0", "binary", [("53 45 51 06 00", "SEQ··")]),
    ],
)
def test_small_files(look, name, data, form, rows):
    shown = look(data, name)
    assert (shown.form, list(shown.rows), shown.more) == (form, rows, False)


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress), (".zst", zstd)],
)
def test_of_a_huge_file_only_the_start_is_read(look, suffix, pack):
    member = pack(LINES[:200_000])
    shown = look(member * (3 * MAX_PACKED_BYTES // len(member)), f"huge{suffix}")

    assert shown.rows == [[f"line {n}"] for n in range(MAX_LINES)]
    assert shown.more
    assert "damaged" not in shown.note
    assert look.store.taken <= MAX_PACKED_BYTES


def test_a_damaged_file_says_so(look):
    assert "a.gz is damaged" in look(b"not gzip", "a.gz").note
    assert "ends too early" in look(gzip.compress(LINES[:5000])[:-20], "a.gz").note


def test_paging_shows_each_line_once(look):
    rng = random.Random(1)
    lines = [f"{n}" + "x" * rng.randrange(900) if n % 7 else "" for n in range(1000)]
    data, seen, offset = "\r\n".join(lines).encode(), [], 0
    while offset is not None:
        shown = look(data, offset=offset)
        seen += [row[0] for row in shown.rows]
        offset = shown.next_offset
    assert seen == lines


@pytest.mark.parametrize("data", [LINES, b"x" * 1000 + b"\n", (b"x" * 999 + b"\n") * 500])
def test_the_end(look, data):
    shown = look(data, offset=END)
    assert (shown.rows[-1], shown.more) == ([data.splitlines()[-1].decode()], False)


def test_one_endless_line_is_cut(look):
    [[line]] = look(b"x" * 10_000_000).rows
    assert len(line) < 3000


def test_parts_follow_each_other(tmp_path):
    for number, data in enumerate([b"", b"a", b"", b"b\n"]):
        (tmp_path / f"part-{number}").write_bytes(data)
    shown = preview_files(LocalStore(), list(LocalStore().list(str(tmp_path))))
    assert (shown.rows, shown.more) == ([["a"], ["b"]], False)
