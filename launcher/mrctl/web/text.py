"""How values are written on a page."""

from __future__ import annotations

import re
from datetime import datetime

from markupsafe import Markup

# Controls, bytes that were not UTF-8, and the marks that turn the text after them around.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_OPENER = re.compile(r"(the|there|this|no|cannot|job|tag|task|step|mapper|combiner|reducer|on|reading) ")


def visible(value: object) -> object:
    """Every value passes through here before it is escaped."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return value
    text = _UNSEEN.sub(_escape, value.replace("\r\n", "\n"))
    return Markup(text) if isinstance(value, Markup) else text


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\u{code:04x}" if 0xFF < code < 0xD800 else f"\\x{code & 0xFF:02x}"


def moment(seconds: float) -> str:
    """With as much of the date as differs from today's."""
    then, now = datetime.fromtimestamp(seconds), datetime.now()
    if then.date() == now.date():
        return f"{then:%H:%M:%S}"
    return f"{then.day} {then:%b %H:%M}" if then.year == now.year else f"{then.day} {then:%b %Y}"


def sentence(text: str) -> str:
    """Errors are written to follow `error:`. One that starts with a name keeps its case."""
    return text[:1].upper() + text[1:] if _OPENER.match(text) else text
