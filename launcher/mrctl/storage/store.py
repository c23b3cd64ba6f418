"""The interface that this machine's disk and HDFS share.

Paths are absolute and use `/`. A fault about a path is the matching `OSError` (`FileNotFoundError`,
`FileExistsError`, `PermissionError`, errno `ENOSPC` or `EDQUOT`, ...) with `filename` set; a service that
does not answer is an `UnreachableError`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol


class Entry(NamedTuple):
    path: str
    is_dir: bool
    size: int
    mtime: float  # seconds since the epoch
    owner: str = ""
    group: str = ""
    mode: int = 0
    version: str = ""  # differs between any two files of a store, and after any change to one

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Store(Protocol):
    """Safe to use from several threads at once."""

    def show(self, path: str) -> str:
        """The path as users write it in a job: plain, or with `hdfs:` in front."""

    def stat(self, path: str) -> Entry | None:
        """None if nothing is there."""

    def list(self, path: str) -> Iterator[Entry]:
        """What a folder holds, in the byte order of the names."""

    def read(self, path: str, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        """The bytes of a range, in non-empty chunks. A range past the end is cut short."""

    def write(self, path: str, chunks: Iterable[bytes], *, append: bool = False) -> int:
        """Create or replace a file (or add to it), with its parents. Returns the bytes written."""

    def mkdir(self, path: str, mode: int | None = None) -> None:
        """Make a folder and its parents, unless it exists."""

    def rename(self, source: str, target: str, *, replace: bool = False) -> None:
        """Atomic. An existing target is a `FileExistsError`, unless `replace` is set and it is a file."""

    def delete(self, path: str) -> None:
        """Remove a file or a whole folder for good. A missing one is no error."""

    def touch(self, path: str) -> None:
        """Set the modification time of an existing file to now."""
