"""Changes to tags that bring no new data."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence

from mrctl.storage.paths import hdfs_path, is_within
from mrctl.storage.tags.catalog import TagStore, holding
from mrctl.storage.tags.holds import Hold
from mrctl.storage.tags.manifest import SCHEME, Blob, Link, Tag, is_tag
from mrctl.storage.walk import glob
from mrctl_cluster.errors import UsageError

MAX_ATTRS, MAX_NAME_BYTES, MAX_VALUE_BYTES = 1000, 1024, 4096


def change(tags: TagStore, name: str, edit: Callable[[Tag], Tag], *, create: bool = True) -> Tag:
    shelf, own_name = tags.locate(name)

    def checked(tag: Tag) -> Tag:
        if not tag.version and not (create and shelf is tags.own):
            raise tags.missing(name)
        return edit(tag)

    with tags.as_guest(name, "--write"):
        return shelf.update(own_name, checked)


def added(tag: Tag, entries: Iterable[Blob | Link], *, replace: bool = False) -> Tag:
    return tag._replace(entries=tuple(dict.fromkeys((*(() if replace else tag.entries), *entries))))


def link(
    tags: TagStore, name: str, targets: Sequence[str], *, replace: bool = False, records: str | None = None
) -> Tag:
    """Add other tags, paths, and blobs that a tag lists. `records` becomes the rule for its files."""
    name = tags.canonical(name)
    with holding() as holds:
        links = [_link_to(tags, name, text) for text in targets]
        blobs = _held_blobs(tags, name, [each.target for each in links], holds)
        for each in links:
            if is_tag(each.target):
                if (other := tags.canonical(each.target, name)) != name:
                    tags.get(other)
            elif each.target not in blobs and not glob(tags.store, each.target):
                raise UsageError(f"{tags.store.show(each.target)} does not exist", next_step="check its name")
        if replace and (before := tags.find(name)) and before.entries:
            refuse_emptying(tags, name, [tags.canonical(e.target, name) for e in links if is_tag(e.target)])
        entries: list[Blob | Link] = [blobs.get(each.target, each) for each in links]

        def edit(tag: Tag) -> Tag:
            tag = added(tag, entries, replace=replace)
            return tag if records is None else _with_rule(tag, records, name)

        return change(tags, name, edit)


def refuse_emptying(tags: TagStore, name: str, others: Sequence[str]) -> None:
    """A list that leads back to the tag looks as if it kept the tag's data."""
    if name in tags.resolve(others).tags:
        raise UsageError(
            f"the new list of tag {name} would lead back to it, and what it holds now would be lost",
            next_step=f"give that another name first, and link to it: mrctl data cp {name} NEW",
        )


def _with_rule(tag: Tag, records: str, name: str) -> Tag:
    for blob in tag.blobs:
        if blob.origin and blob.records != records:
            raise UsageError(
                f"{blob.name} in tag {name} was cut into chunks by another rule, which may split records",
                next_step=f"first cut it anew: mrctl data chunk {name} {SCHEME}{name} --update --records "
                + shlex.quote(records or "line"),
            )
    entries = (entry._replace(records=records) if isinstance(entry, Blob) else entry for entry in tag.entries)
    return added(tag._replace(records=records), entries, replace=True)


def unlink(tags: TagStore, name: str, targets: Sequence[str]) -> Tag:
    """Drop links, blobs by their paths, and pushed files by their names."""
    name = tags.canonical(name)

    def without(tag: Tag) -> Tag:
        named: dict[str, list[Blob | Link]] = {}
        for entry in tag.entries:
            for key in (entry.path, entry.name) if isinstance(entry, Blob) else entry:
                named.setdefault(key, []).append(entry)
        dropped: set[Blob | Link] = set()
        for text in targets:
            key = text if text in named or not _is_place(tags, text) else _link_to(tags, name, text).target
            if key not in named:
                raise UsageError(
                    f"tag {name} does not list {text}",
                    next_step=f"see what it does: mrctl data stat {name} --tree",
                )
            dropped.update(named[key])
        return tag._replace(entries=tuple(entry for entry in tag.entries if entry not in dropped))

    return change(tags, name, without, create=False)


def set_attrs(tags: TagStore, name: str, values: Mapping[str, str], deleted: Sequence[str]) -> Tag:
    for key, value in values.items():
        if not 0 < len(os.fsencode(key)) <= MAX_NAME_BYTES or len(os.fsencode(value)) > MAX_VALUE_BYTES:
            raise UsageError(
                f"the attribute {key[:40]!r} does not fit",
                next_step=f"a name has 1 to {MAX_NAME_BYTES} bytes, and a value up to {MAX_VALUE_BYTES}",
            )

    def edit(tag: Tag) -> Tag:
        attrs = {**{key: value for key, value in tag.attrs.items() if key not in deleted}, **values}
        if len(attrs) > MAX_ATTRS:
            raise UsageError(f"a tag takes {MAX_ATTRS:,} attributes at most", next_step="--delete some")
        return tag._replace(attrs=attrs)

    return change(tags, name, edit, create=False)


def removable(tags: TagStore, texts: Sequence[str], *, prefix: bool, missing_ok: bool) -> list[str]:
    """Checks all before any goes. It reads no tag, so that a damaged one can be removed."""
    names: dict[str, None] = {}
    for text in texts:
        if not text.removeprefix(SCHEME).rpartition("/")[2]:
            raise UsageError("a tag's name is empty", next_step="check your shell's variables; '*' means all")
        if tags.locate(text.removesuffix("*"), prefix=True)[0] is not tags.own:
            raise UsageError(f"only its owner can remove {text}", next_step="ask its owner")
        if missing_ok and (prefix or text.endswith("*")) and not tags.names(text.removesuffix("*")):
            continue
        for name in tags.expand([text], prefix=prefix):
            if tags.store.stat(tags.own.folder_of(name)):
                names[name] = None
            elif not missing_ok:
                raise tags.missing(name)
    return list(names)


def moved_link(tags: TagStore, entry: Link, source: str, target: str) -> Link:
    """The link of tag `source` as tag `target` must spell it, since a bare name means its owner's."""
    if not is_tag(entry.target):
        return entry
    owner, _, name = tags.canonical(entry.target, source).rpartition("/")
    if owner == target.rpartition("/")[0]:
        return Link(SCHEME + name)
    return Link(f"{SCHEME}{owner or tags.user}/{name}")


def _is_place(tags: TagStore, text: str) -> bool:
    return is_tag(text) or text.startswith("hdfs:") == bool(tags.home)


def _link_to(tags: TagStore, name: str, text: str) -> Link:
    if is_tag(text):
        return moved_link(tags, Link(text), "", name)
    if not _is_place(tags, text):
        raise UsageError(
            f"{text} is neither a tag nor a path {'in HDFS' if tags.home else 'on this machine'}",
            next_step="write another tag as tag://NAME, and on a cluster a path as hdfs:PATH; "
            "`mrctl data push` uploads files",
        )
    return Link(hdfs_path(text, tags.home) if tags.home else os.path.abspath(text))


def _held_blobs(tags: TagStore, name: str, paths: Sequence[str], holds: list[Hold]) -> dict[str, Blob]:
    """A mere link would not keep a blob from being collected, so these become entries of their own."""
    shelf = tags.locate(name)[0]
    wanted = {path for path in paths if is_within(path, shelf.root) or "/.mrctl/data/" in path}
    if not wanted:
        return {}
    owner = name[: name.rfind("/") + 1]
    listing = tags.resolve(tags.names(owner), follow=False)
    holders = {holder for holder, blob in zip(listing.holders, listing.blobs) if blob.path in wanted}
    found = {b.path: b for b in tags.hold(sorted(holders), holds, follow=False).blobs if b.path in wanted}
    for path in wanted - found.keys():
        raise UsageError(
            f"{tags.store.show(path)} is in no tag of the same owner as {name}",
            next_step="link to its tag instead, or copy that with `mrctl data cp`",
        )
    return found
