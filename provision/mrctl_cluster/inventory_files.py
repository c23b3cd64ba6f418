"""An inventory's files as editors save them, where Ansible would stumble and not say why."""

from __future__ import annotations

import codecs
from pathlib import Path

from mrctl_cluster.errors import UsageError

_YAML = (".yml", ".yaml", ".json")
_PLUGINS_FOR_A_BOM = "host_list,script,auto,yaml,ini_with_bom,toml"  # Ansible's own list, with ours for `ini`


def ansible_settings(inventory: Path) -> dict[str, str]:
    """The environment in which Ansible reads these files. A `UsageError` if there is none."""
    folder = inventory if inventory.is_dir() else inventory.parent
    lists = _files(inventory, "*") if inventory.is_dir() else [inventory]
    for path in (*lists, *_files(folder, "group_vars/**/*"), *_files(folder, "host_vars/**/*")):
        if path.suffix.lower() in ("", ".ini", *_YAML) and _starts(
            path, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
        ):
            raise UsageError(
                f"{path.name} is saved as UTF-16, which Ansible cannot read",
                where=str(path),
                next_step="save it as UTF-8",
            )
    for path in lists:
        if path.suffix.lower() in _YAML and path.suffix not in _YAML:
            raise UsageError(
                f"Ansible does not know the ending {path.suffix}",
                where=str(path),
                next_step=f"rename the file to {path.stem}{path.suffix.lower()}",
            )
    has_bom = any(_starts(path, codecs.BOM_UTF8) for path in lists)
    return {"ANSIBLE_INVENTORY_ENABLED": _PLUGINS_FOR_A_BOM} if has_bom else {}


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def _starts(path: Path, *marks: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(3).startswith(marks)
