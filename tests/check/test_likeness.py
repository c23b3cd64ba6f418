import pytest

from mrctl.check.case import fewest
from mrctl.check.findings import differing
from mrctl.check.likeness import DIFFERENT, IDENTICAL, ITEM_ORDER, LAST_DIGITS, LINE_ORDER, likeness


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("a\nb", "a\nb", IDENTICAL),
        ("a\nb", "b\na", LINE_ORDER),
        ("a\na", "a", DIFFERENT),
        ("k\t0.30000000000000004", "k\t0.3", LAST_DIGITS),
        ("k\t3", "k\t3.0", LAST_DIGITS),
        ("k\t0", "k\t-1.1e-17", LAST_DIGITS),
        ("k\t23456.7", "k\t23456.8", LAST_DIGITS),
        ("k\t1.24", "k\t1.25", LAST_DIGITS),
        ("1.0000000000001\t7\n1.0\t8", "1.0\t7\n1.0000000000001\t8", LAST_DIGITS),
        ("k\t1.24", "k\t1.26", DIFFERENT),
        ("k\t3.4", "k\t3.5", DIFFERENT),
        ("k\t1000000000", "k\t1000000001", DIFFERENT),
        ("k\t123456.78", "k\t123457.78", DIFFERENT),
        ("v1.10\t1", "v1.11\t1", DIFFERENT),
        ("10.0.0.1", "10.0.0.2", DIFFERENT),
        ("k\t1530230.21", "k\t1530230.71", DIFFERENT),
        ("1000000.0", "1000001", DIFFERENT),
        ("3e-12", "8e-10", DIFFERENT),
        ("1e999", "5", DIFFERENT),
        ("a\t1\t20\nb\t2\t30", "a\t20\t1\nb\t30\t2", DIFFERENT),
        ("a\t1\t9\nb\t2\t2", "a\t9\t1\nb\t2\t2", DIFFERENT),
        ("k\t16\t72", "k\t72\t16", ITEM_ORDER),
        ("k\t1\t2\nl\t3", "k\t2\t1\nl\t3", ITEM_ORDER),
        ("k\t192681", "k\t192680.86000000007", LAST_DIGITS),
        ("k\t1.92681e+06", "k\t1926808.6", LAST_DIGITS),
        ("k\t192680", "k\t192680.86000000007", DIFFERENT),
        ("007", "7", DIFFERENT),
        ("k\ta,b,c", "k\tc,a,b", ITEM_ORDER),
        ('k\t{"a": 1, "b": 2}', 'k\t{"b": 2, "a": 1}', ITEM_ORDER),
        ('k\t{"a": 1, "b": 2}', 'k\t{"a": 2, "b": 1}', DIFFERENT),
        ("a\tb", "b\ta", DIFFERENT),
    ],
)
def test_what_counts_as_the_same_result(first, second, verdict):
    sides = [text.encode().split(b"\n") for text in (first, second)]

    assert likeness(*sides).verdict == likeness(*sides[::-1]).verdict == verdict


def test_long_lines_are_shown_where_they_part():
    first, second = differing(("a", "b"), [b"key" + b"." * 999 + b"left"], [b"key" + b"." * 999 + b"right"])

    assert first.lines[0].startswith("key")
    assert (first.lines[0][-5:], second.lines[0][-6:]) == (".left", ".right")


def test_shrinking_finds_the_two_things_that_matter():
    assert fewest(list(range(5000)), lambda part: {17, 4321} <= set(part), 60) == [17, 4321]
