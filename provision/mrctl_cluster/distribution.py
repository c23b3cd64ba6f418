"""Hadoop as one tar file, assembled from Apache's jars and laid out like the official release."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import cache_dir, state_dir
from mrctl_cluster.maven import Jar, configured_repository, sha256_of

VERSION = "3.5.0"
PINS = Path(__file__).with_name("jars.txt")
JARS = "share/hadoop/common/lib"
TOOLS = "share/hadoop/tools/lib"
PAGES = "share/hadoop/hdfs/webapps"
_MTIME = 1_700_000_000  # fixed, so that every machine builds the same bytes and nodes see no change


@dataclass(frozen=True)
class Distribution:
    path: Path
    sha256: str
    given: bool = False  # made from the user's own archive, so it cannot be downloaded again

    @property
    def variables(self) -> dict[str, str]:
        return {"hadoop_archive": str(self.path), "hadoop_archive_sha256": self.sha256}


def pinned_jars() -> list[Jar]:
    return [Jar(*line.split()) for line in PINS.read_text().splitlines()]


def cached() -> Distribution | None:
    """A file's name is its checksum, so a damaged one is passed over."""
    found = (Distribution(path, sha256_of(path)) for path in _folder().glob("*.tar"))
    return next((each for each in found if each.sha256 == each.path.stem), None)


def build() -> Distribution:
    repository = configured_repository(Path.home() / ".m2/settings.xml")
    downloads = cache_dir() / "jars"
    downloads.mkdir(exist_ok=True)
    with ThreadPoolExecutor(8) as pool:  # the first failure cancels what has not begun
        jars = list(pool.map(lambda jar: repository.fetch(jar, downloads), pinned_jars()))
    with tempfile.TemporaryDirectory(dir=_folder()) as drafts:
        draft = Path(drafts, "hadoop.tar")
        with tarfile.open(draft, "w", format=tarfile.GNU_FORMAT) as archive:
            _fill(archive, jars)
        sha256 = sha256_of(draft)
        return Distribution(draft.replace(_folder() / f"{sha256}.tar"), sha256)


def keep(hadoop: Distribution) -> Path:
    """Among the state and not in the cache, which the user may clear: later runs need it, and no internet."""
    path = state_dir() / "archives" / f"{hadoop.sha256}.tar"  # compressed or not
    if hadoop.path != path:
        path.parent.mkdir(exist_ok=True)
        shutil.copyfile(hadoop.path, draft := path.with_suffix(f".{os.getpid()}"))
        draft.replace(path)
    return path


def drop(path: Path) -> None:
    if path.parent == state_dir() / "archives":  # a record that was copied here names someone else's
        path.unlink(missing_ok=True)


def kept(path: Path) -> Distribution:
    if not path.exists() or sha256_of(path) != path.stem:
        raise UsageError(
            "mrctl's copy of this cluster's Hadoop archive is gone or damaged",
            where=str(path),
            next_step="give it again with --hadoop-archive FILE, to `mrctl cluster up` or `restore`",
        )
    return Distribution(path, path.stem, given=True)


def _folder() -> Path:
    folder = cache_dir() / f"hadoop-{VERSION}-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:12]}"
    folder.mkdir(exist_ok=True)
    return folder


def _fill(archive: tarfile.TarFile, jars: list[Path]) -> None:
    folders: set[Path] = set()
    for name, content in _files(jars):
        path = Path(f"hadoop-{VERSION}", name)
        for folder in sorted(set(path.parents[:-1]) - folders):  # else their modes would follow root's umask
            entry = tarfile.TarInfo(str(folder))
            entry.type, entry.mode, entry.mtime = tarfile.DIRTYPE, 0o755, _MTIME
            archive.addfile(entry)
            folders.add(folder)
        entry = tarfile.TarInfo(str(path))
        entry.size, entry.mtime = len(content), _MTIME
        archive.addfile(entry, io.BytesIO(content))


def _files(jars: list[Path]) -> Iterator[tuple[str, bytes]]:
    for jar in jars:
        if jar.name.endswith("-tests.jar"):
            # HDFS does not start without its web pages, and only this jar carries them.
            with zipfile.ZipFile(jar) as pages:
                for name in pages.namelist():
                    if name.startswith("webapps/") and not name.endswith("/"):
                        yield PAGES + name.removeprefix("webapps"), pages.read(name)
        elif jar.name.startswith("hadoop-streaming-"):
            yield f"{TOOLS}/{jar.name}", jar.read_bytes()
        else:
            yield f"{JARS}/{jar.name}", jar.read_bytes()
