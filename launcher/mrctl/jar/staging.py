"""Brings local input to HDFS for a jar. Hadoop reads it there itself, so each file keeps its name.

A staged folder holds a run of files, and is named after their names and contents. So one that is unchanged
is found again.
"""

from __future__ import annotations

import hashlib
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from mrctl.hadoop.staging import Pack, measure, send
from mrctl.storage.store import Store
from mrctl.storage.walk import is_hidden, walk
from mrctl.streaming.patterns import is_plain, plain_name, visible_name
from mrctl.task.compression import codec_of
from mrctl.task.plan import Source
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UnreachableError

_FOLDER_BYTES = 32 * MB
_FOLDERS = 250  # about; all of them are named in one argument


@dataclass
class _Folder:
    files: dict[str, Pack] = field(default_factory=dict)  # by their paths in it
    size: int = 0
    name: str = ""

    def digest(self) -> str:
        listing = [(path, pack.digest) for path, pack in self.files.items()]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()[:32]


def staged_names(sources: Sequence[Source]) -> list[str]:
    """Each file's path from the folder that holds them all, with that folder's own name first."""
    origins = [source.uri.partition("://")[2] for source in sources]
    root = posixpath.commonpath([posixpath.dirname(f"/{path}") for path in origins]) if origins else "/"
    names = []
    for source, origin in zip(sources, origins):
        path = posixpath.relpath(f"/{origin}", root)
        path = path[: len(path) - len(codec_of(path))] + source.codec  # a sample of it is not packed
        top = plain_name(posixpath.basename(root)) or "input"
        names.append("/".join([top, *map(visible_name, path.split("/"))]))
    return names


class NamedStaging:
    def __init__(self, sources: Mapping[str, Sequence[Source]], hdfs: Store, folder: str) -> None:
        """`sources` has the local files of each of the job's inputs."""
        self._hdfs = hdfs
        self._root = folder
        self._folders = {place: _in_folders(files) for place, files in sources.items()}
        self._all = [folder for folders in self._folders.values() for folder in folders]
        self.total_bytes = sum(folder.size for folder in self._all)
        self._unsent: dict[str, Pack] = {}

    def survey(self, on_bytes: Callable[[int], None]) -> int:
        measure([pack for folder in self._all for pack in folder.files.values()], on_bytes)
        for folder in self._all:
            folder.name = folder.digest()
        self._unsent = self._missing()
        return sum(pack.size for pack in self._unsent.values())

    def upload(self, on_bytes: Callable[[int], None]) -> None:
        try:
            send(self._unsent, self._hdfs, on_bytes)
        except UnreachableError:
            raise
        except (OSError, MrctlError):
            # Another run may be sending the same files. Any other cause will show itself again.
            suffix = os.urandom(4).hex()
            for folder in self._all:
                folder.name += f"-{suffix}" if self._missing_in(folder) else ""
            send(self._missing(), self._hdfs, on_bytes)

    def paths(self) -> list[str]:
        return sorted({self._path(folder) for folder in self._all})

    def patterns(self, place: str) -> list[str]:
        """A lone file is named itself, for a driver that opens it."""
        folders = self._folders[place]
        names = [name for folder in folders for name in folder.files]
        if len(names) == 1 and names[0].count("/") == 1 and is_plain(names[0]):
            return [f"{self._path(folders[0])}/{names[0]}"]
        return [f"{self._path(folder)}/{names[0].partition('/')[0]}" for folder in folders]

    def _path(self, folder: _Folder) -> str:
        return f"{self._root}/{folder.name}"

    def _missing(self) -> dict[str, Pack]:
        with ThreadPoolExecutor(8) as pool:
            return {
                path: pack for found in pool.map(self._missing_in, self._all) for path, pack in found.items()
            }

    def _missing_in(self, folder: _Folder) -> dict[str, Pack]:
        """What an earlier job wrote among its input is removed, or this one would read it."""
        top = self._hdfs.stat(self._path(folder))
        wanted = {f"{self._path(folder)}/{name}": pack for name, pack in folder.files.items()}
        if top is None:
            return wanted
        self._hdfs.touch(top.path)  # it is kept for a while after its last use
        parents = {path[:cut] for path in wanted for cut, letter in enumerate(path) if letter == "/"}
        for entry in list(walk(self._hdfs, top, is_hidden, folders=True)):
            if entry.path in wanted and not entry.is_dir and entry.size == wanted[entry.path].size:
                del wanted[entry.path]
            elif entry.path not in parents:
                self._hdfs.delete(entry.path)
        return wanted


def _in_folders(sources: Sequence[Source]) -> list[_Folder]:
    # A power of two, so that an input that has grown a little is divided as before.
    limit = max(_FOLDER_BYTES, 1 << (sum(source.size for source in sources) // _FOLDERS).bit_length())
    folders: list[_Folder] = []
    for source, name in zip(sources, staged_names(sources)):
        if not folders or name in folders[-1].files or folders[-1].size + source.size > limit:
            folders.append(_Folder())
        folders[-1].files[name] = Pack([source], source.size)
        folders[-1].size += source.size
    return folders
