"""Ships the local scripts that a command names. All else in the command reaches Hadoop as it was written."""

from __future__ import annotations

import os
import re

from mrctl.job.commands import is_system
from mrctl.job.languages import head_of, interpreter_for, is_compiled, is_interpreter, is_source
from mrctl.job.places import local_path, missing_file
from mrctl.streaming.cargo import Cargo

# Hadoop uses no shell: a word ends at a space or at a quote, and a backslash is an ordinary character.
_WORD = re.compile(r"""'([^']*)'?|"([^"]*)"?|([^ '"]+)""")
_INSTALLED = ("/usr/", "/opt/")  # a compiled program here is the node's own
_BEFORE_FILE = ("-f", "-jar")


def words_of(command: str) -> list[str]:
    return [found[found.lastindex or 0] for found in _WORD.finditer(command)]


def ship_command(role: str, command: str, cargo: Cargo, *, strict: bool = True) -> str:
    """With `strict`, a script that is nowhere to be found is an error."""
    if " " in command and os.path.isfile(local_path(command, cargo.cwd)):
        command = _quoted(command)
    found, words = list(_WORD.finditer(command)), words_of(command)
    pieces, end, after_script = [], 0, False
    for index, word in enumerate(words):
        before = words[:index]
        name = word
        if before[-1:] == ["-c"]:
            _ship_from_shell(word, cargo)
        elif cargo.provides(word):
            after_script = after_script or not is_interpreter(word)
        elif _is_wanted(word, before, after_script, cargo):
            name, after_script = cargo.name_for(local_path(word, cargo.cwd)), True
        elif strict and not after_script and _must_be_local(word, before):
            raise missing_file(f"the {role}'s script", word, local_path(word, cargo.cwd))
        launcher = [] if before else _interpreter(cargo.file_called(name))
        if launcher or name not in (word, os.path.normpath(word)):
            pieces += [command[end : found[index].start()], " ".join(map(_quoted, [*launcher, name]))]
            end = found[index].end()
    command = "".join([*pieces, command[end:]])
    return f"{command} " if pieces and command.endswith('"') else command  # or Hadoop strips the quotes


def interpreter_named_in(command: str, cargo: Cargo) -> str:
    """What the `#!` line of the command's program asks for."""
    path = cargo.file_called(next(iter(words_of(command)), ""))
    found = re.match(rb"#!\s*(\S+)", head_of(path)) if path else None
    return os.fsdecode(found[1]) if found else ""


def _is_wanted(word: str, before: list[str], after_script: bool, cargo: Cargo) -> bool:
    """A word that only happens to be a file's name, such as a pattern for grep, must stay what it is."""
    path = local_path(word, cargo.cwd)
    if not os.path.isfile(path):
        return False
    if cargo.has_file(path) and (not before or after_script):
        return True
    if is_system(word, path) or is_interpreter(word):
        return False
    head = head_of(path)
    if not before:
        if is_compiled(head) and os.path.isabs(word) and path.startswith(_INSTALLED):
            return False
        return "/" in word or is_source(path, head) or os.access(path, os.X_OK)
    if after_script:
        return not os.path.isabs(word)
    return _is_script_place(before) or (is_source(path, head) and _runs_scripts(before))


def _runs_scripts(before: list[str]) -> bool:
    """awk and sed take their program's text where the others take its name."""
    launchers = [word for word in before if is_interpreter(word) or os.path.basename(word) == "env"]
    return bool(launchers) and not launchers[-1].endswith(("awk", "sed"))


def _is_script_place(before: list[str]) -> bool:
    if before[-1] in _BEFORE_FILE:
        return os.path.basename(before[0]) != "cut"
    return is_interpreter(before[-1]) and _runs_scripts(before)


def _must_be_local(word: str, before: list[str]) -> bool:
    """An absolute path may exist on the workers, and a bare program's name on their PATH."""
    if os.path.isabs(word) or not re.fullmatch(r"[\w ~./-]+", word):
        return False
    if not before:
        return "/" in word or is_source(word, b"")
    return is_source(word, b"") and _is_script_place(before)


def _ship_from_shell(script: str, cargo: Cargo) -> None:
    """In `bash -c '...'`, scripts of the user's folder are shipped under the names that they have."""
    for word in re.findall(r"[^\s|&;<>()'\"`]+", script):
        path = local_path(word, cargo.cwd)
        beside = "/" not in os.path.normpath(word) and not cargo.provides(word)
        if beside and os.path.isfile(path) and is_source(path, head_of(path)):
            cargo.name_for(path)


def _interpreter(path: str) -> list[str]:
    """Hadoop hands a script without a `#!` line to sh, whatever its language."""
    head = head_of(path) if path else b"#!"
    if head.startswith(b"#!") or is_compiled(head) or path.endswith(".sh"):
        return []
    return [word if isinstance(word, str) else word.names[0] for word in interpreter_for(path, head) or ()]


def _quoted(word: str) -> str:
    if not re.search(r"[ '\"]", word):
        return word
    return f'"{word}"' if "'" in word else f"'{word}'"
