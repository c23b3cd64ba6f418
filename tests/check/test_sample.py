import bz2
import gzip

import pytest

from mrctl.job.sample import records_of, take_sample, trial_sample
from mrctl.storage.local import LocalStore
from mrctl.task.compression import codec_of
from mrctl.task.plan import Source
from tests.jobs.support import ok, write


class CountingDisk(LocalStore):
    bytes_read = 0

    def read(self, *args):
        for chunk in super().read(*args):
            self.bytes_read += len(chunk)
            yield chunk


def numbered(count, ending=b"\n"):
    return b"".join(b"%07d%b" % (number, ending) for number in range(count))


@pytest.fixture
def sample(tmp_path):
    """Each sampled file's bytes, by name."""

    def take(files, size, *, records="", disk=None, **options):
        disk = disk or LocalStore()
        write(tmp_path, files)
        sources = [
            Source(f"file://{name}", name, str(tmp_path / name), len(data), codec_of(name), records=records)
            for name, data in files.items()
        ]
        args = (lambda _: disk, str(tmp_path))
        taken = take_sample(sources, size, *args, **options) if size else trial_sample(sources, *args)
        return {source.shown: b"".join(records_of(LocalStore(), source)) for source in taken}

    return take


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_whole_lines_from_all_over_a_file_follow_its_header(sample, ending):
    files, disk = {"a": b"\xef\xbb\xbfheader" + ending + numbered(1_000_000, ending)}, CountingDisk()

    text = sample(files, 40_000, disk=disk)["a"]

    header, *lines = text.split(ending)[:-1]
    assert header == b"\xef\xbb\xbfheader"
    assert lines == sorted(set(lines))
    assert {len(line) for line in lines} == {7}
    assert {int(line) // 100_000 for line in lines} == set(range(10))
    assert 39_000 < len(text) < 41_000
    assert disk.bytes_read < 1_000_000
    assert sample(files, 40_000)["a"] == text


def test_a_small_table_beside_a_giant_and_a_giant_among_crumbs_are_both_sampled(sample):
    giant = numbered(500_000)
    crumbs = {f"crumbs/{number:03d}": numbered(10) for number in range(300)}

    assert sample({"giant": giant, "table": numbered(20)}, 50_000)["table"] == numbered(20)
    taken = sample({**crumbs, "giant": giant}, 50_000)
    assert len(taken["giant"]) > 45_000
    assert len(taken) > 3


def test_many_small_files_fill_the_sample_from_first_to_last(sample):
    taken = sample({f"{number:04d}": numbered(50) for number in range(2000)}, 80_000)

    assert set(taken.values()) == {numbered(50)}
    assert len(taken) == 200
    assert {name[:2] for name in taken} == {f"{number:02d}" for number in range(20)}


@pytest.mark.parametrize(
    ("rule", "record"),
    [("paragraph", b"a\nb\nc\n\n"), ("start:a", b"a\r\n b\r\n c\r\n"), ("delimiter:;", b"a\nbc;")],
)
def test_records_that_span_lines_stay_whole(sample, rule, record):
    text = sample({"a": record * 50_000}, 5_000, records=rule)["a"]

    assert 4_000 < len(text) < 6_000
    assert text == record * (len(text) // len(record))


def test_files_that_are_records_stay_whole(sample):
    files = {f"{number:02d}": numbered(1000) for number in range(50)}

    assert list(sample(files, 25_000, records="file").values()) == [numbered(1000)] * 3
    assert list(sample(files, 100, records="file").values()) == [numbered(1000)]


def test_a_mapper_that_follows_its_file_meets_no_gap(sample):
    assert sample({"a": numbered(100_000)}, 8_000, no_split=True)["a"] == numbered(1000)


def test_compressed_files_are_unpacked_only_in_part(sample):
    files = {"a.gz": gzip.compress(numbered(100_000), 1) * 100, "b.bz2": bz2.compress(numbered(1000))}
    disk = CountingDisk()

    taken = sample(files, 20_000, disk=disk)

    assert 19_000 < sum(map(len, taken.values())) < 21_000
    assert all(text.startswith(b"0000000\n") and len(text) % 8 == 0 for text in taken.values())
    assert max(map(int, taken["a.gz"].split())) > 50_000
    assert disk.bytes_read < len(files["a.gz"]) / 2


def test_the_trial_gets_few_lines_and_gaps_only_in_a_file_that_the_job_would_cut(sample):
    assert sample({"a": numbered(100_000)}, None)["a"] == numbered(600)

    lines = sample({"b": b"a\n" * 10_000_000 + b"z\n" * 10_000_000}, None)["b"].split()
    assert 500 < len(lines) < 700
    assert set(lines) == {b"a", b"z"}


def test_run_takes_a_sample_under_the_files_own_names(mrctl, tmp_path):
    write(
        tmp_path, {"a.csv": b"id\n" + numbered(50_000), "b.csv.gz": gzip.compress(b"id\n" + numbered(9000))}
    )
    mapper = 'sed "s|^|${mapreduce_map_input_file##*/} |"'

    def rows(size):
        options = ("--skip-header", "--sample", size, "--input", "a.csv", "b.csv.gz")
        return [line.split() for line in ok(mrctl("run", "--mapper", mapper, *options)).splitlines()]

    few = rows("8KB")
    assert 900 < len(few) < 1100
    assert {name for name, _ in few} == {b"a.csv", b"b.csv.gz"}
    assert all(number.isdigit() for _, number in few)
    assert len(rows("1GB")) == 59_000
