"""HDFS as a `Store`, through WebHDFS: the NameNode answers for names, and redirects data to a DataNode."""

from __future__ import annotations

import copy
import errno
import itertools
import json
import stat
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlsplit

from mrctl.storage.hdfs_errors import (
    DataNodeError,
    NoAclsError,
    OffsetError,
    check_path,
    path_error,
    translate,
)
from mrctl.storage.store import Entry
from mrctl_cluster.errors import MrctlError
from mrctl_cluster.rest import (
    CHECK_CLUSTER,
    BrokenConnectionError,
    Http,
    HttpError,
    NoConnectionError,
    StalledError,
    as_list,
)

_TRIES = 6  # DataNodes to try in a row with no progress
_CONCAT_BATCH = 20  # the paths ride in the URL
_ROUTES = 8  # recent redirects that are used again
_REDIRECT_EVERY = 16
_AVOID_S = 300.0  # the NameNode goes on offering a dead DataNode for minutes


class WebHdfs:
    """New files and folders are private to `user`."""

    def __init__(
        self, namenode_http: str, user: str, http: Http | None = None, home: str | None = None
    ) -> None:
        self._namenode = namenode_http
        self._user = user
        self._http = http or Http()
        self._home = home or f"/user/{user}"
        self._for_new_files = {"permission": "600"}
        self._routes = _no_routes()
        self._turns = itertools.count()
        self._failed: dict[str, tuple[str, float]] = {}  # DataNode's web address -> its IP address, and when

    @property
    def home(self) -> str:
        return self._home

    @property
    def user(self) -> str:
        return self._user

    def creating(self, mode: int, replicas: int | None = None) -> WebHdfs:
        """The same HDFS, where new files get this mode and so many replicas."""
        other = copy.copy(self)
        other._for_new_files = {
            "permission": f"{mode:o}",
            **({"replication": str(replicas)} if replicas else {}),
        }
        other._routes = _no_routes()
        return other

    def show(self, path: str) -> str:
        return f"hdfs:{path}"

    def stat(self, path: str) -> Entry | None:
        try:
            return _entry(path, self._call("GET", path, "GETFILESTATUS")["FileStatus"])
        except (FileNotFoundError, NotADirectoryError):
            return None

    def list(self, path: str) -> Iterator[Entry]:
        # HDFS compares names as Java's signed bytes, which puts é before a.
        yield from sorted(self._pages(path), key=lambda entry: entry.path)

    def _pages(self, path: str) -> Iterator[Entry]:
        last = None
        while True:
            page = self._call("GET", path, "LISTSTATUS_BATCH", startafter=last)["DirectoryListing"]
            for status in as_list(page["partialListing"]["FileStatuses"].get("FileStatus")):
                last = status["pathSuffix"]
                if not last:
                    raise path_error(errno.ENOTDIR, self.show(path))
                yield _entry(f"{path.rstrip('/')}/{last}", status)
            if not page["remainingEntries"]:
                return

    def read(self, path: str, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        end = None if length is None else offset + length
        failures = 0
        while end is None or offset < end:
            try:
                left = None if end is None else end - offset
                datanode, target = self._locate("GET", path, "OPEN", offset=offset, length=left)
            except OffsetError:
                return
            try:
                with self._about(path):
                    for chunk in self._http.download(datanode, target):
                        offset += len(chunk)
                        failures = 0
                        yield chunk
                return
            except (NoConnectionError, BrokenConnectionError, DataNodeError) as error:
                failures += 1
                if failures == _TRIES:
                    raise
                # One break is more often the link's fault than the DataNode's.
                if failures > 1 or isinstance(error, (NoConnectionError, StalledError)):
                    self._avoid(datanode)

    def write(self, path: str, chunks: Iterable[bytes], *, append: bool = False) -> int:
        before = self.stat(path) if append else None
        written = 0

        def counted() -> Iterator[bytes]:
            nonlocal written
            for chunk in chunks:
                written += len(chunk)
                yield chunk

        method, op = ("POST", "APPEND") if before else ("PUT", "CREATE")
        params = {} if before else {"overwrite": "true", **self._for_new_files}
        for tries_left in reversed(range(_TRIES)):
            datanode, target = self._locate(method, path, op, **params)
            try:
                with self._about(path):
                    self._http.upload(method, datanode, target, counted())
                break
            except NoConnectionError:
                self._avoid(datanode)
                if not tries_left:
                    raise
            except StalledError:
                self._avoid(datanode)
                raise
        # A DataNode closes a file whose upload was cut short as if it were whole.
        after = self.stat(path)
        if after is None or after.size != written + (before.size if before else 0):
            raise BrokenConnectionError(
                "HDFS did not store all that was sent", where=self.show(path), next_step=CHECK_CLUSTER
            )
        return written

    def create_unchecked(self, path: str, data: bytes) -> None:
        """Write a new file, mostly along an earlier redirect. The caller checks its length."""
        datanode, target = self._route("PUT", path, "CREATE", overwrite="false", **self._for_new_files)
        with self._about(path):
            self._http.upload("PUT", datanode, target, [data])

    def read_small(self, file: Entry) -> bytes:
        """A whole file, mostly along an earlier redirect. At any trouble, `read` takes over."""
        with suppress(MrctlError):
            data = b"".join(self._http.download(*self._route("GET", file.path, "OPEN")))
            if len(data) == file.size:
                return data
        return b"".join(self.read(file.path))

    def _route(self, method: str, path: str, op: str, **params: str) -> tuple[str, str]:
        """Any DataNode serves any path, so the NameNode need not be asked for each of many files."""
        check_path(path)
        turn, routes = next(self._turns), self._routes[op]
        if turn % _REDIRECT_EVERY == 0 or len(routes) < _ROUTES:
            datanode, target = self._locate(method, path, op, **params)
            routes.append((datanode, target.partition("?")[2]))
            return datanode, target
        datanode, query = routes[turn % _ROUTES]
        return datanode, f"/webhdfs/v1{quote(path)}?{query}"

    def mkdir(self, path: str, mode: int | None = None) -> None:
        try:
            self._call("PUT", path, "MKDIRS", permission="700" if mode is None else f"{mode:o}")
        except NotADirectoryError:
            if self.stat(path):
                raise path_error(errno.EEXIST, self.show(path)) from None
            raise

    def rename(self, source: str, target: str, *, replace: bool = False) -> None:
        check_path(target)
        try:
            # Without an option, HDFS moves the source into a target that is a folder.
            self._call("PUT", source, "RENAME", destination=target, renameoptions="NONE")
        except (FileExistsError, MrctlError) as error:
            # A file against a folder is refused with no exception of its own.
            existing = self.stat(target)
            if existing is None:
                raise
            if existing.is_dir or not replace:
                raise path_error(errno.EEXIST, self.show(target)) from error
            self._call("PUT", source, "RENAME", destination=target, renameoptions="OVERWRITE")

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            self._call("DELETE", path, "DELETE", recursive="true")

    def touch(self, path: str) -> None:
        self._call("PUT", path, "SETTIMES", modificationtime=int(time.time() * 1000))

    def concat(self, target: str, sources: Sequence[str]) -> None:
        """Move the blocks of non-empty files beside `target` to its end. No data is copied."""
        for first in range(0, len(sources), _CONCAT_BATCH):
            self._call("POST", target, "CONCAT", sources=",".join(sources[first : first + _CONCAT_BATCH]))

    def set_mode(self, path: str, mode: int) -> None:
        self._call("PUT", path, "SETPERMISSION", permission=f"{mode:o}")

    def check_writable(self, folder: str) -> None:
        self._call("GET", folder, "CHECKACCESS", fsaction="rwx")

    def acl(self, path: str) -> dict[str, str]:
        """The rights, such as `r-x`, of each `user:NAME` and `group:NAME`, of `group:` and of `other:`."""
        status = self._call("GET", path, "GETACLSTATUS")["AclStatus"]
        mode = stat.filemode(int(status["permission"], 8) & 0o777)
        named = (entry.rpartition(":") for entry in status["entries"] if not entry.startswith("default:"))
        return {"group:": mode[4:7], "other:": mode[7:], **{key: rights for key, _, rights in named}}

    def change_acl(self, path: str, entries: Sequence[str], *, remove: bool = False) -> None:
        """Entries are like `user:NAME:r-x`; those to remove have no rights."""
        spec = ",".join(f"{entry}:" if remove else entry for entry in entries)
        self._call("PUT", path, "REMOVEACLENTRIES" if remove else "MODIFYACLENTRIES", aclspec=spec)

    def inherit_nothing(self, folder: str) -> None:
        """What is made in it from now on gets the mode that it asks for."""
        with suppress(NoAclsError):
            self._call("PUT", folder, "REMOVEDEFAULTACL")

    def summary(self, path: str) -> dict[str, Any]:
        """HDFS's ContentSummary of a file or a whole folder."""
        return dict(self._call("GET", path, "GETCONTENTSUMMARY")["ContentSummary"])

    def trash_root(self, path: str) -> str:
        return str(self._call("GET", path, "GETTRASHROOT")["Path"])

    def _ask(self, method: str, path: str, op: str, params: dict[str, Any]) -> Any:
        check_path(path)
        query = {"op": op, "user.name": self._user, **params}  # HDFS ignores names that are not lower case
        return self._http.json(method, self._namenode, "/webhdfs/v1" + quote(path), query)

    def _call(self, method: str, path: str, op: str, **params: Any) -> Any:
        with self._about(path):
            return self._ask(method, path, op, params)

    @contextmanager
    def _about(self, path: str) -> Iterator[None]:
        try:
            yield
        except HttpError as error:
            raise translate(error, self.show(path)) from None

    def _locate(self, method: str, path: str, op: str, **params: Any) -> tuple[str, str]:
        """The DataNode that the NameNode picks, and the request to send it."""
        since = time.monotonic() - _AVOID_S
        avoided = ",".join(ip for ip, when in self._failed.copy().values() if ip and when > since)
        try:
            answer = self._call(
                method, path, op, noredirect="true", excludedatanodes=avoided or None, **params
            )
        except (OffsetError, OSError):
            raise
        except MrctlError:
            if not avoided:
                raise
            self._failed.clear()  # no other is left, so the avoided ones get another chance
            return self._locate(method, path, op, **params)
        location = urlsplit(answer["Location"])
        return location.netloc, f"{location.path}?{location.query}"

    def _avoid(self, datanode: str) -> None:
        """The NameNode redirects by host name but excludes by IP address, so look that up in its metrics."""
        ip = ""
        with suppress(HttpError, LookupError, ValueError):  # without it, the next pick is left to chance
            query = {"get": "Hadoop:service=NameNode,name=NameNodeInfo::LiveNodes", "user.name": self._user}
            live = json.loads(self._http.json("GET", self._namenode, "/jmx", query)["beans"][0]["LiveNodes"])
            host, _, port = datanode.rpartition(":")
            for name, node in live.items():
                if name.rpartition(":")[0] == host and node["infoAddr"].endswith(f":{port}"):
                    ip = node["xferaddr"]
        self._failed[datanode] = (ip, time.monotonic())


def _no_routes() -> dict[str, deque[tuple[str, str]]]:
    """For each operation, DataNodes and their queries."""
    return {op: deque(maxlen=_ROUTES) for op in ("CREATE", "OPEN")}


def _entry(path: str, status: dict[str, Any]) -> Entry:
    return Entry(
        path,
        status["type"] == "DIRECTORY",
        status["length"],
        status["modificationTime"] / 1000,
        status["owner"],
        status["group"],
        int(status["permission"], 8),
        f"{status.get('fileId')}-{status['length']}-{status['modificationTime']}",
    )
