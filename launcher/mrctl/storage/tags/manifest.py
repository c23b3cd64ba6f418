"""One version of a tag, and how it is stored."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from mrctl.storage.store import Entry
from mrctl_cluster.errors import MrctlError, UsageError

FORMAT = 1
SCHEME = "tag://"
BATCH = re.compile(r"[0-9a-f]{32}")
LOGIN = re.compile(r"\w[\w.@-]*", re.ASCII)
_NAME = re.compile(r"[\w@:-]{1,511}", re.ASCII)
_TYPES: dict[str, type | tuple[type, ...]] = {  # of the stored fields that are no text
    "entries": list, "changes": list, "attrs": dict, "modified": (int, float), "version": int,
    "successor": int, "size": int, "origin": int, "unpacked": (int, type(None)),
}  # fmt: skip


class UnreadableTagError(MrctlError):
    """Its record is damaged, or of a later format."""


class Blob(NamedTuple):
    path: str  # its suffix tells how it is compressed
    name: str  # of the file that it was made from
    size: int
    unpacked: int | None = None  # None for what came compressed
    records: str = ""
    origin: int = 0  # of a chunk: where it starts in that file

    @property
    def entry(self) -> Entry:
        return Entry(self.path, False, self.size, 0)


class Link(NamedTuple):
    target: str  # tag://NAME, tag://USER/NAME, or a path that mrctl never removes


class Tag(NamedTuple):
    name: str
    entries: tuple[Blob | Link, ...] = ()
    records: str = ""  # the rule for what is added without one
    attrs: dict[str, str] = {}  # noqa: RUF012 (never changed in place)
    version: int = 0  # 0 for a tag that does not exist yet
    modified: float = 0
    successor: int = 0  # the number of the next version's file
    changes: tuple[str, ...] = ()  # the ids of the latest ones, so that a repeated one is known

    @property
    def blobs(self) -> list[Blob]:
        return [entry for entry in self.entries if isinstance(entry, Blob)]

    def encode(self, blobs_dir: str) -> bytes:
        """Blobs are named from their folder, so that a home or a state folder may move."""
        entries = [
            entry._replace(path=entry.path.removeprefix(f"{blobs_dir}/"))
            if isinstance(entry, Blob)
            else entry
            for entry in self.entries
        ]
        document = {"format": FORMAT, **self._asdict(), "entries": [entry._asdict() for entry in entries]}
        return json.dumps(document, separators=(",", ":")).encode()

    @classmethod
    def decode(cls, data: bytes, blobs_dir: str, where: str) -> Tag:
        try:
            fields = json.loads(data)
            if fields.pop("format") > FORMAT:
                raise UnreadableTagError(
                    "a newer mrctl wrote this tag", where=where, next_step="upgrade mrctl"
                )
            entries = tuple(_entry(_checked(entry), blobs_dir) for entry in _checked(fields)["entries"])
            return cls(**{**fields, "entries": entries, "changes": tuple(fields["changes"])})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UnreadableTagError(
                "a tag's record is damaged",
                where=where,
                next_step="restore that file, or remove the tag with `mrctl data rm`; "
                "deleting only the file would bring back the tag's first version",
            ) from error


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    for name, value in fields.items():
        if not isinstance(value, _TYPES.get(name, str)):
            raise TypeError(name)
    return fields


def _entry(fields: dict[str, Any], blobs_dir: str) -> Blob | Link:
    if "target" in fields:
        return Link(**fields)
    steps = fields["path"].split("/")
    if not BATCH.fullmatch(steps[0]) or ".." in steps:
        raise ValueError(fields["path"])
    return Blob(**{**fields, "path": f"{blobs_dir}/{fields['path']}"})


def other_rules(tag: Tag, blobs: Iterable[Blob]) -> list[str]:
    """Those by which jobs read some of these blobs, beside the tag's own."""
    return sorted({blob.records or "line" for blob in blobs if blob.records != tag.records})


def is_tag(text: str) -> bool:
    return text.startswith(SCHEME)


def split_name(text: str, *, prefix: bool = False) -> tuple[str, str]:
    """The owner, if one is named, and the name in `[tag://][USER/]NAME`."""
    owner, slash, name = text.removeprefix(SCHEME).rpartition("/")
    if (slash and not LOGIN.fullmatch(owner)) or not (_NAME.fullmatch(name) or (prefix and not name)):
        raise UsageError(
            f"{text or 'an empty text'} is not a tag's name",
            next_step="use up to 511 letters, digits and _ - @ : and write another user's as USER/NAME",
        )
    return owner, name


def new_id() -> str:
    """Nobody guesses it, so only those who may read a tag find its blobs."""
    return os.urandom(16).hex()
