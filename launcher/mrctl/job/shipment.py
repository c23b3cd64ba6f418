"""The files that travel with a job.

They keep their places relative to each other and to the user's folder, so that every path and import that
works in the shell works in a task. Each is also there under its base name, as in Hadoop.
"""

from __future__ import annotations

import os
import re
import subprocess
import zlib
from collections import Counter
from collections.abc import Iterable

from mrctl.job.languages import head_of, is_source
from mrctl.job.places import local_path, missing_file
from mrctl.storage.local import LocalStore, is_special
from mrctl.storage.walk import walk
from mrctl.task.plan import Layout
from mrctl.task.sandbox import FILES_DIR, PHP_DIR
from mrctl.task.source import BOM
from mrctl.units import GB, show_size
from mrctl_cluster.errors import UsageError

MAX_SHIPPED_BYTES = 4 * GB
_NEVER_SHIPPED = (".git", "__pycache__")
_ARCHIVE_SUFFIX = re.compile(r"\.(zip|jar|whl|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz|zst))$", re.IGNORECASE)
# A script may use what memory its task has, and a warning never lands among the data.
_PHP_SETTINGS = b"memory_limit=-1\ndisplay_errors=stderr\nlog_errors=0\nhtml_errors=0\n"


class Shipment:
    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.notes: list[str] = []
        self._items: dict[str, None] = {}  # files and folders, in the order in which they were named
        self._scripts: set[str] = set()
        self._other_names: dict[str, str] = {}
        self._archives: dict[str, str] = {}  # the folder's name in the task -> the archive

    def add(self, path: str, *, script: bool = False) -> str:
        """Returns its path as a script names it."""
        self._items[path] = None
        if script:
            self._scripts.add(path)
        return os.path.relpath(path, self.cwd)

    def add_named(self, files: Iterable[str], archives: Iterable[str]) -> None:
        """As `--file` and `--archive` name them: `PATH` or `PATH#NAME`."""
        for text in files:
            self._add_file(text)
        for text in archives:
            self._add_archive(text)

    def _add_file(self, text: str) -> None:
        path, name = self._find("--file", text)
        self.add(path)
        if name:
            self._other_names[name] = path

    def _add_archive(self, text: str) -> None:
        path, name = self._find("--archive", text)
        if not _ARCHIVE_SUFFIX.search(path):
            raise UsageError(f"--archive {text} is no zip or tar file", next_step="ship it with --file")
        name = name or _ARCHIVE_SUFFIX.sub("", os.path.basename(path))
        if self._archives.setdefault(name, path) != path:
            raise UsageError(
                f"two archives would both be unpacked as {name}", next_step="name one: PATH#NAME"
            )

    def file_called(self, name: str) -> str:
        """The shipped file that a task finds under this bare name, if any."""
        path = self._aliases().get(os.path.normpath(name), "")
        return path if os.path.isfile(path) else ""

    def provides(self, name: str) -> bool:
        top = os.path.normpath(name).partition("/")[0]
        return top in self._archives or top in self._aliases()

    def names(self) -> list[str]:
        return [os.path.relpath(path, self.cwd) for path in (*self._items, *self._archives.values())]

    def pack(self, bundle_dir: str) -> Layout:
        """Copy it all into the bundle, so that later edits do not reach a job that runs."""
        disk = LocalStore()
        root = os.path.commonpath([self.cwd, *self._items])
        mirror = f"{bundle_dir}/{FILES_DIR}"
        entries = [
            entry
            for item in filter(None, map(disk.stat, self._items))
            for entry in walk(disk, item, lambda entry: entry.name in _NEVER_SHIPPED, folders=True)
            if not is_special(entry)
        ]
        size = sum(entry.size for entry in entries) + sum(map(os.path.getsize, self._archives.values()))
        check_shipped_size(size)
        cwd = os.path.relpath(self.cwd, root)
        disk.mkdir(os.path.normpath(f"{mirror}/{cwd}"))
        disk.write(f"{bundle_dir}/{PHP_DIR}/mrctl.ini", [_PHP_SETTINGS])
        folders, links = {cwd}, []
        for path, is_dir in {entry.path: entry.is_dir for entry in entries}.items():
            name = os.path.relpath(path, root)
            folders.add(name if is_dir else os.path.dirname(name))
            if is_dir:
                disk.mkdir(os.path.normpath(f"{mirror}/{name}"))
            else:
                self._copy(path, f"{mirror}/{name}")
                links.append(name)
        for name, archive in self._archives.items():
            target = os.path.normpath(f"{cwd}/{name}")
            _unpack(archive, f"{mirror}/{target}")
            links.append(target)
        aliases = {name: os.path.relpath(path, self.cwd) for name, path in self._aliases().items()}
        aliases = {
            name: path for name, path in aliases.items() if not os.path.exists(f"{mirror}/{cwd}/{name}")
        }
        homes = (os.path.relpath(os.path.dirname(path), self.cwd) for path in sorted(self._scripts))
        library_dirs = dict.fromkeys([*(home for home in homes if os.pathsep not in home), "."])
        return Layout(cwd, tuple(sorted(folders)), tuple(links), aliases, tuple(library_dirs))

    def _find(self, option: str, text: str) -> tuple[str, str]:
        for path, _, name in ((text, "", ""), text.rpartition("#")):
            if (
                path
                and os.path.exists(local_path(path, self.cwd))
                and "/" not in name
                and name not in (".", "..")
            ):
                return local_path(path, self.cwd), name
        raise missing_file(option, text, local_path(text, self.cwd))

    def _aliases(self) -> dict[str, str]:
        """A base name that two files share stands for neither."""
        uses = Counter(map(os.path.basename, self._items))
        unique = {os.path.basename(path): path for path in self._items if uses[os.path.basename(path)] == 1}
        return {**unique, **self._other_names}

    def _copy(self, path: str, target: str) -> None:
        disk = LocalStore()
        chunks: Iterable[bytes] = disk.read(path)
        if path in self._scripts or is_source(path, head_of(path)):
            chunks = [_mended(b"".join(chunks))]
        disk.write(target, chunks)
        os.chmod(target, 0o500)  # as Hadoop leaves them


def _mended(script: bytes) -> bytes:
    """Without a BOM, and with LF for its line ends. Beside LFs, a lone CR is the script's own."""
    script = script.removeprefix(BOM)
    if b"\0" in script and not script.partition(b"\n")[0].endswith(b"\r"):  # it carries a binary payload
        return script
    return script.replace(b"\r\n" if b"\n" in script else b"\r", b"\n")


def check_shipped_size(size: int) -> None:
    if size > MAX_SHIPPED_BYTES:
        raise UsageError(
            f"the files to ship hold {show_size(size)}, and the limit is {show_size(MAX_SHIPPED_BYTES)}",
            next_step="ship less; data that the mapper reads on stdin belongs in --input",
        )


def _unpack(archive: str, target: str) -> None:
    import zipfile

    if os.path.exists(target):
        raise UsageError(
            f"{os.path.basename(target)} is both a shipped file and an archive's folder",
            next_step="give the archive another name: PATH#NAME",
        )
    os.makedirs(target)
    try:
        if archive.lower().endswith((".zip", ".jar", ".whl")):
            with zipfile.ZipFile(archive) as zipped:
                for member in zipped.infolist():
                    os.chmod(zipped.extract(member, target), 0o700 if member.is_dir() else 0o500)
        else:
            argv = ["tar", "--no-same-owner", "-xf", archive, "-C", target]
            subprocess.run(argv, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    # A zip file that is encrypted, or packed in a way that Python lacks, gives a RuntimeError.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, subprocess.CalledProcessError) as error:
        detail = os.fsdecode(getattr(error, "stderr", None) or str(error))
        raise UsageError(
            f"cannot unpack {archive}", detail=detail, next_step="make the archive again"
        ) from error
