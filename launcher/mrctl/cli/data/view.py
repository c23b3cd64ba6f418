"""How `mrctl data` shows tags."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from mrctl.cli.engines import engine_name
from mrctl.cli.output import say, show, show_json, show_lines, show_table
from mrctl.job.engine import Engine
from mrctl.storage.parallel import map_all
from mrctl.storage.store import Entry, Store
from mrctl.storage.tags.catalog import TagStore
from mrctl.storage.tags.gc import Collected
from mrctl.storage.tags.manifest import SCHEME, Blob, Tag, UnreadableTagError, is_tag, other_rules
from mrctl.units import MB, plural, show_size
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl.data.push import Pushed


def show_pushed(engine: Engine, name: str, done: "Pushed", chunk_bytes: int | None, *, as_json: bool) -> None:
    stored = sum(blob.size for blob in done.blobs)
    if as_json:
        figures = {"files": done.files, "read": done.read, "blobs": len(done.blobs), "size": stored}
        show_json({"name": name, "version": done.tag.version, **figures})
    say(
        f"added {plural(done.files, 'file')} ({show_size(done.read)}) to {SCHEME}{name} "
        f"on {engine_name(engine)}, as {plural(len(done.blobs), 'blob')} ({show_size(stored)})"
    )
    largest = max(blob.unpacked or 0 for blob in done.blobs)
    if chunk_bytes and largest > 4 * max(chunk_bytes, MB) and done.tag.records != "file":
        say(f"note: no record starts in a stretch of about {show_size(largest)}; check --records")
    note_other_rules(done.tag, done.tag.blobs)


def note_other_rules(tag: Tag, blobs: Sequence[Blob]) -> None:
    if rules := other_rules(tag, blobs):
        say(
            f"note: the tag's record rule is {tag.records or 'line'}, "
            f"but some of its blobs keep the rule that they were added with: {', '.join(rules)}"
        )


def show_listing(tags: TagStore, names: Sequence[str], *, as_json: bool) -> None:
    def summary(name: str) -> dict[str, Any] | None:
        try:
            return {key: value for key, value in tags.describe(name).items() if key != "entries"}
        except UsageError:  # removed since it was listed
            pass
        except UnreadableTagError as error:
            say(f"warning: leaving out tag {name}: {error.what} ({error.where})")
        return None

    found = [each for each in map_all(summary, names) if each]
    if as_json:
        show_json(found)
        return
    rows = [
        (
            f"{tag['blobs']:,}",
            show_size(tag["size"]),
            _local_time(tag),
            tag["name"] + (" (has a broken link)" if tag["broken"] else ""),
        )
        for tag in found
    ]
    show_table([("BLOBS", "SIZE", "CHANGED", "TAG"), *rows], right=[0, 1])


def show_tags(tags: TagStore, names: Sequence[str], *, as_json: bool) -> None:
    found = map_all(tags.describe, names)
    if as_json:
        show_json(found)
        return
    for tag in found:
        if tag is not found[0]:
            show()
        unpacked = f" ({show_size(tag['unpacked'])} unpacked)" if tag["unpacked"] else ""
        links = [entry["link"] for entry in tag["entries"] if "link" in entry]
        show_table(
            [
                ("tag", tag["name"]),
                ("changed", f"{_local_time(tag)}, version {tag['version']}"),
                ("blobs", f"{tag['blobs']:,}"),
                ("size", show_size(tag["size"]) + unpacked),
                ("records", tag["records"] or "line"),
                *(("records", f"{rule}, for some blobs") for rule in tag["other_records"]),
                *(("link", link) for link in links),
                *(("broken", link) for link in tag["broken"]),
                *(("attribute", f"{key}={value}") for key, value in tag["attrs"].items()),
            ]
        )


def show_tree(tags: TagStore, names: Sequence[str]) -> None:
    found = tags.resolve(names)
    broken, shown = {target for _, target in found.broken}, set()
    pending: list[tuple[int, str]] = [(0, SCHEME + name) for name in reversed(names)]
    while pending:
        depth, text = pending.pop()
        mark = " (missing)" if text in broken else " (see above)" if text in shown else ""
        show("  " * depth + text + mark)
        if is_tag(text) and not mark and (tag := found.tags.get(name := text.removeprefix(SCHEME))):
            shown.add(text)
            pending += [
                (depth + 1, _blob_text(entry) if isinstance(entry, Blob) else tags.show_link(name, entry))
                for entry in reversed(tag.entries)
            ]


def show_collected(store: Store, collected: Collected, *, dry_run: bool, as_json: bool) -> None:
    if as_json:
        groups = collected._asdict().items()
        show_json(
            {key: [{"path": store.show(e.path), "size": e.size} for e in found] for key, found in groups}
        )
        return
    if dry_run:
        show_lines(store.show(entry.path) for entry in collected.removed)
    say(f"{'would remove' if dry_run else 'removed'} {_amount(collected.removed)}")
    if collected.young:
        say(f"sparing {_amount(collected.young)} within the grace period; --grace 0 takes such blobs too")
    if collected.held:
        say(f"sparing {_amount(collected.held)} that a job or another command is using")


def _amount(blobs: Sequence[Entry]) -> str:
    return f"{plural(len(blobs), 'blob')} ({show_size(sum(blob.size for blob in blobs))})"


def _blob_text(blob: Blob) -> str:
    return f"{blob.name}{f' from byte {blob.origin:,}' if blob.origin else ''} ({show_size(blob.size)})"


def _local_time(tag: dict[str, Any]) -> str:
    return time.strftime(
        "%Y-%m-%d %H:%M", time.localtime(datetime.fromisoformat(tag["modified"]).timestamp())
    )
