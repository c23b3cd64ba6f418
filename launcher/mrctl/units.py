"""Sizes and durations as people write and read them."""

from __future__ import annotations

import re

from mrctl_cluster.errors import UsageError

KB, MB, GB = 1 << 10, 1 << 20, 1 << 30
_SIZES = {"": 1, "k": KB, "m": MB, "g": GB, "t": 1 << 40}
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_size(text: str, option: str) -> int:
    found = re.fullmatch(r"\s*(\d{1,18}(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?\s*", text, re.IGNORECASE)
    size = int(float(found[1]) * _SIZES[found[2].lower()]) if found else 0
    if size < 1:
        raise UsageError(f"{option} {text} is not a size", next_step="write it like 500KB, 64MB or 2GB")
    return size


def parse_seconds(text: str, option: str) -> float:
    found = re.fullmatch(r"\s*(\d{1,18}(?:\.\d+)?)\s*([smhd]?)\s*", text, re.IGNORECASE)
    if not found:
        raise UsageError(f"{option} {text} is not a duration", next_step="write it like 90s, 15m, 2h or 7d")
    return float(found[1]) * _SECONDS[found[2].lower()]


def show_size(size: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if size < 1024:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TB"


def show_seconds(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
