"""Which interpreter runs a script: its first line decides, and failing that its extension."""

from __future__ import annotations

import os
import re
import shlex
from contextlib import suppress

from mrctl.task.plan import Program
from mrctl.task.source import BOM, UTF_16
from mrctl_cluster.errors import UsageError

_BY_EXTENSION = {
    ".py": "python3", ".pl": "perl", ".php": "php", ".rb": "ruby", ".awk": "awk", ".gawk": "gawk",
    ".sh": "bash", ".bash": "bash", ".r": "Rscript", ".js": "node", ".mjs": "node", ".lua": "lua",
    ".sed": "sed", ".tcl": "tclsh",
}  # fmt: skip
_LIBRARY_EXTENSIONS = (".pm", ".inc")
_INTERPRETER = re.compile(
    r"(python|pypy|perl|php|ruby|[gmn]?awk|(ba|da|z|k)?sh|Rscript|node|lua|sed|tclsh)[\d.]*"
)
_HEAD_BYTES = 1024


def head_of(path: str) -> bytes:
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    if UTF_16.match(head) and is_source(path, b""):
        raise UsageError(f"{os.path.basename(path)} is saved as UTF-16", next_step="save it as UTF-8")
    return head.removeprefix(BOM)


def is_compiled(head: bytes) -> bool:
    return b"\0" in head


def is_source(path: str, head: bytes) -> bool:
    """Whether the file is a program's text, whose line ends are therefore ours to mend."""
    extension = os.path.splitext(path)[1].lower()
    known = (
        head.startswith((b"#!", b"<?php")) or extension in _BY_EXTENSION or extension in _LIBRARY_EXTENSIONS
    )
    return known and not is_compiled(head)


def is_interpreter(path: str) -> bool:
    return bool(_INTERPRETER.fullmatch(os.path.basename(path)))


def program_for(name: str) -> Program:
    """The program as it is named, and else its like on the machine that runs the task."""
    base = os.path.basename(name)
    names = [name, base]
    # Python 3 never stands in for Python 2: it would run some scripts, and divide differently.
    if re.fullmatch(r"python(3[\d.]*)?", base):
        names.append("python3")
    elif re.fullmatch(r"(perl|php|ruby)[\d.]+", base):
        names.append(base.rstrip("0123456789."))
    elif base in ("mawk", "nawk"):
        names.append("awk")
    return Program(tuple(dict.fromkeys(names)))


def interpreter_for(path: str, head: bytes) -> list[str | Program] | None:
    """The words that go before a script's name. None if nothing tells its language."""
    line = os.fsdecode(re.split(rb"[\r\n]", head[2:])[0]) if head.startswith(b"#!") else ""
    words = line.split()
    if re.match(r"\s*\S*env +-\w*S", line):  # only then do quotes mean anything
        with suppress(ValueError):
            words = shlex.split(line)
    before: list[str | Program] = []
    if words and os.path.basename(words[0]) == "env":
        words = words[1:]
        while words and (words[0].startswith("-") or "=" in words[0]):
            if not words[0].startswith("-"):
                before += [words[0]] if before else [Program(("env",)), words[0]]
            del words[0]
    if not words:
        by_name = _BY_EXTENSION.get(os.path.splitext(path)[1].lower())
        language = "php" if head.startswith(b"<?php") else by_name
        if not language:
            return None
        words = [language]
    if re.search(r"(awk|sed)$", words[0]) and not re.fullmatch(r"-\w*[fE]|--file|--exec", words[-1]):
        words.append("-f")
    return [*before, program_for(words[0]), *words[1:]]
