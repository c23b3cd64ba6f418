"""A folder's entries or a file's preview, for HDFS and for a job's result alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mrctl.job.output import PART
from mrctl.storage.store import Entry, Store
from mrctl.web.page import arguments, matches, noted, number, paged
from mrctl.web.preview import END, Preview, preview_file, preview_files
from mrctl.web.sites import Site
from mrctl_cluster.errors import UsageError

DATA_AGE_S = 5.0
_ORDERS: dict[str, Callable[[Entry], Any]] = {
    "name": lambda entry: not entry.is_dir,
    "size": lambda entry: -entry.size,
    "changed": lambda entry: -entry.mtime,
}


def browse(site: Site, store: Store, path: str) -> dict[str, Any]:
    """What `browser.html` shows."""
    offset = chosen_offset()

    def fetch() -> tuple[Entry, list[Entry], Preview | None]:
        entry = store.stat(path)
        if entry is None:
            raise UsageError(f"{store.show(path)} does not exist", next_step="check the path")
        if not entry.is_dir:
            return entry, [], preview_file(store, entry, offset)
        entries = list(store.list(path))
        parts = [found for found in entries if PART.fullmatch(found.name) and not found.is_dir]
        return entry, entries, preview_files(store, parts) if parts else None

    reading = noted(site, site.read(("browse", store.show(path), offset), fetch, DATA_AGE_S))
    entry, entries, preview = reading.value or (None, [], None)
    order = _ORDERS.get(arguments().get("sort", ""), _ORDERS["name"])
    return {
        "reading": reading,
        "entry": entry,
        "preview": preview,
        "count": len(entries),
        "bytes": sum(found.size for found in entries),
        "entries": paged(sorted((found for found in entries if matches(found.name)), key=order)),
    }


def chosen_offset() -> int:
    return END if arguments().get("from") == "end" else number("from")


def crumbs(path: str) -> list[tuple[str, str]]:
    """The name and the path of each step down to `path`."""
    names = [name for name in path.split("/") if name]
    return [(name, "/".join(["", *names[: i + 1]])) for i, name in enumerate(names)]
