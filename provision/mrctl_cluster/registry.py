"""The clusters that this user knows, one JSON file each, and which of them is the current one."""

from __future__ import annotations

import dataclasses
import json
import os
import re
from pathlib import Path
from typing import Any

from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import state_dir
from mrctl_cluster.record import Cluster, SshTarget

FORMAT = 1
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
_GET_ONE = "build one with `mrctl cluster up -i INVENTORY`, or adopt one with `mrctl cluster attach HOST`"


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
    _write(_path(cluster.name), json.dumps(document, indent=2))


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
            f"the record of cluster {name} is damaged ({error})",
            where=str(path),
            next_step="delete that file, then run `mrctl cluster up` or `mrctl cluster attach` again; "
            "the cluster keeps its data",
        ) from error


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
        _write(_folder() / "current", load(name).name)


def forget(name: str) -> None:
    """Drop the record. The cluster itself is not touched."""
    path = _path(name)
    if current_name() == name:
        use(None)
    path.unlink(missing_ok=True)


def _folder() -> Path:
    return state_dir() / "clusters"


def _path(name: str) -> Path:
    check_name(name)
    return _folder() / f"{name}.json"


def _choices(advice: str) -> str:
    known = names()
    return f"{advice}: {', '.join(known)}" if known else _GET_ONE


def _parse(path: Path) -> Cluster:
    document = json.loads(path.read_bytes())
    if document["format"] > FORMAT:
        raise UsageError(
            f"the record of cluster {path.stem} was written by a newer mrctl (format {document['format']})",
            where=str(path),
            next_step="upgrade mrctl",
        )
    values: dict[str, Any] = {}
    for field in dataclasses.fields(Cluster):
        if field.name in document:
            value = document[field.name]
            if field.type == "str" and not isinstance(value, str):
                raise TypeError(f"{field.name} is not text")
            values[field.name] = tuple(value) if isinstance(value, list) else value
    gateway = document["gateway"]
    values["gateway"] = SshTarget(str(gateway["host"]), tuple(map(str, gateway["args"])))
    values["name"] = path.stem
    return Cluster(**values)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("w") as file:
            print(text, file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
