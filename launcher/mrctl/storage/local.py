"""This machine's disk as a `Store`."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from mrctl.storage.store import Entry

_CHUNK_BYTES = 1 << 20


class LocalStore:
    def show(self, path: str) -> str:
        return path

    def stat(self, path: str) -> Entry | None:
        try:
            return _entry(path, os.stat(path))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def list(self, path: str) -> Iterator[Entry]:
        """A link that leads nowhere is listed with the mode of a link, and cannot be read."""
        for name in sorted(os.listdir(path), key=os.fsencode):
            child = os.path.join(path, name)
            try:
                found = os.stat(child)
            except OSError:
                try:
                    found = os.lstat(child)
                except FileNotFoundError:  # removed since the listing
                    continue
            yield _entry(child, found)

    def read(self, path: str, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        left = sys.maxsize if length is None else length
        with _naming(path), open(path, "rb", buffering=0) as file:
            if offset:
                file.seek(offset)
            while left > 0 and (chunk := file.read(min(left, _CHUNK_BYTES))):
                left -= len(chunk)
                yield chunk

    def write(self, path: str, chunks: Iterable[bytes], *, append: bool = False) -> int:
        """As in HDFS, a file has one writer at a time: a second one gets `EBUSY`."""
        self.mkdir(os.path.dirname(path))
        with _naming(path), open(path, "ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OSError(errno.EBUSY, "Another process is writing it", path) from None
            except OSError:
                pass  # a file system without locks
            if not append and file.tell():
                file.truncate(0)
            return sum(map(file.write, chunks))

    def mkdir(self, path: str, mode: int | None = None) -> None:
        if not os.path.isdir(path):
            os.makedirs(path, 0o777 if mode is None else mode, exist_ok=True)

    def rename(self, source: str, target: str, *, replace: bool = False) -> None:
        if replace and not os.path.isdir(target):
            os.replace(source, target)
        elif not _rename_exclusively(source, target):
            _claim_and_rename(source, target)

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            if stat.S_ISDIR(os.lstat(path).st_mode):
                import shutil  # slow to import

                shutil.rmtree(path)
            else:
                os.unlink(path)

    def touch(self, path: str) -> None:
        os.utime(path)

    def flush(self, path: str) -> None:
        with open(path, "rb") as file:
            os.fsync(file.fileno())


def is_special(entry: Entry) -> bool:
    """A dangling link, a pipe, a socket or a device: nothing that could be copied."""
    return stat.S_IFMT(entry.mode) != 0


def _entry(path: str, found: os.stat_result) -> Entry:
    is_dir = stat.S_ISDIR(found.st_mode)
    plain = is_dir or stat.S_ISREG(found.st_mode)
    return Entry(
        path,
        is_dir,
        0 if is_dir else found.st_size,
        found.st_mtime,
        mode=stat.S_IMODE(found.st_mode) if plain else found.st_mode,
        # The change time is in it because no program can set that back.
        version=f"{found.st_ino}-{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}",
    )


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """Errors on an open file, such as a full disk, come without its name."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename is None:
            error.filename = path
        raise


def _rename_exclusively(source: str, target: str) -> bool:
    """The kernel's rename that never replaces. False where the system or the file system has none."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    old, new = os.fsencode(source), os.fsencode(target)
    if hasattr(libc, "renameat2"):  # Linux
        at_fdcwd, rename_noreplace = -100, 1
        failed = libc.renameat2(at_fdcwd, old, at_fdcwd, new, rename_noreplace)
    elif hasattr(libc, "renamex_np"):  # macOS
        rename_excl = 4
        failed = libc.renamex_np(old, new, rename_excl)
    else:
        return False
    code = ctypes.get_errno() if failed else 0
    if code in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        return False
    if code:
        raise OSError(code, os.strerror(code), target if os.path.lexists(source) else source)
    return True


def _claim_and_rename(source: str, target: str) -> None:
    """Only one caller can create the target, and that one then renames over its own empty claim."""
    if stat.S_ISDIR(os.lstat(source).st_mode):
        os.mkdir(target)
        release = os.rmdir
    else:
        os.close(os.open(target, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
        release = os.unlink
    try:
        os.replace(source, target)
    except OSError:
        with suppress(OSError):
            release(target)
        raise
