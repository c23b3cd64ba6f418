"""What a job was asked to do, as lines for a reader."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import MISSING, fields
from typing import Any

from mrctl.job.spec import JobSpec
from mrctl.units import show_seconds, show_size

_FIRST = ("program", "jar", "main_class", "mapper", "combiner", "reducer", "inputs", "output")
_DEFAULTS = {field.name: field.default for field in fields(JobSpec) if field.default is not MISSING}
_LABELS = {"cwd": "run from", "timeout_s": "timeout", "inputs": "input", "application_id": "application"}
_SIZES = ("split_size", "memory", "sample")
_MAX_ITEMS = 100


def asked(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Of a `job_document`, all that is not a default."""
    spec = {**document["spec"], "name": None, "output": document["output"] or "stdout"}
    spec["inputs"] = ["stdin" if path == "-" else path for path in spec.get("inputs", ())]
    values = {**dict.fromkeys(_FIRST), **spec, "application_id": document["application_id"]}
    for name, value in values.items():
        if value not in (None, [], {}) and value != _DEFAULTS.get(name):
            yield _LABELS.get(name, name.replace("_", " ")), _show(name, value)


def _show(name: str, value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}={' '.join(item) if isinstance(item, list) else item}" for key, item in value.items()]
    if isinstance(value, list):
        rest = len(value) - _MAX_ITEMS
        return "\n".join(map(str, value[:_MAX_ITEMS])) + (f"\nand {rest:,} more" if rest > 0 else "")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return show_size(value) if name in _SIZES else show_seconds(value) if name == "timeout_s" else str(value)
