"""What travels with a streaming job. As in Hadoop, a task finds each item under one name in its folder."""

from __future__ import annotations

import os
import re
import tarfile
from glob import escape, glob
from itertools import chain, count
from typing import NamedTuple
from urllib.parse import quote, unquote

from mrctl.job.languages import head_of, is_source
from mrctl.job.places import local_path, missing_file
from mrctl.job.shipment import check_shipped_size
from mrctl.storage.local import LocalStore, is_special
from mrctl.storage.walk import walk
from mrctl.streaming.places import Site, scheme_of
from mrctl.task.source import BOM
from mrctl_cluster.errors import UsageError

FILE, ARCHIVE = "cacheFile", "cacheArchive"
_LINKED = {"files": FILE, "file": FILE, FILE: FILE, "archives": ARCHIVE, ARCHIVE: ARCHIVE}
_FOR_CLASS_PATH = (".jar", ".zip", ".class")  # -file puts these there too, by way of the job's jar
_BAD_LINK = re.compile(r'[/:"$`\\\x00-\x1f\ud800-\udfff]|^\.{0,2}$')  # YARN makes links in a shell script
_BROKEN_START = re.compile(rb"%s#!|#![^\n]*\r\n" % BOM)


class Item(NamedTuple):
    option: str  # Hadoop's
    source: str  # a name in the bundle, or else a URI or a path on the gateway
    bundled: bool
    link: str = ""  # its name in the task's folder


class Cargo:
    def __init__(self, cwd: str, site: Site) -> None:
        self.cwd = cwd
        self._site = site
        self._items: list[Item] = []  # a bundled one's source is its path here until it is packed
        self._displaced: dict[str, str] = {}  # files whose own name was taken -> that name

    def add(self, option: str, value: str) -> None:
        is_whole = option not in (*_LINKED, "libjars") or self._find(value)
        for text in [value] if is_whole else filter(None, value.split(",")):
            if option in (FILE, ARCHIVE) or scheme_of(text) not in ("", "file"):
                self._add_remote(option, text)
            else:
                self._add_local(option, text)

    def name_for(self, path: str) -> str:
        """What a command must call this local file, which is shipped now if it was not yet."""
        for item in self._items:
            if item.bundled and item.option in (FILE, "file") and os.path.samefile(item.source, path):
                self._displaced.pop(item.source, None)
                return item.link
        name = os.path.basename(path)
        link = self._free(_plain(name) if re.search(r"^-|['\s]", name) or _BAD_LINK.search(name) else name)
        self._items.append(Item(FILE, path, True, link))
        return link

    def provides(self, name: str) -> bool:
        top = os.path.normpath(name).partition("/")[0]
        return bool(top) and any(item.link == top for item in self._items)

    def file_called(self, name: str) -> str:
        """The local file that a task finds under this name, if any."""
        top, _, below = os.path.normpath(name).partition("/")
        paths = (
            os.path.normpath(os.path.join(item.source, below))
            for item in self._items
            if item.bundled and item.link == top and item.option != ARCHIVE
        )
        return next(filter(os.path.isfile, paths), "")

    def has_file(self, path: str) -> bool:
        return any(item.bundled and os.path.samefile(item.source, path) for item in self._items)

    def local_files(self) -> list[str]:
        return [path for item in self._items if item.bundled for path in _files_in(item.source)]

    def pack(self, bundle_dir: str) -> list[Item]:
        """Each item gets a number, so that Hadoop never sees a name that it would refuse or confuse."""
        for path, name in self._displaced.items():
            raise _clash(name, path)
        check_shipped_size(sum(map(os.path.getsize, self.local_files())))
        os.makedirs(bundle_dir)
        packed = []
        for number, item in enumerate(self._items):
            if item.bundled:
                name = f"{number}/{_plain(os.path.basename(item.source))}"
                os.mkdir(f"{bundle_dir}/{number}")
                if os.path.isdir(item.source):
                    name, item = f"{name}.tar", item._replace(option=ARCHIVE)
                    _pack_folder(item.source, f"{bundle_dir}/{name}")
                else:
                    _copy(item.source, f"{bundle_dir}/{name}")
                item = item._replace(source=name)
            packed.append(item)
        return packed

    def _find(self, text: str) -> tuple[str, str] | None:
        """The local path and the `#name`, if that is there."""
        text = re.sub(r"^file:(//(localhost)?)?(?=/)", "", text)
        for path, _, link in ((text, "", ""), text.rpartition("#")):
            for spelling in (path, unquote(path)):
                if path and "," not in link and os.path.exists(local_path(spelling, self.cwd)):
                    return local_path(spelling, self.cwd), link
        return None

    def _add_local(self, option: str, text: str) -> None:
        found = self._find(text)
        if not found:
            path = local_path(text.partition("#")[0], self.cwd)
            jars = sorted(glob(f"{escape(path[:-1])}*.[jJ][aA][rR]")) if path.endswith("/*") else []
            if option == "libjars" and jars:
                self._items += (Item(option, jar, True) for jar in jars)
            elif option not in _LINKED and os.path.isabs(text):  # it may be installed on the gateway
                self._items.append(Item(option, text, False))
            else:
                in_hdfs = "; a file in HDFS is written hdfs:///PATH" if option in _LINKED else ""
                raise missing_file(f"-{option}", text, path, f"check its name on this machine{in_hdfs}")
            return
        path, link = found
        if not (os.path.isfile(path) or (os.path.isdir(path) and option in _LINKED)):
            raise UsageError(f"-{option} {text} is not a plain file", next_step="name a file")
        name = os.path.basename(path)
        if option not in _LINKED:
            self._items.append(Item(option, path, True))
        elif option == "file" and name.endswith(_FOR_CLASS_PATH) and name == _plain(name) and not link:
            self._link(Item(option, path, True, name))
        else:
            self._link(Item(_LINKED[option], path, True, link or name))

    def _add_remote(self, option: str, text: str) -> None:
        place, _, link = text.partition("#")
        path = self._site.path_of(place)
        if option in _LINKED:
            link = unquote(link or place.rstrip("/").rpartition("/")[2])
            self._link(Item(_LINKED[option], quote(unquote(path)) if path else place, False, link))
        elif option == "libjars":
            self._items.append(Item(option, f"hdfs://{path}" if path else place, False))
        else:
            raise UsageError(
                f"Hadoop reads -{option} {text} only from a local disk",
                next_step="fetch it with `mrctl fs get`, and name the copy",
            )

    def _link(self, item: Item) -> None:
        if _BAD_LINK.search(item.link):
            raise UsageError(
                f"Hadoop cannot give a shipped file the name {item.link!r}",
                next_step='give it a name without / : " $ ` or \\, as in -files PATH#NAME',
            )
        if item in self._items or item.source in self._displaced:
            return
        if self.provides(item.link):
            if not item.bundled or item.option != FILE:
                raise _clash(item.link, item.source)
            self._displaced[item.source] = item.link
        self._items.append(item._replace(link=self._free(item.link)))

    def _free(self, name: str) -> str:
        stem, extension = os.path.splitext(name)
        names = chain([name], (f"{stem}-{number}{extension}" for number in count(2)))
        return next(name for name in names if not self.provides(name))


def _clash(name: str, source: str) -> UsageError:
    return UsageError(
        f"two shipped files would both be called {name}", next_step=f"give one another name: {source}#NAME"
    )


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.$-]|^[.$-]|\$(?!.*\.class$)", "_", name)


def _files_in(path: str) -> list[str]:
    disk = LocalStore()
    return [
        file.path
        for top in filter(None, [disk.stat(path)])
        for file in walk(disk, top)
        if not is_special(file)
    ]


def _mended(path: str) -> bytes | None:
    """A script from Windows, if it could not run as it is. Other languages than the shell take CRLF."""
    with open(path, "rb") as file:
        start = file.readline(1024)
        broken = _BROKEN_START.match(start) or (path.endswith((".sh", ".bash")) and start.endswith(b"\r\n"))
        if not (broken and is_source(path, head_of(path))):
            return None
        return (start + file.read()).removeprefix(BOM).replace(b"\r\n", b"\n")


def _copy(path: str, target: str) -> None:
    disk, mended = LocalStore(), _mended(path)
    disk.write(target, disk.read(path) if mended is None else [mended])


def _pack_folder(folder: str, target: str) -> None:
    """One archive is one upload, however many files it holds."""
    import io

    disk = LocalStore()
    with tarfile.open(target, "w", dereference=True) as archive:
        for entry in (e for top in filter(None, [disk.stat(folder)]) for e in walk(disk, top, folders=True)):
            if is_special(entry):
                continue
            member = archive.gettarinfo(entry.path, os.path.relpath(entry.path, folder))
            member.mode = 0o755
            if entry.is_dir:
                archive.addfile(member)
            elif (mended := _mended(entry.path)) is not None:
                member.size = len(mended)
                archive.addfile(member, io.BytesIO(mended))
            else:
                with open(entry.path, "rb") as file:
                    archive.addfile(member, file)
