"""The clusters that this user knows, one JSON file each, and which of them is the current one."""

from __future__ import annotations

import dataclasses
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import state_dir, write_whole
from mrctl_cluster.record import Cluster, Node, Source, SshTarget

FORMAT = 1
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
_GET_ONE = "build one with `mrctl cluster up`, or adopt one with `mrctl cluster attach HOST`"


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot be a cluster's name",
            next_step="use up to 63 letters, digits, dots, dashes and underscores, a letter or digit first",
        )


def names() -> list[str]:
    return sorted(path.stem for path in _folder().glob("*.json") if _NAME.fullmatch(path.stem))


def save(cluster: Cluster) -> None:
    """Add or replace a record. It does not become the current one."""
    document = {"format": FORMAT, **dataclasses.asdict(cluster)}
    write_whole(_path(cluster.name), json.dumps(document, indent=2))


def load(name: str | None = None) -> Cluster:
    """The cluster of that name, or the current one."""
    name = current_name() if name is None else name
    if name is None:
        raise UsageError(
            "there is no current cluster", next_step=_choices("choose one with `mrctl cluster use`")
        )
    path = _path(name)
    try:
        return _parse(path)
    except FileNotFoundError:
        raise UsageError(
            f"there is no cluster named {name}", next_step=_choices("name one of these")
        ) from None
    except (ValueError, TypeError, KeyError) as error:
        raise UsageError(
            f"the record of cluster {name} is damaged ({_fault(error)})",
            where=str(path),
            next_step="delete that file, then run `mrctl cluster up` or `mrctl cluster attach` again; "
            "the cluster keeps its data",
        ) from error


def find(name: str) -> Cluster | None:
    return load(name) if _path(name).exists() else None


def readable() -> list[Cluster]:
    """One damaged record must not stand in the way of the other clusters."""
    clusters = []
    for name in names():
        with suppress(UsageError):
            clusters.append(load(name))
    return clusters


def current_name() -> str | None:
    try:
        return (_folder() / "current").read_text(errors="replace").strip() or None
    except FileNotFoundError:
        return None


def current() -> Cluster | None:
    name = current_name()
    return None if name is None else load(name)


def use(name: str | None) -> None:
    """Make a cluster the current one. With None there is none, and jobs run on this machine."""
    if name is None:
        (_folder() / "current").unlink(missing_ok=True)
    else:
        write_whole(_folder() / "current", load(name).name)


def forget(name: str) -> None:
    """Drop the record. The cluster itself is not touched."""
    path = _path(name)
    if current_name() == name:
        use(None)
    path.unlink(missing_ok=True)
    roster_path(name).unlink(missing_ok=True)


def roster_path(name: str) -> Path:
    """The workers that were added or removed by command: a second inventory, read after the user's."""
    return _path(name).with_suffix(".roster.yml")


def _folder() -> Path:
    return state_dir() / "clusters"


def _path(name: str) -> Path:
    check_name(name)
    return _folder() / f"{name}.json"


def _choices(advice: str) -> str:
    known = names()
    return f"{advice}: {', '.join(known)}" if known else _GET_ONE


def _fault(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)


def _parse(path: Path) -> Cluster:
    document = json.loads(path.read_bytes())
    if not isinstance(document, dict) or not isinstance(document["format"], int):
        raise TypeError("it names no format")
    if document["format"] > FORMAT:
        raise UsageError(
            f"the record of cluster {path.stem} was written by a newer mrctl (format {document['format']})",
            where=str(path),
            next_step="upgrade mrctl",
        )
    return Cluster(**_fields(Cluster, {**document, "name": path.stem}))


def _fields(kind: type, document: dict[str, Any]) -> dict[str, Any]:
    """A field that came after the record was written keeps its default."""
    return {
        field.name: _value(field.name, str(field.type), document[field.name])
        for field in dataclasses.fields(kind)
        if field.name in document or field.default is dataclasses.MISSING
    }


def _value(name: str, annotation: str, value: object) -> object:
    match annotation, value:
        case ("str", str()) | ("str | None", str() | None) | ("bool", bool()):
            return value
        case "Source", str() if value in get_args(Source):
            return value
        case "tuple[str, ...]", list(items) if all(isinstance(item, str) for item in items):
            return tuple(items)
        case "tuple[Node, ...]", list(items) if all(isinstance(item, dict) for item in items):
            return tuple(Node(**_fields(Node, item)) for item in items)
        case "SshTarget", dict(fields):
            return SshTarget(**_fields(SshTarget, fields))
    raise TypeError(f"{name} cannot be {json.dumps(value)[:40]}")
