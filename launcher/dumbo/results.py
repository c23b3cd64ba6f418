"""A job's output and its side results, from Python."""

from __future__ import annotations

import os
import sys

from dumbo.errors import Error
from dumbo.records import read_batches
from dumbo.streams import chunks_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Iterator, Pair


def read(path: str | os.PathLike[str], hadoop: str | None = None) -> Iterator[Pair]:
    """The pairs in a file, a job's output or a tag, as a mapper would get them: typed ones with their types,
    and a line of text under its offset. With `hadoop`, as for `-hadoop`, the path is in HDFS."""
    path = os.fspath(path)
    files = None if hadoop else _plain_files(path)
    if files is None:
        yield from _read_from("cat", path, "-ascode", "yes", *(["-hadoop", hadoop] if hadoop else []))
    for name in files or ():
        with open(name, "rb") as file:
            for _, batch in read_batches(chunks_of(file)):
                yield from zip(*batch)


def _plain_files(path: str) -> list[str] | None:
    """Those that can be read without mrctl, as a task must. None if there are others."""
    if os.path.isdir(path):
        files = [os.path.join(path, name) for name in sorted(os.listdir(path)) if name[0] not in "_."]
    else:
        files = [path]
    if not (os.path.exists(path) or any(mark in path for mark in ":*?[{")):
        raise FileNotFoundError(2, os.strerror(2), path)
    packed = (".gz", ".bz2", ".xz", ".zst", ".deflate")
    return (
        files if all(os.path.isfile(file) and not file.lower().endswith(packed) for file in files) else None
    )


def _read_from(*args: str) -> Iterator[Pair]:
    import subprocess
    import tempfile

    from dumbo.cmd import command

    with tempfile.TemporaryFile() as said:
        child: Any = subprocess.Popen(command(*args), stdout=subprocess.PIPE, stderr=said)
        with child:
            try:
                for _, batch in read_batches(chunks_of(child.stdout), "code"):
                    yield from zip(*batch)
                child.wait()
            finally:
                child.kill()
        if child.returncode:
            said.seek(0)
            raise _told(said.read())


def save_side_result(name: str, data: str | bytes) -> None:
    """In a task. What all tasks save under one name is joined, in the order of the input."""
    _check_name(name)
    if not isinstance(data, (str, bytes, bytearray)):
        raise TypeError(f"a side result is str or bytes, not {type(data).__name__}")
    if "MRCTL_OOB" not in os.environ:
        print(f"note: only a job's task can keep the side result {name}", file=sys.stderr)
        return
    with open(os.path.join(os.environ["MRCTL_OOB"], name), "ab") as file:
        file.write(data.encode("utf-8", "surrogateescape") if isinstance(data, str) else data)


def load_side_result(name: str, job: str | None = None) -> bytes:
    """In a reducer, what the mappers saved, which may be nothing. Elsewhere, that of a job: by default the
    user's latest."""
    _check_name(name)
    if job is None and "MRCTL_OOB" in os.environ:
        if "MRCTL_OOB_IN" not in os.environ:
            raise Error("a mapper cannot read side results: they are whole only once all mappers have ended")
        try:
            with open(os.path.join(os.environ["MRCTL_OOB_IN"], name), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return b""
    import subprocess

    from dumbo.cmd import command

    done = subprocess.run(command("_oob", job or "@", name), capture_output=True)
    if done.returncode:
        raise _told(done.stderr)
    return done.stdout


def _check_name(name: str) -> None:
    if not name or name[0] in ".-" or "/" in name or "\0" in name:
        raise ValueError(
            f"{name!r} cannot name a side result: it must suit a file, and not start with . or -"
        )


def _told(stderr: bytes) -> Error:
    return Error(stderr.decode(errors="replace").strip().removeprefix("error: "))
