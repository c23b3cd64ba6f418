"""The runtime's parts against plain models, with sizes so small that every boundary is crossed."""

import gzip
import io
import re
import tempfile
import zlib
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mrctl.job.pieces import cut
from mrctl.job.spec import JobSpec
from mrctl.job.workload import share_out
from mrctl.task import lines, repeats, sorting
from mrctl.task.monitor import Monitor
from mrctl.task.partition import partitioned
from mrctl.task.plan import Order, Piece, Source
from mrctl.task.shuffle import FrameWriter, RunFolder, RunId, partition_prefix, read_frames
from mrctl.task.source import piece_text
from tests.jobs.support import clean

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.too_slow],
)


def made_of(*atoms, most=30):
    return st.lists(st.sampled_from(atoms), max_size=most).map(b"".join)


raw_text = made_of(b"\r", b"\n", b"\r\n", b"a", b"bc", b"\xef\xbb\xbf", b"\xff", b"\0")
line_lists = st.lists(
    made_of(b"a", b"b", b"\t", b" ", b"1", b"\0", b"\x01", b"\r", b"\xff", b"::", b":", most=4)
)


class Dribble:
    """One file, handed out a few bytes at a time."""

    def __init__(self, data, step):
        self.data, self.step = data, step

    def read(self, path, offset=0, length=None):
        data = self.data[offset:][:length]
        return (data[i : i + self.step] for i in range(0, len(data), self.step))


def texts_of(store, pieces, skip_header):
    return [b"".join(piece_text(store, piece, skip_header, Monitor())) for piece in pieces]


@seeded
@given(raw_text, st.sets(st.integers(1, 70)), st.integers(1, 9), st.booleans(), st.booleans())
def test_any_cuts_give_each_line_once_and_whole(data, cuts, step, skip_header, packed):
    stored = gzip.compress(data) if packed else data
    source = Source("", "", "", len(stored), ".gz" if packed else "", offset=3)
    pieces = [Piece(0, source, *span) for span in pairwise([0, *sorted(cuts), None])]

    texts = texts_of(Dribble(b"pad" + stored + b"next file", step), pieces, skip_header)

    assert b"".join(texts) == (clean(data).partition(b"\n")[2] if skip_header else clean(data))
    assert all(text.endswith(b"\n") for text in texts if text)


@seeded
@given(raw_text, st.integers(1, 4), st.integers(1, 9), st.booleans())
def test_lines_per_map(data, count, step, skip_header):
    store = Dribble(data, step)
    spec = JobSpec("/", "cat", lines_per_map=count, skip_header=skip_header)

    texts = texts_of(store, cut([Source("", "", "", len(data))], spec, lambda _: store), skip_header)

    kept = re.findall(rb"[^\n]*\n", clean(data))[skip_header:]
    assert texts == ([b"".join(kept[i : i + count]) for i in range(0, len(kept), count)] or [b""])


@settings(seeded, max_examples=120)
@given(
    st.lists(st.tuples(line_lists, st.integers(1, 20)), max_size=4),
    st.sampled_from([1, 2, 5]),
    st.sampled_from([b"\t", b" ", b"::", b"1", b"\0"]),
    st.integers(1, 3),
    st.sampled_from([2, 9, 1000]),
)
def test_the_shuffle_sorts_and_shares_out(maps, reducers, separator, key_fields, window):
    order = Order(reducers, separator, key_fields)
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        patch.setattr(lines, "BLOCK_BYTES", 16)
        patch.setattr(repeats, "WINDOW_LINES", window)
        patch.setattr(sorting, "FAN_IN", 2)
        sorter = sorting.Sorter(order, folder, 1, Monitor())
        runs = RunFolder(folder)
        for first, (own, copies) in enumerate(maps):
            text = lines.blocks(line + b"\n" for line in own for _ in range(copies))
            for number, run in enumerate(sorter.runs(text)):
                for reducer, block in partitioned(run, order):
                    runs.add(reducer, RunId(first, number, run.folded), block)

        merged = [b"".join(sorter.merge(*runs.files(reducer))) for reducer in range(reducers)]

    expected = [b""] * reducers
    for line in sorted(line for own, copies in maps for line in own * copies):
        expected[zlib.crc32(separator.join(line.split(separator)[:key_fields])) % reducers] += line + b"\n"
    assert merged == expected


def test_a_reducer_merges_the_runs_of_ten_thousand_maps(tmp_path):
    runs = RunFolder(str(tmp_path))
    for n in range(10_000):
        folded = n % 10 == 0
        runs.add(0, RunId(n, 0, folded), b"%d\n" % (n * 7919 % 10_000))

    merged = b"".join(sorting.Sorter(Order(1), str(tmp_path), 1, Monitor()).merge(*runs.files(0)))

    assert merged.split() == sorted(b"%d" % n for n in range(10_000))
    assert list((tmp_path / "0").iterdir()) == []


def test_lines_that_repeat_without_end_are_folded_and_come_back_in_small_chunks():
    block = b"many\n" * 10_000

    folded = b"".join(repeats.folded([block] * 1000))
    chunks = list(repeats.unfolded([folded]))

    assert len(folded) < 200
    assert b"".join(chunks) == block * 1000
    assert max(map(len, chunks)) <= repeats.WINDOW_BYTES + len(block)


@seeded
@given(st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.binary(min_size=1)), min_size=1), st.data())
def test_frames_come_back_and_a_cut_one_is_noticed(blocks, data):
    wire = io.BytesIO()
    writer = FrameWriter(wire, 1)
    for number, folded, block in blocks:
        writer.add(0, RunId(7, number, folded), block)
    writer.mark_ends()

    frames = list(read_frames(io.BytesIO(wire.getvalue())))

    assert frames == [(RunId(7, number, folded), block) for number, folded, block in blocks]
    with pytest.raises(EOFError):
        list(read_frames(io.BytesIO(wire.getvalue()[: -data.draw(st.integers(1, wire.tell()))])))


@pytest.mark.parametrize("reducers", [1, 2, 31, 62, 961, 10_000])
def test_hadoops_hash_sends_each_prefix_to_its_reducer(reducers):
    for reducer in range(reducers):
        hashed = 1
        for byte in partition_prefix(reducer, reducers):
            hashed = 31 * hashed + byte
        assert hashed % reducers == reducer


@seeded
@given(st.lists(st.integers(0, 1 << 31)), st.integers(1, 50), st.sampled_from([0, 1 << 25]))
def test_tasks_share_all_pieces_in_order(sizes, slots, least_cost):
    pieces = [Piece(n, Source("", "", "", size)) for n, size in enumerate(sizes)]

    tasks = share_out(pieces, slots, least_cost)

    assert [n for task in tasks for n in task] == list(range(len(pieces)))
    assert all(tasks) or tasks == (range(0),)
