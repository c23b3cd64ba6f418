"""Hadoop as a file that travels without the internet: writing ours, and examining what a user brings."""

from __future__ import annotations

import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from mrctl_cluster.distribution import JARS, PAGES, TOOLS, VERSION, Distribution, pinned_jars
from mrctl_cluster.errors import UsageError
from mrctl_cluster.maven import sha256_of

_SERIES = VERSION.rpartition(".")[0]
_GET_ONE = f"pass the file that `mrctl cluster bundle` writes, or Apache's hadoop-{VERSION}.tar.gz"
_DAMAGE = (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_BLOCK = 1 << 20


def write_bundle(hadoop: Distribution, target: Path) -> None:
    """Jars hardly shrink. gzip is there for its checksum, which covers the files between them too."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as drafts:
        draft = Path(drafts, "bundle")
        with (
            hadoop.path.open("rb") as source,
            draft.open("wb") as file,
            gzip.GzipFile("", "wb", 1, file, mtime=0) as packed,
        ):
            shutil.copyfileobj(source, packed, _BLOCK)
        draft.replace(target)


@contextmanager
def examined(path: Path) -> Iterator[Distribution]:
    """The user's archive, once all of it has been read and found whole."""
    path = Path(os.path.abspath(path))
    if not path.is_file():
        raise UsageError(f"there is no file {path}", next_step=_GET_ONE)
    names = _names_in(path)
    _check_contents(path, names)
    with path.open("rb") as file:
        is_bundle = file.read(2) == _COMPRESSED[0] and any(
            name.startswith(f"{JARS}/hadoop-common-") for name in names
        )
    with tempfile.TemporaryDirectory() as folder:
        if is_bundle:  # unpacked, it is the download byte for byte, so nodes that have that see no change
            with gzip.open(path) as packed, (path := Path(folder, "hadoop.tar")).open("wb") as plain:
                shutil.copyfileobj(packed, plain, _BLOCK)
        yield Distribution(path, sha256_of(path), given=True)


def _names_in(path: Path) -> list[str]:
    """The files, below the one folder at the top."""
    try:
        with tarfile.open(path) as archive:
            paths = [_read_entry(path, archive, entry) for entry in archive if not entry.isdir()]
            _read_the_end(archive)
    except (*_DAMAGE, OSError) as error:
        if getattr(error, "errno", None):  # the disk's fault; bz2 reports damage without a number
            raise
        with path.open("rb") as file:
            start = file.read(512)
        if not start.startswith(_COMPRESSED) and start[257:262] != b"ustar":
            raise _refused(path, "is not a tar archive") from error
        raise UsageError(
            f"{path.name} is damaged or cut short ({str(error).splitlines()[0].rstrip(':')})",
            where=str(path),
            next_step="copy or download it again, and compare the checksums",
        ) from error
    if len({each.parts[0] for each in paths}) != 1:
        raise _refused(path, "does not hold one folder with Hadoop in it")
    return ["/".join(each.parts[1:]) for each in paths]


def _read_entry(path: Path, archive: tarfile.TarFile, entry: tarfile.TarInfo) -> PurePosixPath:
    name = PurePosixPath(entry.name)
    if name.is_absolute() or ".." in name.parts or not name.parts:
        raise _refused(path, f"has an entry that leads out of its folder: {entry.name}")
    # Among the optional tools is a cloud's SDK of half a gigabyte, too much to hold in memory.
    wanted = f"/{TOOLS}/" not in entry.name or name.name.startswith("hadoop-streaming-")
    if entry.isfile() and name.suffix == ".jar" and wanted and (content := archive.extractfile(entry)):
        with zipfile.ZipFile(io.BytesIO(content.read())) as jar:
            if jar.testzip():
                raise zipfile.BadZipFile(f"{name.name} fails its checksum")
    return name


def _read_the_end(archive: tarfile.TarFile) -> None:
    """tarfile takes a cut or a broken header for the end, and a compressor checks its sum only at its own."""
    archive.fileobj.seek(archive.offset)
    padding = 0
    while block := archive.fileobj.read(_BLOCK):
        padding += len(block)
        if any(block):
            raise tarfile.ReadError("a header is broken")
    if not padding:
        raise tarfile.ReadError("its end is missing")


def _check_contents(path: Path, names: list[str]) -> None:
    jars = [PurePosixPath(name).name for name in names if name.startswith("share/hadoop/")]
    versions = {found[1] for jar in jars if (found := re.fullmatch(r"hadoop-common-([\d.]+)\.jar", jar))}
    if not versions:
        raise _refused(path, "holds Hadoop's source, not its jars" if "pom.xml" in names else "is not Hadoop")
    if other := sorted(version for version in versions if not version.startswith(f"{_SERIES}.")):
        raise _refused(path, f"is Hadoop {other[0]}, and mrctl installs only {_SERIES}")
    present = {_artifact(jar) for jar in jars}
    needed = {_artifact(jar.file_name) for jar in pinned_jars() if "/org.apache.hadoop/" in jar.purl}
    missing = sorted(needed - present)
    if not any(name.startswith(f"{PAGES}/") for name in names):
        missing.append(PAGES)
    if missing:
        raise _refused(path, f"is not all of Hadoop: it lacks {', '.join(missing[:5])}")


def _artifact(file_name: str) -> str:
    return re.split(r"-\d", file_name, maxsplit=1)[0]


def _refused(path: Path, why: str) -> UsageError:
    return UsageError(f"{path.name} {why}", where=str(path), next_step=_GET_ONE)
