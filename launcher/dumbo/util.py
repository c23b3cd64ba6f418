"""Options, and Dumbo's helpers for lines."""

from __future__ import annotations

import os

from dumbo.errors import Error
from dumbo.formats import load_line, text_fields
from dumbo.literals import dump
from dumbo.reporting import incrcounter as incrcounter
from dumbo.reporting import setstatus as setstatus
from dumbo.reporting import skip_bad_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Iterable, Iterator, OptionPairs, Pair


class Options:
    """From names to their values, in order. Where one value is needed, the first counts."""

    def __init__(self, seq: OptionPairs | None = None, **kwargs: Any) -> None:
        self._values: dict[str, dict[object, Any]] = {}  # each value under a mark by which a repeat is known
        self += [*(seq or ()), *kwargs.items()]

    def add(self, key: str, value: Any) -> None:
        values = self._values.setdefault(key, {})
        mark = value if isinstance(value, str) else (repr(value),)
        values.pop(mark, None)
        values[mark] = value

    def update(self, key: str, values: Iterable[Any]) -> None:
        for value in values:
            self.add(key, value)

    def get(self, key: str) -> list[Any]:
        return list(self._values.get(key, {}).values())

    __getitem__ = get

    def first(self, key: str, default: Any = None) -> Any:
        return next(iter(self._values.get(key, {}).values()), default)

    def pop(self, key: str, default: list[Any] | None = None) -> list[Any]:
        return list(self._values.pop(key, {}).values()) or default or []

    def remove(self, *keys: str) -> None:
        for key in keys:
            self.pop(key)

    def filter(self, keys: Iterable[str]) -> Options:
        wanted = set(keys)
        return Options(pair for pair in self if pair[0] in wanted)

    def to_dict(self) -> dict[str, list[Any]]:
        return {key: self.get(key) for key in self._values}

    def allopts(self) -> list[tuple[str, Any]]:
        return [(key, value) for key, values in self._values.items() for value in values.values()]

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __iadd__(self, pairs: OptionPairs) -> Options:
        if not isinstance(pairs, (Options, list, tuple, set)):
            raise ValueError("options are Options, or a list, tuple or set of (name, value)")
        for key, value in pairs:
            self.add(key, value)
        return self

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self.allopts())

    def __len__(self) -> int:
        return sum(map(len, self._values.values()))

    def __repr__(self) -> str:
        return f"Options({self.allopts()})"


def parseargs(args: Iterable[str]) -> Options:
    """`-name value`. The words up to the next option are one value, except that each is a path of its own
    after `-input` and `-file`, where a shell has expanded a pattern."""
    found: list[tuple[str, list[str]]] = []
    for arg in args:
        if arg.startswith("-") and arg.lstrip("-")[:1].isalpha():
            found.append((arg[1:], []))
        elif found:
            found[-1][1].append(arg)
        else:
            raise Error(f"{arg} belongs to no option: options are written -name value")
    return Options(
        (name, value)
        for name, words in found
        for value in (words if name in ("input", "file") and _are_paths(words) else [" ".join(words)])
    )


def _are_paths(words: list[str]) -> bool:
    return bool(words) and not os.path.exists(" ".join(words))


def getopt(opts: list[tuple[str, Any]], key: str, delete: bool = True) -> list[Any]:
    return getopts(opts, [key], delete).get(key, [])


def getopts(opts: list[tuple[str, Any]], keys: Iterable[str], delete: bool = True) -> dict[str, list[Any]]:
    wanted = set(keys)
    found: dict[str, list[Any]] = {}
    for key, value in list(opts):
        if key in wanted:
            found.setdefault(key, []).append(value)
    if delete and isinstance(opts, Options):
        opts.remove(*wanted)
    elif delete:
        opts[:] = [pair for pair in opts if pair[0] not in wanted]
    return found


def dumpcode(pairs: Iterable[Pair]) -> Iterator[list[str]]:
    return ([dump(key), dump(value)] for key, value in pairs)


def dumptext(pairs: Iterable[Pair]) -> Iterator[list[str]]:
    return (["\t".join(text_fields(item)) for item in pair] for pair in pairs)


def loadcode(lines: Iterable[str], *, strict: bool = False) -> Iterator[Pair]:
    for line in lines:
        try:
            pair = load_line(line.rstrip("\r\n"))
        except ValueError:
            skip_bad_line(line, strict)
        else:
            yield pair


def loadtext(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in lines:
        yield offset, line
        offset += len(line)
