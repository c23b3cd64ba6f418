"""Who else may read or change a tag. HDFS enforces it, by the access list of the tag's folder."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from mrctl.storage.parallel import map_all
from mrctl.storage.tags.catalog import TagStore
from mrctl.storage.tags.manifest import LOGIN, SCHEME, Link, is_tag
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import UsageError

EVERYONE = "everyone"
_OTHER, _GROUP = "other:", "group:"


def shared_with(tags: TagStore, name: str) -> dict[str, str]:
    """`read` or `write` for each login, `@group` or `everyone`."""
    hdfs, folder = _folder(tags, name)
    return {_who(key): "write" if "w" in rights else "read" for key, rights in _guests(hdfs, folder).items()}


def share(tags: TagStore, name: str, guests: Sequence[str], *, write: bool) -> None:
    hdfs, folder = _own_folder(tags, name)
    keys = _with_group([key for key in map(_key, guests) if key != f"user:{hdfs.user}"])
    if not keys:
        return
    on_the_way = posixpath.dirname(tags.own.root)
    for gate in (posixpath.dirname(on_the_way), on_the_way):
        _let_through(hdfs, gate, keys)
    hdfs.change_acl(tags.own.root, [f"{key}:--x" for key in keys])
    if write:
        hdfs.change_acl(tags.own.blobs_dir, [f"{key}:-wx" for key in keys])
    hdfs.change_acl(folder, [f"{key}:{'rwx' if write else 'r-x'}" for key in keys])


def revoke(tags: TagStore, name: str, guests: Sequence[str]) -> None:
    """From all, if none is named. Who is left with no tag loses the way to the blobs too."""
    hdfs, folder = _own_folder(tags, name)
    keys = list(map(_key, guests)) or list(_guests(hdfs, folder))
    _drop(hdfs, folder, keys, "---")
    left = map_all(lambda other: _guests(hdfs, tags.own.folder_of(other)), tags.own.names())
    _drop(hdfs, tags.own.blobs_dir, [k for k in keys if all("w" not in s.get(k, "") for s in left)], "--x")
    _drop(hdfs, tags.own.root, [key for key in keys if all(key not in shared for shared in left)], "---")


def unshared_inside(tags: TagStore, name: str, guests: Sequence[str]) -> list[str]:
    """One's own tags and the paths that it links to. Sharing a tag never opens these."""
    found = []
    for holder, tag in tags.resolve([name]).tags.items():
        rights = shared_with(tags, holder)
        if "/" not in holder and EVERYONE not in rights and set(guests) - {tags.user} - set(rights):
            found.append(SCHEME + holder)
        links = (entry for entry in tag.entries if isinstance(entry, Link) and not is_tag(entry.target))
        found += (tags.show_link(holder, link) for link in links)
    return found


def _let_through(hdfs: WebHdfs, folder: str, keys: Sequence[str]) -> None:
    """Guests may pass a private folder, but not list it.

    Its privacy may be all that guards what is inside, since Hadoop's own tools make files readable for all.
    So first each thing in it, and whatever is made there later, is closed to those who could not get in.
    """
    rights = hdfs.acl(folder)
    if "x" in rights[_OTHER]:
        return
    closed = [f"{_OTHER}:---", *([] if "x" in rights[_GROUP] else [f"{_GROUP}:---"])]
    hdfs.change_acl(folder, [f"default:{entry}" for entry in closed])
    for entry in hdfs.list(folder):
        if entry.mode & (0o077 if len(closed) > 1 else 0o007):
            try:
                hdfs.change_acl(entry.path, closed)
            except PermissionError:
                raise UsageError(
                    f"sharing would also open {hdfs.show(entry.path)}, which belongs to {entry.owner}",
                    next_step="move it into a private folder of your own, then share again",
                ) from None
    hdfs.change_acl(folder, [f"{key}:{rights.get(key, '---')[:2]}x" for key in keys])


def _drop(hdfs: WebHdfs, path: str, keys: Sequence[str], left_to_others: str) -> None:
    if _OTHER in keys:
        hdfs.change_acl(path, [f"{key}:{left_to_others}" for key in _with_group([_OTHER])])
    if named := [key for key in keys if key != _OTHER]:
        hdfs.change_acl(path, named, remove=True)


def _guests(hdfs: WebHdfs, folder: str) -> dict[str, str]:
    return {key: rights for key, rights in hdfs.acl(folder).items() if key != _GROUP and "r" in rights}


def _folder(tags: TagStore, name: str) -> tuple[WebHdfs, str]:
    if not isinstance(tags.store, WebHdfs):
        raise UsageError(
            "the tags on this machine are yours alone", next_step="push the data to a cluster, and share that"
        )
    tags.get(name)
    shelf, own_name = tags.locate(name)
    return tags.store, shelf.folder_of(own_name)


def _own_folder(tags: TagStore, name: str) -> tuple[WebHdfs, str]:
    if tags.locate(name)[0] is not tags.own:
        raise UsageError(f"only its owner decides who shares tag {name}", next_step="ask its owner")
    return _folder(tags, name)


def _key(guest: str) -> str:
    if guest == EVERYONE:
        return _OTHER
    if not LOGIN.fullmatch(guest.removeprefix("@")):
        raise UsageError(f"{guest} is not a login", next_step=f"name a login, an @GROUP, or {EVERYONE}")
    return f"group:{guest[1:]}" if guest.startswith("@") else f"user:{guest}"


def _with_group(keys: list[str]) -> list[str]:
    """To HDFS, the members of a folder's own group are not among the others."""
    return list(dict.fromkeys([*keys, _GROUP] if _OTHER in keys else keys))


def _who(key: str) -> str:
    return EVERYONE if key == _OTHER else key.replace("group:", "@").removeprefix("user:")
