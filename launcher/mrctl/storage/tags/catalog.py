"""All the tags that a user can reach: their own, and those that others share."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from mrctl.storage.local import LocalStore, is_special
from mrctl.storage.parallel import map_all
from mrctl.storage.store import Entry, Store
from mrctl.storage.tags.holds import Hold
from mrctl.storage.tags.manifest import SCHEME, Blob, Link, Tag, is_tag, other_rules, split_name
from mrctl.storage.tags.shelf import IN_HOME, Shelf
from mrctl.storage.walk import glob, is_hidden, walk
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import UsageError


class NotSharedError(UsageError):
    pass


class Contents(NamedTuple):
    """Tags are named as this user writes them."""

    blobs: list[Blob]  # in order, each once; a linked file is one too
    holders: list[str]  # for each blob, the first tag that lists it
    tags: dict[str, Tag]
    broken: list[tuple[str, str]]  # a tag, and its link to what is missing or not shared
    hidden: list[Entry]  # in linked folders, and not read
    special: list[Entry]  # in linked folders, and no plain files

    def check(self) -> Contents:
        for name, target in self.broken[:1]:
            raise UsageError(
                f"tag {name} links to {target}, which is missing or not shared with you",
                next_step=f"restore it, or drop the link: mrctl data tag {name} --remove {target}",
            )
        for entry in self.special[:1]:
            raise UsageError(
                f"cannot read the linked {entry.path}: it is a broken link or no plain file",
                next_step="fix it, or move it away",
            )
        return self


class TagStore:
    def __init__(self, store: Store, root: str, home: str | None = None) -> None:
        """Other users' homes lie beside `home`."""
        self.store = store
        self.own = Shelf(store, root)
        self.home = home
        self.user = posixpath.basename(home or "")
        self._shelves = {"": self.own}

    def locate(self, text: str, *, prefix: bool = False) -> tuple[Shelf, str]:
        owner, name = split_name(text, prefix=prefix)
        owner = "" if owner == self.user else owner
        if owner not in self._shelves:
            if self.home is None:
                raise UsageError(
                    f"{text} would be a tag of the user {owner}, and only a cluster has other users",
                    next_step="name one of your own; a tag's name has no /",
                )
            root = posixpath.join(posixpath.dirname(self.home), owner, IN_HOME)
            self._shelves[owner] = Shelf(self.store, root)
        return self._shelves[owner], name

    def canonical(self, text: str, beside: str = "") -> str:
        """`NAME` for one's own, else `USER/NAME`. A link means the shelf of the tag that it is `beside`."""
        owner, name = split_name(text)
        owner = owner or beside.rpartition("/")[0]
        return name if owner in ("", self.user) else f"{owner}/{name}"

    def names(self, prefix: str = "") -> list[str]:
        shelf, start = self.locate(prefix, prefix=True)
        if shelf is self.own:
            return [name for name in shelf.names() if name.startswith(start)]
        owner = split_name(prefix, prefix=True)[0]
        try:
            names = [f"{owner}/{name}" for name in shelf.names() if name.startswith(start)]
        except PermissionError:
            return []
        return [name for name, tag in zip(names, map_all(self._readable, names)) if tag]

    def find(self, name: str) -> Tag | None:
        shelf, own_name = self.locate(name)
        with self.as_guest(name):
            return shelf.find(own_name)

    def get(self, name: str) -> Tag:
        tag = self.find(name)
        if tag is None:
            raise self.missing(name)
        return tag

    def writable(self, name: str) -> tuple[Shelf, Tag]:
        """Checks before long work that the tag may be changed. One's own need not exist yet."""
        shelf, own_name = self.locate(name)
        if shelf is self.own:
            return shelf, shelf.find(own_name) or Tag(own_name)
        assert isinstance(self.store, WebHdfs)
        with self.as_guest(name, "--write"):
            tag = shelf.find(own_name)
            if tag is None:
                raise self.missing(name)
            self.store.check_writable(shelf.folder_of(own_name))
        return shelf, tag

    def expand(self, texts: Iterable[str], *, prefix: bool = False) -> list[str]:
        """Each name once. One that ends in `*` stands for all that start so."""
        names = []
        for text in texts:
            if not (prefix or text.endswith("*")):
                names.append(self.canonical(text))
            elif found := self.names(text.removesuffix("*")):
                names += found
            else:
                raise UsageError(
                    f"no tag's name starts with {text.removeprefix(SCHEME).removesuffix('*')}",
                    next_step="see which there are with `mrctl data ls`",
                )
        return list(dict.fromkeys(names))

    def missing(self, name: str) -> UsageError:
        from difflib import get_close_matches

        name = self.canonical(name)
        meant = get_close_matches(name, self.own.names(), 1, 0.8)
        where = "this cluster" if self.home else "this machine"
        return UsageError(
            f"there is no tag {name} on {where}",
            next_step=f"did you mean {meant[0]}?" if meant else "see which there are with `mrctl data ls`",
        )

    @contextmanager
    def as_guest(self, name: str, option: str = "") -> Iterator[None]:
        """Puts into words that HDFS refuses something about another user's tag."""
        try:
            yield
        except PermissionError as error:
            owner, _, own_name = self.canonical(name).rpartition("/")
            if not owner:
                raise
            raise NotSharedError(
                f"{owner} has not shared a tag {own_name} with you{' for writing' if option else ''}",
                next_step=f"ask {owner} to run: mrctl data share {own_name} {self.user} {option}".strip(),
            ) from error

    def resolve(self, names: Iterable[str], *, follow: bool = True) -> Contents:
        """Depth first. Without `follow`, only the blobs that these tags list themselves."""
        found = Contents([], [], {}, [], [], [])
        seen: set[str] = set()
        for start in map(self.canonical, names):
            if start in found.tags:
                continue
            found.tags[start] = self.get(start)
            pending = [(start, entry) for entry in reversed(found.tags[start].entries)]
            while pending:
                name, entry = pending.pop()
                if isinstance(entry, Blob):
                    if entry.path not in seen:
                        seen.add(entry.path)
                        found.blobs.append(entry)
                        found.holders.append(name)
                elif follow:
                    pending += reversed(self._behind(name, entry, found))
        return found

    def hold(self, names: Sequence[str], holds: list[Hold], *, follow: bool = True) -> Contents:
        """Like `resolve`, but the blobs stay until the holds that are added to `holds` are released."""
        while True:
            found = self.resolve(names, follow=follow)
            batches: dict[Shelf, set[str]] = {}
            for name, tag in found.tags.items():
                shelf = self.locate(name)[0]
                for blob in tag.blobs:
                    batches.setdefault(shelf, set()).add(shelf.batch_of(blob.path) or "")
            holds += (Hold.take(shelf, held) for shelf, held in batches.items())
            filled = [name for name, tag in found.tags.items() if tag.blobs]
            if all(
                now and set(found.tags[name].blobs) <= set(now.blobs)
                for name, now in zip(filled, map_all(self._readable, filled))
            ):
                return found

    def describe(self, name: str) -> dict[str, Any]:
        from datetime import datetime, timezone

        name = self.canonical(name)
        found = self.resolve([name])
        tag = found.tags[name]
        unpacked = [blob.unpacked for blob in found.blobs]
        return {
            "name": name,
            "version": tag.version,
            "modified": datetime.fromtimestamp(tag.modified, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "records": tag.records or None,
            "other_records": other_rules(tag, found.blobs),
            "attrs": tag.attrs,
            "blobs": len(found.blobs),
            "size": sum(blob.size for blob in found.blobs),
            "unpacked": None if None in unpacked else sum(filter(None, unpacked)),
            "entries": [
                {"link": self.show_link(name, entry)}
                if isinstance(entry, Link)
                else {**entry._asdict(), "path": self.store.show(entry.path)}
                for entry in tag.entries
            ],
            "broken": [target for _, target in found.broken],
        }

    def show_link(self, holder: str, link: Link) -> str:
        if is_tag(link.target):
            return SCHEME + self.canonical(link.target, holder)
        return self.store.show(link.target)

    def _behind(self, holder: str, link: Link, found: Contents) -> list[tuple[str, Blob | Link]]:
        if is_tag(link.target):
            name = self.canonical(link.target, holder)
            if name in found.tags:
                return []
            if tag := self._readable(name):
                found.tags[name] = tag
                return [(name, entry) for entry in tag.entries]
        elif (blobs := self._linked_files(link.target, found.tags[holder].records, found)) is not None:
            return [(holder, blob) for blob in blobs]
        found.broken.append((holder, self.show_link(holder, link)))
        return []

    def _linked_files(self, pattern: str, records: str, found: Contents) -> list[Blob] | None:
        def hidden(entry: Entry) -> bool:
            found.hidden.extend([entry] * is_hidden(entry))
            return is_hidden(entry)

        files: list[Entry] = []
        try:
            named = glob(self.store, pattern)
            for file in (file for entry in named for file in walk(self.store, entry, hidden)):
                (found.special if is_special(file) else files).append(file)
        except PermissionError:
            return None
        return [Blob(f.path, f.path.lstrip("/"), f.size, records=records) for f in files] if named else None

    def _readable(self, name: str) -> Tag | None:
        try:
            return self.find(name)
        except NotSharedError:
            return None


@contextmanager
def holding() -> Iterator[list[Hold]]:
    """A list for holds, which are released at the end."""
    holds: list[Hold] = []
    with ExitStack() as stack:
        try:
            yield holds
        finally:
            for hold in holds:
                stack.push(hold)


def open_tags(store: Store | None) -> TagStore:
    """Those of a cluster, given its HDFS, or else those of this machine."""
    if isinstance(store, WebHdfs):
        return TagStore(store, f"{store.home}/{IN_HOME}", store.home)
    from mrctl_cluster.folders import state_dir

    return TagStore(LocalStore(), f"{state_dir()}/data")
