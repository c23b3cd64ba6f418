"""Values as Python literals on one line. They are read by a parser of their own, which runs no code."""

from __future__ import annotations

from dumbo.errors import too_deep, unencodable
from dumbo.ordering import code_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Callable

SCALARS = frozenset((str, int, float, bool, bytes, type(None)))
DIGITS = list(map(str, range(256)))  # counts are mostly small, and looking one up beats spelling it
_CONSTANTS = {"None": None, "True": True, "False": False}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "set(": ")", "frozenset(": ")"}
_CALLS = {"set(": set, "frozenset(": frozenset}
_MAX_DEPTH = 1000
_TOKEN = r"""[bu]?'[^'\\]*(?:\\.[^'\\]*)*'|[bu]?"[^"\\]*(?:\\.[^"\\]*)*"|[-+\w.]+\(?|[^ ]"""
_find_tokens: Callable[[str], list[str]] | None = None


class _Whole(dict[str, int]):
    __missing__ = int


_WHOLE = _Whole(zip(DIGITS, range(256)))


def dump(value: Any) -> str:
    """`repr`, but sets are in order. An instance of a subclass, such as a Counter, becomes its base type."""
    if type(value) is int and value.bit_length() < 64:
        return str(value)
    try:
        return _dump(value)
    except RecursionError:
        raise too_deep() from None


def _dump(value: Any) -> str:
    kind = type(value)
    if kind in SCALARS or ((kind is tuple or kind is list) and SCALARS.issuperset(map(type, value))):
        try:
            return repr(value)
        except ValueError:  # Python refuses to spell thousands of decimal digits
            if kind is int:
                return hex(value)
    if isinstance(value, tuple):
        return f"({', '.join(map(_dump, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, list):
        return f"[{', '.join(map(_dump, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_dump(key)}: {_dump(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, (set, frozenset)):
        items = "{" + ", ".join(map(_dump, sorted(value, key=code_of))) + "}" if value else ""
        return f"frozenset({items})" if isinstance(value, frozenset) else items or "set()"
    return _dump(as_scalar(value))


def as_scalar(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    for kind in (int, float):
        if isinstance(value, kind):
            return kind(value)
    raise unencodable(value)


def load_all(texts: list[str]) -> list[Any]:
    try:
        return list(map(_WHOLE.__getitem__, texts))
    except ValueError:
        return list(map(load, texts))


def load(text: str) -> Any:
    """Also reads Python 2's `5L`, `u'x'` and `set([1])`. Raises ValueError for anything else."""
    try:  # most values are plain, or a row of plain ones
        if text[:1] not in "([":
            return _plain(text)
        if ", " in text and text[-1] == _CLOSERS[text[0]]:
            row = list(map(_plain, text[1:-1].split(", ")))
            return row if text[0] == "[" else tuple(row)
    except ValueError:
        pass
    try:
        return _parse(_tokens(text))
    except (TypeError, IndexError, RecursionError) as error:
        raise ValueError(f"not a literal: {text[:100]!r}") from error


def _plain(text: str) -> Any:
    """A number, a constant, or a string without escapes."""
    if text.isdigit():
        return int(text)
    if text[:1] != "'":
        return _word(text)
    if text.find("'", 1) != len(text) - 1 or "\\" in text:
        raise ValueError("no plain string")
    return text[1:-1]


def _tokens(text: str) -> list[str]:
    global _find_tokens
    if _find_tokens is None:
        import re

        _find_tokens = re.compile(_TOKEN).findall
    return _find_tokens(text)


def _parse(tokens: list[str]) -> Any:
    outer: list[tuple[str, list[Any], str]] = []
    opener, marks = "", ""  # the open bracket, and the commas and colons inside it so far
    items: list[Any] = []
    wants_value = True
    for token in tokens:
        if not wants_value and token in ",:":
            wants_value = True
            marks += token
        elif token in ")]}":
            if token != _CLOSERS.get(opener):
                raise ValueError(f"unmatched {token}")
            value = _closed(opener, items, marks)
            opener, items, marks = outer.pop()
            items.append(value)
            wants_value = False
        elif not wants_value:
            raise ValueError(f"a comma is missing before {token[:100]}")
        elif token in _CLOSERS and len(outer) < _MAX_DEPTH:
            outer.append((opener, items, marks))
            opener, items, marks = token, [], ""
        else:
            items.append(_string(token) if token[-1] in "'\"" else _word(token))
            wants_value = False
    if outer or marks or wants_value:
        raise ValueError("not one whole literal")
    return items[0]


def _closed(opener: str, items: list[Any], marks: str) -> Any:
    if ":" in marks or (opener == "{" and not items):
        if opener != "{" or len(items) % 2 or marks != (":," * len(items))[: len(marks)]:
            raise ValueError("a colon is misplaced")
        return dict(zip(items[::2], items[1::2]))
    if opener == "(":
        return tuple(items) if marks or not items else items[0]
    if opener == "[":
        return items
    return set(items) if opener == "{" else _CALLS[opener](*items)


def _word(word: str) -> Any:
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if "x" in word:
        return int(word, 16)
    if "." in word or "e" in word or "n" in word:  # inf and nan too
        return float(word)
    return int(word.removesuffix("L"))


def _string(token: str) -> str | bytes:
    if len(token) < 2:
        raise ValueError("a string has no end")
    prefix, body = (token[0], token[2:-1]) if token[0] in "bu" else ("", token[1:-1])
    if prefix == "b":
        return body.encode("ascii").decode("unicode_escape").encode("latin-1")
    if "\\" not in body:
        return body
    if not body.isascii():
        import re

        return re.sub(r"[\0-\x7f]+", lambda run: run[0].encode().decode("unicode_escape"), body)
    text = body.encode().decode("unicode_escape")
    if not prefix and not text.isascii():
        # Python 2 spelt a str as its UTF-8 bytes. Python 3 escapes no letter that could start such bytes.
        try:
            return text.encode("latin-1").decode()
        except UnicodeError:
            pass
    return text
