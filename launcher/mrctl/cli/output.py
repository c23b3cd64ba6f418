"""Printing and asking: data goes to stdout, all else to stderr."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import IO, AnyStr

from mrctl_cluster.errors import MrctlError, UsageError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def prepare_streams() -> None:
    """A closed stdin or stdout gives an error once it is used, and a closed stderr drops its messages."""
    sys.stdin = sys.stdin or open(os.devnull, "w")  # noqa: SIM115
    sys.stdout = sys.stdout or open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def printable(text: str) -> str:
    """File names and logs are other people's text: they must not steer the terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def is_watched() -> bool:
    """Whether stderr is a terminal on which a line can be drawn anew."""
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def say(text: str) -> None:
    _write(sys.stderr, [printable(text) + "\n"])


def show_error(error: MrctlError) -> None:
    if error.detail:
        say(error.detail.rstrip("\n"))
    say(f"error: {error.what}")
    if error.where:
        say(f"  where: {error.where}")
    say(f"  next:  {error.next_step}")


def show(text: str = "") -> None:
    show_lines([text])


def show_lines(lines: Iterable[str]) -> None:
    """Each as soon as it comes."""
    _write(sys.stdout, (printable(line) + "\n" for line in lines))


def show_bytes(chunks: Iterable[bytes]) -> None:
    _write(sys.stdout.buffer, chunks)


def show_json(document: object) -> None:
    show(json.dumps(document, indent=2))


def show_version() -> None:
    from importlib.metadata import version

    show(f"mrctl {version('mrctl')}")


def show_table(rows: Sequence[Sequence[str]], *, right: Sequence[int] = ()) -> None:
    """Aligned columns that are never wrapped or cut. `right` lists the columns that align right."""
    cells = [[printable(cell).replace("\n", r"\n") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligners = [str.rjust if number in right else str.ljust for number in range(len(widths))]
    show_lines(
        "  ".join(
            align(cell, width) for align, cell, width in zip(aligners, row, widths, strict=True)
        ).rstrip()
        for row in cells
    )


def ask(question: str, *, act: str) -> str:
    """The line that the user types. `act` is what `--yes` allows unasked."""
    if not sys.stdin.isatty():
        raise UsageError(
            f"there is no terminal on which to ask before {act}", next_step="pass --yes to go on"
        )
    _write(sys.stderr, [printable(question) + " "])
    return sys.stdin.readline().strip()


def confirm(question: str, *, act: str) -> None:
    if ask(f"{question} (yes/no)", act=act).lower() not in ("y", "yes"):
        raise UsageError("nothing was changed", next_step="answer yes, or pass --yes, to go on")


def _write(stream: IO[AnyStr], pieces: Iterable[AnyStr]) -> None:
    """It ends quietly once the reader, such as head, has seen enough."""
    for piece in pieces:
        try:
            stream.write(piece)
            stream.flush()
        except OSError as error:
            # What is left in its buffer would fail again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if isinstance(error, BrokenPipeError) or stream is sys.stderr:
                return
            raise OSError(error.errno, error.strerror, "stdout") from error
