"""Cuts a command into words and operators, keeping each one's own text so that bash can still read it."""

from __future__ import annotations

import os
import re
import shlex
from typing import NamedTuple

from mrctl_cluster.errors import UsageError

_SINGLE, _DOUBLE = r"'[^']*'", r'"(?:\\.|[^"\\])*"'
_TOKEN = re.compile(
    rf"""(?P<space>[ \t\r]+|\\\n|\#[^\n]*)
    |(?P<redirect>\d*(?:[<>]&|&>>?|>[>|]|<<<?|[<>]))
    |(?P<operator>\|\||&&|\|&|[|&;()\n])
    |(?P<word>(?:[^ \t\r\n|&;<>()'"\\]|\\.|{_SINGLE}|{_DOUBLE})+)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(rf"\\.|{_SINGLE}|{_DOUBLE}", re.DOTALL)


class Token(NamedTuple):
    kind: str  # space, redirect, operator or word
    text: str
    value: str | None  # a word without its quotes; None if only a shell can tell


def tokens_of(command: str) -> list[Token]:
    tokens = []
    position = 0
    while position < len(command):
        found = _TOKEN.match(command, position)
        if not found or not found.lastgroup:
            raise UsageError(
                f"a quote is never closed in: {command}",
                next_step="close it; if this is a file's name, check that the file exists",
            )
        tokens.append(
            Token(found.lastgroup, found[0], _value(found[0]) if found.lastgroup == "word" else None)
        )
        position = found.end()
    return tokens


def _value(word: str) -> str | None:
    expands = any(part[0] == '"' and re.search(r"[$`]|\\\n", part) for part in _QUOTED.findall(word))
    bare = _QUOTED.sub("_", word)
    if expands or re.search(r"[$`*?\[{}]|\\\n", bare) or "\\\n" in word:
        return None
    (value,) = shlex.split(word)
    return os.path.expanduser(value) if bare.startswith("~") else value
