"""Writes docs/commands.md from the commands' own help: `python -m tests.docs.reference`."""

from collections import Counter
from pathlib import Path

import typer

from mrctl.cli.commands import arguments, rows
from mrctl.cli.main import build_app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
_HEAD = """# Commands

This page is generated from `--help`. Data goes to stdout and all else to stderr. The exit code is 0 when
done, 1 when the work failed, 2 when the call was wrong, and 130 after Ctrl-C.

`mrctl --install-completion` sets up bash, zsh or fish to complete commands, options, job ids, tags
and cluster names.
"""


def commands_of(group, path="mrctl"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{path} {name}")
        elif not command.hidden:
            yield f"{path} {name}", command


def _rows(command):
    return [(row.term, " ".join(row.meaning.split())) for row in rows(command)]


def _table(rows):
    cells = ((f"`{name}`".replace("|", r"\|"), text.replace("|", r"\|")) for name, text in rows)
    return "\n".join(
        ["| Option | Meaning |", "| --- | --- |", *(f"| {name} | {text} |" for name, text in cells)]
    )


def render():
    commands = dict(commands_of(typer.main.get_command(build_app())))
    uses = Counter(row for command in commands.values() for row in _rows(command))
    common = [row for row, count in uses.items() if count > 3 and row[0].startswith("-")]
    of_run = _rows(commands["mrctl run"])
    blocks = [_HEAD.rstrip(), "## Options that many commands take", _table(common)]
    for path, command in commands.items():
        listed = _rows(command)
        blocks += [f"## `{' '.join([path, *arguments(command)])}`", command.help.strip()]
        shared = [row for row in listed if row in common or (row in of_run and path != "mrctl run")]
        if own := [row for row in listed if row not in shared]:
            blocks.append(_table(own))
        if shared:
            blocks.append("Also: " + " ".join(f"`{name.split(', ')[-1].split()[0]}`" for name, _ in shared))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
