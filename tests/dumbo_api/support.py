"""Programs for the tests."""

from textwrap import dedent

from tests.jobs.support import EXAMPLES

WORD_COUNT = (EXAMPLES / "python/wordcount.py").read_text()
AWKWARD_KEYS = [
    None, float("-inf"), -(10**30), -10, -9.5, -9, -0.25, 0, 1e-300, 9, 9.5, 10, 2**70, "", "\0", "\t", "\n",
    "\r\n", " ", "'", "A", "Aa", "a", "a b", "a-b", "aa", "ab", "ch", "i", "y", "\x85", "å", "é", "\u2028",
    "\udcff", "😀", b"", b"\n\xff", (), (9, "b"), (10,), (10, "a"), [[]], set(), {1, "x"}, {"k": [1.5]},
]  # fmt: skip


def program(body, call):
    return f"import dumbo, os, sys\n{dedent(body)}\nif __name__ == '__main__':\n    {call}\n"


def exactly(value):
    """Compares with types, which `==` does not."""
    if isinstance(value, dict):
        return "dict", exactly(list(value.items()))
    if isinstance(value, (set, frozenset)):
        return type(value).__name__, sorted(map(repr, map(exactly, value)))
    if isinstance(value, (list, tuple)):
        return type(value).__name__, list(map(exactly, value))
    return type(value).__name__, hex(value) if type(value) is int else repr(value)


# It yields each awkward key for each line, and keys that are equal in different forms.
TYPED = program(
    f"""
    inf = float("inf")
    KEYS = {AWKWARD_KEYS!r}
    SAME = [(1, {{"a": 1, "b": 2}}, {{0, 8}}), (1.0, {{"b": 2, "a": True}}, frozenset([8, 0.0]))]

    def mapper(key, line):
        yield from ((each, [each]) for each in KEYS)
        yield from ((each, [line]) for each in SAME)

    def reducer(key, lists):
        yield key, sum(lists, [])
    """,
    "dumbo.run(mapper, reducer, reducer if os.environ.get('combine') else None)",
)


def check_typed(pairs, lines):
    """`pairs` are TYPED's result for so many lines of input."""
    [(key, values)] = [pair for pair in pairs if isinstance(pair[0], tuple) and len(pair[0]) == 3]
    assert (key, len(values)) == ((1, {"a": 1, "b": 2}, {0, 8}), 2 * lines)
    rest = [pair for pair in pairs if pair[0] is not key]
    assert exactly(rest) == exactly([(each, [each] * lines) for each in AWKWARD_KEYS])
