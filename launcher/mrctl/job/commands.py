"""From what follows `--mapper` to the processes that a task starts, shipping the files that it names."""

from __future__ import annotations

import os
import re
import shlex

from mrctl.job.languages import head_of, interpreter_for, is_compiled, is_interpreter, is_source, program_for
from mrctl.job.places import local_path, missing_file
from mrctl.job.shell_words import Token, tokens_of
from mrctl.job.shipment import Shipment
from mrctl.task.plan import Command, Program, Stage
from mrctl.task.programs import GREPS
from mrctl_cluster.errors import UsageError

# After one of these words, a command starts.
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do", "!", "{", "time", "exec", "command")
_SHELL_WORDS = (
    *_KEYWORDS, "for", "case", "function", "select", "fi", "done", "esac", "cd", "export", "set", "unset",
    "read", "exit", "source", ".", ":", "eval", "ulimit", "umask", "trap", "wait", "declare", "local", "let",
)  # fmt: skip
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
# Each machine has its own. Such a word is often no file at all, as in `grep /etc/passwd`.
_SYSTEM_DIRS = (
    "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/lib/", "/usr/lib/", "/etc/", "/dev/", "/proc/", "/sys/",
)  # fmt: skip


def parse_command(role: str, text: str, shipment: Shipment) -> Command:
    if os.path.isfile(local_path(text, shipment.cwd)):
        text = "'" + os.path.expanduser(text).replace("'", r"'\''") + "'"  # even year=2024/m.py is a name
    tokens = tokens_of(text.strip())
    if all(token.kind == "space" for token in tokens):
        raise UsageError(f"--{role} is empty", next_step="name a script, or a command such as cat")
    return Command(role, tuple(_stage(role, part, shipment) for part in _pipeline_parts(role, tokens)))


def _pipeline_parts(role: str, tokens: list[Token]) -> list[list[Token]]:
    """We join a plain pipeline ourselves, to judge each process. Anything more is bash's to read."""
    if any(
        (token.kind == "operator" and token.text != "|")
        or (token.value is None and re.search(r"`|\$[({']", token.text))
        for token in tokens
    ):
        return [tokens]
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "operator":
            parts.append([])
        else:
            parts[-1].append(token)
    if not all(any(token.kind == "word" for token in part) for part in parts):
        raise UsageError(f"a command is missing in the {role}", next_step="put one on each side of every |")
    return parts


def _stage(role: str, tokens: list[Token], shipment: Shipment) -> Stage:
    label = " ".join("".join(token.text for token in tokens).split())
    visible = [token for token in tokens if token.kind != "space"]
    first = visible[0]
    if all(_ASSIGNMENT.match(token.text) for token in visible):
        raise missing_file(f"the {role}", label, local_path(label, shipment.cwd))
    shell = first.text in _SHELL_WORDS or bool(_ASSIGNMENT.match(first.text))
    shell = shell or any(token.value is None for token in visible)
    words: list[str | Program] = []
    starts_command, redirect, interpreted, pattern_follows = True, "", False, False
    for token in tokens if shell else visible:
        meant: list[str | Program] | None = None
        if token.kind == "operator":
            starts_command, interpreted = True, False
        elif token.kind == "redirect":
            redirect = token.text
        elif token.kind == "word" and redirect:
            meant = _argument(role, token.value, shipment, False) if token.value and redirect == "<" else None
            redirect = ""
        elif token.kind == "word" and starts_command:
            if token.text not in _KEYWORDS and not _ASSIGNMENT.match(token.text):
                starts_command, interpreted = False, is_interpreter(token.value or "")
                pattern_follows = os.path.basename(token.value or "") in GREPS
                meant = _program(role, token.value, shipment, shell) if token.value else None
        elif pattern_follows and token.kind == "word":  # a pattern may well spell a path
            pattern_follows = token.text.startswith("-") and not re.match(r"-\w*f|--file", token.text)
        elif token.value:
            meant = _argument(role, token.value, shipment, interpreted)
            interpreted = interpreted and token.value == "-f"
        if not shell:
            words += meant or [token.value or ""]
        elif meant:
            for word in meant:
                words += (shlex.quote(word) if isinstance(word, str) else word, " ")
            words.pop()
        else:
            words.append(token.text)
    label = first.value if len(visible) == 1 and first.value else label
    return Stage(label if len(label) <= 70 else f"{label[:67]}...", tuple(words), shell)


def _program(role: str, name: str, shipment: Shipment, shell: bool) -> list[str | Program] | None:
    path = local_path(name, shipment.cwd)
    if shell and os.path.basename(name) in GREPS and is_system(name, path):
        return [os.path.basename(name)]  # only by that name does bash know it as grep
    if (is_interpreter(name) and not shipment.provides(name)) or is_system(name, path):
        return [program_for(path if "/" in name else name)]
    if os.path.isfile(path):
        head = head_of(path)
        executable = os.access(path, os.X_OK)
        if is_compiled(head) and (executable or "/" in name or head.startswith(b"\x7fELF")):
            return [Program((os.path.join(".", shipment.add(path)),))]
        interpreter = None if is_compiled(head) else interpreter_for(path, head)
        if interpreter is None and executable:
            interpreter = [Program(("sh",))]  # as a shell would have it
        if interpreter:
            return [*interpreter, _not_an_option(shipment.add(path, script=True))]
        if "/" in name or "." in name:
            raise UsageError(
                f"cannot tell which language the {role} {name} is in",
                next_step="start it with a #! line, or name its interpreter in the command; "
                "if it needs compiling, name the compiled program",
            )
    elif shipment.file_called(name):
        return _program(role, shipment.file_called(name), shipment, shell)
    elif shipment.provides(name):
        return [Program((os.path.join(".", name),))]
    elif not shell and (is_source(name, b"") or ("/" in name and not os.path.isabs(name))):
        raise missing_file(f"the {role}", name, path)
    return None if shell else [program_for(name)]


def is_system(name: str, path: str) -> bool:
    return os.path.isabs(name) and path.startswith(_SYSTEM_DIRS)


def _argument(role: str, word: str, shipment: Shipment, is_script: bool) -> list[str | Program] | None:
    """A word that names a local file, alone or after `=`, gets the name that the file has in the task."""
    for prefix, name in (("", word), *re.findall(r"^([\w-]+=)(.+)", word)):
        path = local_path(name, shipment.cwd)
        if os.path.isfile(path) and not is_system(name, path):
            shipped = shipment.add(path, script=is_script and not is_compiled(head_of(path)))
            if not os.path.isabs(name):
                return None
            if not (is_script or is_source(path, b"")):
                shipment.notes.append(
                    f"{name} is shipped with the job, so the {role} is given {shipped} for it"
                )
            return [prefix + _not_an_option(shipped)]
    if (
        is_script
        and is_source(word, b"")
        and not shipment.provides(word)
        and re.fullmatch(r"[\w ./-]+", word)
    ):
        raise missing_file(f"the {role}'s script", word, local_path(word, shipment.cwd))
    return None


def _not_an_option(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name
