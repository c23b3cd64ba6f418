"""A pair as a line of a file.

Text is fields between TABs. Code is the key's and the value's literals. A typed line is code and then a mark
that gives the format's version. Each line has it, so types survive any cut, copy, glob or tag of the files.
"""

from __future__ import annotations

from dumbo.errors import Error
from dumbo.literals import DIGITS, as_scalar, dump, load, load_all
from dumbo.ordering import code_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any, Callable, Iterable, Pair

    Write = Callable[[str], object]

FORMAT = 1
_MARK_START = "\t#dumbo"
MARK = f"{_MARK_START}{FORMAT}"


def is_typed(line: str) -> bool:
    _, marked, version = line.rpartition(_MARK_START)
    if not (marked and version.isascii() and version.isdigit()):
        return False
    if version != str(FORMAT):
        raise Error(f"the data was written by a newer mrctl (format {version[:20]}): upgrade mrctl")
    return True


def load_line(line: str) -> Pair:
    """From code or a typed line. Raises ValueError."""
    key, _, value = (line.removesuffix(MARK) if is_typed(line) else line).partition("\t")
    return load(key.strip()), load(value.strip())


def load_typed(lines: list[str]) -> tuple[list[Any], list[Any]]:
    """The keys and the values."""
    fields = "\t".join(lines).split("\t")
    try:
        if len(fields) == 3 * len(lines) == 3 * fields[2::3].count(MARK[1:]):
            return load_all(fields[::3]), load_all(fields[1::3])
    except ValueError:
        pass
    pairs = [_load_checked(line) for line in lines if line]
    return [key for key, _ in pairs], [value for _, value in pairs]


def _load_checked(line: str) -> Pair:
    try:
        if is_typed(line):
            return load_line(line)
    except ValueError:
        pass
    raise Error(f"typed data holds a line that is damaged, or plain text: {line[:200]!r}")


def text_fields(item: Any) -> list[str]:
    """A tuple, list or set is flattened by one level."""
    if isinstance(item, (set, frozenset)):
        item = sorted(item, key=code_of)
    return list(map(_text, item)) if isinstance(item, (tuple, list)) else [_text(item)]


def _text(item: Any) -> str:
    if type(item) is str:
        return item
    if not isinstance(item, (str, bytes, bytearray)):
        return dump(item)
    plain = as_scalar(item)
    return plain if isinstance(plain, str) else str(plain, "utf-8", "surrogateescape")


def _as_text(item: Any) -> str:
    kind = type(item)
    return dump(item) if kind is int or kind is float else "\t".join(text_fields(item))


def write_text(pairs: Iterable[Pair], write: Write) -> None:
    for key, value in pairs:
        if type(key) is not str:
            key = _as_text(key)
        if type(value) is int:
            value = DIGITS[value] if 0 <= value < 256 else dump(value)
        elif type(value) is not str:
            value = _as_text(value)
        write(f"{key}\t{value}\n")


def write_code(pairs: Iterable[Pair], write: Write, end: str = "\n") -> None:
    for key, value in pairs:
        if type(key) is str and type(value) is int and 0 <= value < 256:
            write(f"{key!r}\t{DIGITS[value]}{end}")
        else:
            write(f"{dump(key)}\t{dump(value)}{end}")


def write_typed(pairs: Iterable[Pair], write: Write) -> None:
    write_code(pairs, write, f"{MARK}\n")


def write_raw(pairs: Iterable[Pair], write: Write) -> None:
    """Only the values, with nothing between them."""
    for _, value in pairs:
        write(_as_text(value))


WRITERS: dict[str, Callable[[Iterable[Pair], Write], None]] = {
    "text": write_text,
    "code": write_code,
    "typed": write_typed,
    "raw": write_raw,
}
