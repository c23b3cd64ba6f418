"""Finding files in a store: by pattern, and below a folder."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from mrctl.storage.local import LocalStore
from mrctl.storage.store import Entry, Store

_WILDCARD = re.compile(r"[*?\[]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def glob(store: Store, pattern: str) -> list[Entry]:
    """What an absolute path with `*`, `?`, `[a-z]` or `{a,b}` names, in name order.

    A name that exists is taken as it is written. As in a shell, a wildcard does not match a leading dot.
    """
    literal = store.stat(pattern)
    if literal:
        return [literal]
    found: dict[str, Entry] = {}
    for choice in _expand_braces(pattern):
        if _WILDCARD.search(choice):
            folder, name = posixpath.split(choice.rstrip("/"))
            for parent in glob(store, folder):
                found.update((entry.path, entry) for entry in _matches(store, parent, name))
        elif choice != pattern and (entry := store.stat(choice)):
            found[choice] = entry
    return sorted(found.values(), key=lambda entry: entry.path.encode(errors="surrogateescape").split(b"/"))


def walk(
    store: Store, entry: Entry, prune: Callable[[Entry], bool] | None = None, *, folders: bool = False
) -> Iterator[Entry]:
    """The files at or below `entry`, in name order. With `folders`, each folder comes before what it holds.

    An entry below `entry` for which `prune` is true is left out, with all that it holds. So is a link back
    to a folder that is being walked, or to one above it.
    """
    trail: list[tuple[str, Iterator[Entry]]] = [("", iter([entry]))]
    start = posixpath.realpath(entry.path) if isinstance(store, LocalStore) else None
    while trail:
        found = next(trail[-1][1], None)
        if found is None:
            trail.pop()
        elif prune and found is not entry and prune(found):
            continue
        elif not found.is_dir:
            yield found
        elif (
            start
            and found is not entry
            and f"{start}/".startswith(f"{posixpath.realpath(found.path).rstrip('/')}/")
        ):
            continue
        elif not found.version or all(found.version != version for version, _ in trail):
            if folders:
                yield found
            trail.append((found.version, store.list(found.path)))


def is_hidden(entry: Entry) -> bool:
    """To a job that reads the folder around it."""
    return entry.name.startswith(("_", "."))


def _expand_braces(pattern: str) -> Iterator[str]:
    braces = _BRACES.search(pattern)
    if not braces:
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _expand_braces(pattern[: braces.start()] + choice + pattern[braces.end() :])


def _matches(store: Store, parent: Entry, name: str) -> list[Entry]:
    if not parent.is_dir:
        return []
    literal = store.stat(posixpath.join(parent.path, name))
    if literal or not _WILDCARD.search(name):
        return [literal] if literal else []
    return [
        entry
        for entry in store.list(parent.path)
        if fnmatchcase(entry.name, name.replace("[^", "[!")) and (name[0] == "." or entry.name[0] != ".")
    ]
