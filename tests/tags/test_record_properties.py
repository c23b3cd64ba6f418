"""Records against plain models, with pieces and reads so small that every boundary is crossed."""

import gzip
import re
from itertools import pairwise

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mrctl.job.pieces import cut
from mrctl.job.spec import JobSpec
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Piece, Source
from mrctl.task.records import Cursor, parse_rule, split_records
from mrctl.task.source import BOM, open_piece
from tests.task.test_runtime_properties import Dribble, made_of, seeded

DELIMITERS = {";": b";", "aa": b"aa", r"\n%\n": b"\n%\n", r"\n\n": b"\n\n", r"%\r\n": b"%\n", r"a\0": b"a\0"}
rules = st.sampled_from(
    ["line", "paragraph", "start:a", "start:[[:digit:]]é$", *(f"delimiter:{text}" for text in DELIMITERS)]
)
raw_text = made_of(b"\r", b"\n", b"\r\n", b"\n", b"a", b"\n%", b"%", b";", "1é".encode(), b" ", b"\0", BOM)
steps = st.integers(1, 9)
thorough = settings(seeded, max_examples=700, suppress_health_check=[HealthCheck.too_slow])


def with_lf(data):
    return re.sub(rb"\r\n?", b"\n", data)


def records_in(text, rule):
    """As a script sees them that reads the whole of `text` from its top."""
    kind, _, argument = rule.partition(":")
    if kind == "delimiter":
        *ended, last = text.split(DELIMITERS[argument])
        return ended + [last] * bool(last)
    if kind == "paragraph":
        return [record for record in re.split(rb"\n\n+", text.strip(b"\n")) if record]
    records = []
    for line in text.splitlines(keepends=True):
        if not records or kind == "line" or re.match(argument.replace("[:digit:]", "0-9").encode(), line):
            records.append(b"")
        records[-1] += line
    return records


def as_read(data, rule, skip_header):
    text = with_lf(data.removeprefix(BOM))
    text = text.partition(b"\n")[2] if skip_header else text
    in_lines = not rule.startswith("delimiter") or rule.endswith(r"\n")
    return text + b"\n" if text and in_lines and not text.endswith(b"\n") else text


def opened(store, pieces, skip_header=False):
    found = (open_piece(store, piece, skip_header, Monitor()) for piece in pieces)
    return [(offset, b"".join(chunks)) for offset, chunks in found]


@thorough
@given(raw_text, rules, st.integers(1, 12), steps, st.booleans(), st.booleans())
def test_no_record_is_cut_lost_or_doubled(data, rule, split_size, step, skip_header, packed):
    stored = gzip.compress(data) if packed else data
    store = Dribble(b"pad" + stored + b"next file", step)
    source = Source("", "", "", len(stored), ".gz" if packed else "", offset=3, records=rule)
    spec = JobSpec("/", "cat", split_size=split_size, skip_header=skip_header)

    texts = [text for _, text in opened(store, cut([source], spec, lambda _: store), skip_header)]

    whole = as_read(data, rule, skip_header)
    assert b"".join(texts) == whole
    assert [record for text in texts for record in records_in(text, rule)] == records_in(whole, rule)


@thorough
@given(raw_text, rules, st.sets(st.integers(1, 60)), steps)
def test_verbatim_pieces_tile_the_file_and_know_their_offsets(data, rule, cuts, step):
    source = Source("", "", "", len(data), records=rule, verbatim=True)
    pieces = [Piece(0, source, *span) for span in pairwise([0, *sorted(cuts), None])]

    found = [(offset, text) for offset, text in opened(Dribble(data, step), pieces) if text]

    assert b"".join(text for _, text in found) == data
    assert all(data[offset:].startswith(text) for offset, text in found)
    records = split_records(data, rule)
    starts = [sum(map(len, records[:n])) for n in range(1, len(records))]
    first_after_each_cut = {min((start for start in starts if start >= at), default=0) for at in cuts}
    assert {offset for offset, _ in found} | {0} == first_after_each_cut | {0}


@seeded
@given(
    st.lists(st.sampled_from([b"a\n", b"a 1\n b\n", b"a\n b\n  c\n"]), min_size=1),
    st.sampled_from([("paragraph", b"\n\n"), ("start:a", b""), (r"delimiter:\n%\n", b"%\n")]),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.integers(1, 3),
    steps,
)
def test_lines_per_map_counts_records(bodies, rule_and_end, line_end, count, step):
    rule, end = rule_and_end
    records = [body + end for body in bodies]
    store = Dribble(b"".join(records).replace(b"\n", line_end), step)
    source = Source("", "", "", len(store.data), records=rule)

    found = opened(store, cut([source], JobSpec("/", "cat", lines_per_map=count), lambda _: store))

    assert [text for _, text in found] == [
        b"".join(records[i : i + count]) for i in range(0, len(records), count)
    ]


@thorough
@given(raw_text, st.sampled_from(list(DELIMITERS)), steps)
def test_a_reader_from_the_top_gets_each_record_by_itself(data, delimiter, step):
    cursor = Cursor(Dribble(data, step).read(""), parse_rule(f"delimiter:{delimiter}"))
    found = []
    while not cursor.at_end:
        found.append(with_lf(b"".join(cursor.until(cursor.offset + 1))))

    *ended, last = with_lf(data).split(DELIMITERS[delimiter])
    assert list(filter(None, found)) == [record + DELIMITERS[delimiter] for record in ended] + [last] * bool(
        last
    )
