"""Where records start in a file's bytes: at each line, or as `--records` says.

Each rule decides from the few bytes around a position. Two readers that enter a file at different places
therefore agree on every start, and so on where one's piece ends and the next one's begins.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache

from mrctl.task.lines import peek
from mrctl_cluster.errors import UsageError

LINE, FILE = "line", "file"
_RULES = "line, paragraph, 'start:REGEX', 'delimiter:TEXT' or file"
_ANY_LINE_END = rb"(?:\r\n|\r(?!\n)|(?<!\r)\n)"
_ESCAPE = re.compile(rb"\\(?:[\\abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2})")
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Rule:
    """This one finds no start: a file is one record. A start always has a byte after it."""

    text = FILE  # for scripts: a delimiter with Python's escapes, an expression as Python takes it
    behind = 1  # how many bytes before a position decide it
    whole_lines = True  # every record but a file's last ends with a line end

    def starts(self, data: bytes, first: int, known: int = 0) -> Iterator[int]:
        """In order. All from `first` on are right, up to `settled`. A record starts at `known`."""
        return iter(())

    def settled(self, data: bytes, first: int) -> int:
        """No bytes that follow `data` can change the starts before this position."""
        return len(data)


class _After(Rule):
    def __init__(self, text: str, pattern: bytes, behind: int) -> None:
        self.text = text
        self._pattern = re.compile(pattern)
        self.behind = behind

    def starts(self, data: bytes, first: int, known: int = 0) -> Iterator[int]:
        return (found.end() for found in self._pattern.finditer(data, max(first - self.behind, 0)))


class _MatchingLine(Rule):
    _LINE = re.compile(rb"(?:\r\n?|\n)([^\r\n]*)")

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.text = f"start:{pattern.pattern}"
        self._pattern = pattern

    def starts(self, data: bytes, first: int, known: int = 0) -> Iterator[int]:
        for line in self._LINE.finditer(data, max(first - 1, 0)):
            if self._pattern.match(line[1].decode(errors="surrogateescape")):
                yield line.start(1)

    def settled(self, data: bytes, first: int) -> int:
        last_lf = data.rfind(b"\n")
        open_line = max(last_lf, data.rfind(b"\r", last_lf + 1)) + 1
        return len(data) if open_line < first else open_line


class _Delimited(Rule):
    def __init__(self, delimiter: bytes) -> None:
        lines = re.split(_ANY_LINE_END, delimiter)
        self.text = "delimiter:" + b"\n".join(lines).decode("latin-1").encode("unicode_escape").decode()
        self._pattern = re.compile(_ANY_LINE_END.join(map(re.escape, lines)))
        self.behind = 4 * len(delimiter) + 2  # two of them, with CRLF for each LF
        self.whole_lines = not lines[-1]

    def starts(self, data: bytes, first: int, known: int = 0) -> Iterator[int]:
        """Where two overlap, as `--` does in `---`, only a reader from the top knows which one counts."""
        position, last_end = max(first - self.behind, known, 0), 0
        while found := self._pattern.search(data, position):
            if found.start() >= last_end:
                yield found.end()
            position, last_end = found.start() + 1, found.end()


@cache
def parse_rule(text: str) -> Rule:
    """An empty text means lines."""
    kind, colon, argument = text.partition(":")
    if text in ("", LINE):
        return _After(LINE, rb"\r\n?|\n", 1)
    if text == "paragraph":
        return _After(text, rb"(?:\n\n|\r\r|\n\r|[\r\n]\r\n)(?=[^\r\n])", 3)
    if text == FILE:
        return Rule()
    if kind not in ("start", "delimiter"):
        raise UsageError(f"--records {text} is not known", next_step=f"choose {_RULES}")
    if not (colon and argument):
        example = r"'start:\d{4}-\d\d'" if kind == "start" else r"'delimiter:\n---\n'"
        raise UsageError(f"--records {kind} lacks its text", next_step=f"write it like --records {example}")
    if kind == "start":
        return _MatchingLine(_compiled(argument))
    return _Delimited(_ESCAPE.sub(_unescaped, os.fsencode(argument)))


def checked_rule(text: str) -> str:
    """As a tag keeps it: empty for lines."""
    return "" if parse_rule(text).text == LINE else text


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")


def _compiled(pattern: str) -> re.Pattern[str]:
    """Python would take grep's `[[:digit:]]` for something else."""
    try:
        return re.compile(re.sub(r"\[:(\w+):\]", lambda found: _POSIX_CLASSES[found[1]], pattern))
    except (re.error, KeyError, OverflowError, ValueError) as error:
        raise UsageError(
            f"--records start:{pattern} is not a regular expression: {error}",
            next_step="write it as Python's re module takes it",
        ) from None


class Cursor:
    """Hands out a stream in stretches of whole records. `offset` is where it stands in the file."""

    def __init__(
        self, chunks: Iterable[bytes], rule: Rule, offset: int = 0, *, agreeing: bool = False
    ) -> None:
        """The stream starts with a record, unless `agreeing`: then it may start anywhere, and the cursor
        stops only at the starts that every other reader would find too."""
        self.offset = offset
        self._agreeing = agreeing
        self._chunks = iter(chunks)
        self._rule = rule
        self._data = b""
        self._base = offset  # of `_data` in the file
        self._drained = False

    @property
    def at_end(self) -> bool:
        """Known once a stretch has been read through."""
        return self._drained and self.offset == self._base + len(self._data)

    def until(self, position: int, count: int = 1, rule: Rule | None = None) -> Iterator[bytes]:
        """Up to the `count`th start at or after `position`, or else to the end."""
        rule, known = rule or self._rule, 0 if self._agreeing else self.offset
        while True:
            data, first = self._data, max(position, self.offset) - self._base
            settled = len(data) if self._drained else rule.settled(data, first)
            for start in rule.starts(data, first, known - self._base) if first < settled else ():
                if start >= settled:
                    break
                count -= start >= first
                if not count:
                    yield from self._take(start)
                    return
            yield from self._take(settled)
            if self._drained:
                return
            self._refill()

    def skip(self, position: int, count: int = 1, rule: Rule | None = None) -> None:
        for _ in self.until(position, count, rule):
            pass

    def rest(self) -> Iterator[bytes]:
        """The cursor is spent after this."""
        yield from self._take(len(self._data))
        yield from self._chunks

    def _take(self, end: int) -> Iterator[bytes]:
        stretch = self._data[self.offset - self._base : end]
        self.offset += len(stretch)
        if stretch:
            yield stretch

    def _refill(self) -> None:
        """What is held at least doubles, so that a very long line is not searched again and again."""
        dropped = max(self.offset - self._base - self._rule.behind, 0)
        more, _ = peek(self._chunks, self._base + len(self._data) - self.offset + 1)
        self._drained = not more
        self._data, self._base = self._data[dropped:] + more, self._base + dropped


def split_records(data: bytes, rule: str = "") -> list[bytes]:
    """Each record with what ends it, so that they add up to `data`."""
    starts = [0, *(start for start in parse_rule(rule).starts(data, 1) if start < len(data))]
    return [data[start:end] for start, end in zip(starts, [*starts[1:], len(data)]) if data]
