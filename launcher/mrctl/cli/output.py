"""Printing: data goes to stdout, all else to stderr."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

from mrctl_cluster.errors import MrctlError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """File names and logs are other people's text: they must not steer the terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show_error(error: MrctlError) -> None:
    if error.detail:
        say(error.detail.rstrip("\n"))
    say(f"error: {error.what}")
    if error.where:
        say(f"  where: {error.where}")
    say(f"  next:  {error.next_step}")


def show_bytes(chunks: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # its reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def show_table(rows: Sequence[Sequence[str]], *, right: Sequence[int] = ()) -> None:
    """Aligned columns that are never wrapped or cut. `right` lists the columns that align right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(row)
        )
        print("  ".join(padded).rstrip())
