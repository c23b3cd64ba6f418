"""Literals, keys' codes and the lines that are made of them."""

import ast
import collections
import datetime
import enum
import math
import random
import warnings
from itertools import groupby

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import dumbo
from dumbo import combining, formats, shuffle
from dumbo.literals import dump, load
from dumbo.ordering import code_of
from dumbo.records import read_batches
from dumbo.streams import blocks
from tests.dumbo_api.support import AWKWARD_KEYS, exactly

seeded = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
texts = st.text(st.characters(exclude_categories=())) | st.text("\0\t\n\r\x10\x1f '\"\\a\xc3\xa9", max_size=4)
numbers = st.integers() | st.integers(-20, 20) | st.floats(allow_nan=False) | st.booleans()
scalars = st.none() | numbers | texts | st.binary(max_size=6)
hashables = st.recursive(scalars, lambda s: st.tuples(s, s) | st.frozensets(s, max_size=3), max_leaves=4)
values = st.recursive(
    hashables | st.sets(hashables, max_size=3),
    lambda s: st.lists(s, max_size=3) | st.tuples(s) | st.dictionaries(hashables, s, max_size=3),
    max_leaves=6,
)
# So few that equal ones are common.
alike = st.recursive(
    st.sampled_from([0, -0.0, False, 1, 1.0, True, "", "a", b"a", None]),
    lambda s: st.tuples(s) | st.lists(s, max_size=2) | st.dictionaries(st.sampled_from([1, 1.0, "a"]), s),
    max_leaves=3,
)


def written(writer, pairs):
    lines = []
    writer(pairs, lines.append)
    return [line.encode("utf-8", shuffle.ERRORS) for line in lines]


def chopped(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def through_sort(pairs, piped=False, size=7):
    lines = written(shuffle.write_for_pipe if piped else shuffle.write_for_engine, pairs)
    assert all(line.count(b"\n") == 1 and b"\0" not in line and b"\r" not in line for line in lines)
    text = blocks(chopped(b"".join(sorted(lines, key=lambda line: line[:-1])), size))
    columns = shuffle.from_pipe(text, strict=True) if piped else shuffle.from_engine(text, joining=False)
    return [
        (key, list(group)) for batch in shuffle.grouped(columns) for key, group in zip(*batch, strict=True)
    ]


@seeded
@given(values, values, st.booleans())
@example(10**5000, [-(10**5000), math.nan, math.inf, -0.0, 1e22], False)
def test_pairs_come_back_with_their_types(key, value, piped):
    assert exactly(through_sort([(key, value)], piped)) == exactly([(key, [value])])
    stored = b"".join(written(formats.write_typed, [(key, value)] * 2))
    found = [pair for _, batch in read_batches(chopped(stored, 5)) for pair in zip(*batch, strict=True)]
    assert exactly(found) == exactly([(key, value)] * 2)


@pytest.mark.parametrize(
    "kind",
    [
        numbers,
        texts,
        st.binary(),
        st.tuples(texts, numbers),
        st.lists(st.lists(numbers, max_size=2), max_size=3),
    ],
)
@settings(seeded, max_examples=60)
@given(data=st.data())
def test_byte_order_is_natural_order(kind, data):
    keys = data.draw(st.lists(kind, max_size=12))
    expected = [(key, len(list(same))) for key, same in groupby(sorted(keys))]
    found = through_sort([(key, None) for key in keys], data.draw(st.booleans()))
    assert [(key, len(group)) for key, group in found] == expected


@seeded
@given(alike | values, alike)
def test_codes_are_equal_just_where_keys_are(one, other):
    assert (code_of(one) == code_of(other)) == (one == other)


def test_order_across_types():
    shuffled = random.Random(0).sample(AWKWARD_KEYS, len(AWKWARD_KEYS))
    assert exactly([key for key, _ in through_sort([(key, 0) for key in shuffled])]) == exactly(AWKWARD_KEYS)
    assert code_of(math.nan) == code_of(-math.nan) > code_of(math.inf)


def test_fuzzed_numbers_keep_their_order():
    chance = random.Random(1)
    found = [5e-324, 2.2250738585072014e-308]
    for _ in range(3000):
        near = (
            chance.choice([1, -1]) * chance.random() * 2.0 ** chance.choice([-1060, -40, 0, 4, 52, 56, 300])
        )
        found += [near, math.nextafter(near, 0), int(near), int(near) + 1]
    assert sorted(found, key=code_of) == sorted(found)
    assert len(set(map(code_of, found))) == len(set(found))


def test_fuzzed_text_is_read_as_python_would_or_refused():
    chance = random.Random(2)
    seeds = [dump(key) for key in AWKWARD_KEYS] + [dump(AWKWARD_KEYS[30:]), "{1: (2, 3), 'a': {4}}"]
    compared = 0
    with warnings.catch_warnings(action="ignore"):
        for _ in range(20_000):
            text = list(chance.choice(seeds))
            for _ in range(chance.randint(1, 3)):
                at = chance.randint(0, len(text))
                text[at : at + chance.randint(0, 2)] = chance.choice(
                    "()[]{},:'\"\\ -.1bexN"
                ) * chance.randint(0, 1)
            text = "".join(text)
            try:
                ours = load(text)
                theirs = ast.literal_eval(text)
            except (ValueError, SyntaxError):
                continue
            assert exactly(ours) == exactly(theirs), text
            compared += 1
    assert compared > 2000


@pytest.mark.parametrize(
    "text",
    ["", "__import__('os').getcwd()", "1+1", "[1 2]", "{1: 2, 3}", "{1, 2: 3}", "{1:}", "(1: 2)", "{[]}",
     "'a", "[,]", "set(1)", "1, 2", "[" * 100_000, "(" * 5000 + ")" * 5000, "b'é'"],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_what_is_no_literal_is_refused(text):
    with pytest.raises(ValueError):  # noqa: PT011
        load(text)


def test_python_2s_spellings():
    lines = ["5L\tu'\\xe9'\n", "set([1])\t'caf\\xc3\\xa9'\r\n", "(-inf, 1e3)\t'\udcff'"]
    expected = [(5, "é"), ({1}, "café"), ((-math.inf, 1000.0), "\udcff")]
    assert exactly(list(dumbo.loadcode(lines))) == exactly(expected)


def test_subclasses_become_their_base_and_others_are_named():
    point, level = collections.namedtuple("Point", "x y"), enum.IntEnum("Level", "LOW")
    mixed = [point(1, level.LOW), collections.Counter("aa"), enum.StrEnum("Name", "a").a]
    assert exactly(load(dump(mixed))) == exactly([(1, 1), {"a": 2}, "a"])
    assert code_of(mixed) == code_of([(1, 1), {"a": 2}, "a"])
    loop = []
    loop.append(loop)
    for encode in (dump, code_of, formats.text_fields):
        for value, told in (
            ([{1: datetime.date.min}], "datetime.date"),
            ({}.keys(), "list"),
            (loop, "itself"),
        ):
            with pytest.raises(dumbo.EncodingError, match=told):
                encode(value)


def test_the_stored_format_has_a_version():
    assert written(formats.write_typed, [(("a\t", 1), {2.0})]) == [b"('a\\t', 1)\t{2.0}\t#dumbo1\n"]
    for data, told in ((b"1\t2\t#dumbo2\n", "newer mrctl"), (b"1\t2\t#dumbo1\n3\t4", "damaged")):
        with pytest.raises(dumbo.Error, match=told):
            list(read_batches([data]))


@seeded
@given(
    st.lists(st.sampled_from([b"a", b"\xc3\xa9", b"\xff", b"\x0c", b"\n", b"\r", b"\r\n"])), st.integers(1, 9)
)
def test_a_lines_key_is_its_offset(parts, size):
    data = b"\xef\xbb\xbf" + b"".join(parts)
    found = [pair for _, batch in read_batches(chopped(data, size)) for pair in zip(*batch, strict=True)]
    assert [line.encode(errors="surrogateescape") for _, line in found] == data[3:].splitlines()
    assert [offset for offset, _ in found[:1]] == [0] * bool(parts)
    assert [data[offset or 3 :].splitlines()[0] for offset, _ in found] == data[3:].splitlines()


@seeded
@given(st.lists(alike, max_size=30), st.integers(1, 12))
def test_each_pair_is_in_one_sorted_batch(keys, size):
    seen = []
    for batch in combining.batches(((key, n) for n, key in enumerate(keys)), size):
        groups = [(key, list(group)) for key, group in zip(*batch, strict=True)]
        codes = [code_of(key) for key, _ in groups]
        assert codes == sorted(set(codes))
        assert all(keys[n] == key for key, group in groups for n in group)
        assert sum(len(group) for _, group in groups) <= size
        seen += [n for _, group in groups for n in group]
    assert sorted(seen) == list(range(len(keys)))


def test_a_batch_is_bounded_in_bytes_and_holds_copies():
    def pairs():
        row = []
        for n in range(200):
            row[:] = n, "x" * 1_000_000
            yield "key", row

    sizes, seen = [], []
    for _, [group] in combining.batches(pairs(), None):
        sizes.append(len(numbers := [row[0] for row in group]))
        seen += numbers
    assert (seen, max(sizes)) == (list(range(200)), 51)


def test_a_group_need_not_fit_in_memory_or_be_read():
    read = []

    def columns():
        for n in range(100):
            read.append(n)
            yield ["Sa", "Sa" if n < 99 else "Sb"], ["", ""], [n, n]

    groups = (pair for batch in shuffle.grouped(columns()) for pair in zip(*batch, strict=True))
    key, group = next(groups)
    assert (key, group.next(), next(group), next(group), read) == ("a", 0, 0, 1, [0, 1])
    assert [(key, list(group)) for key, group in groups] == [("b", [99])]
    with pytest.raises(dumbo.Error, match="after a later key"):
        list(group)
