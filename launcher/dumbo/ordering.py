"""A key's code: text that is equal for equal keys, and whose byte order is the keys' natural order.

Nobody decodes it. Types that Python cannot compare sort as: None, numbers, str, bytes, tuple, list, set,
dict. A code holds no character below \\x1f but `_NEXT`, and no item's code goes on with one, so a key sorts
before all that it is the start of.
"""

from __future__ import annotations

from dumbo.errors import too_deep, unencodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.hints import Any

TEXT = "S"  # followed by the string itself, if that is printable
_NEXT, _END = "\x10", ")"
_CONTROLS = {code: f"\x1f{chr(64 + code)}" for code in range(32)}
_REVERSED = str.maketrans("0123456789abcdef", "fedcba9876543210")
_INFINITY = float("inf")


def code_of(key: Any) -> str:
    try:
        return _code(key)
    except RecursionError:
        raise too_deep() from None


def _code(key: Any) -> str:
    if isinstance(key, str):
        return TEXT + (key if type(key) is str and key.isprintable() else str.translate(key, _CONTROLS))
    if isinstance(key, int):
        return _whole(int(key))
    if isinstance(key, tuple):
        return _NEXT.join(["U", *map(_code, key), _END])
    if key is None:
        return "A"
    if isinstance(key, float):
        return _real(float(key))
    if isinstance(key, (bytes, bytearray)):
        return "T" + key.hex()
    if isinstance(key, list):
        return _NEXT.join(["V", *map(_code, key), _END])
    if isinstance(key, (set, frozenset)):
        return _NEXT.join(["W", *sorted(map(_code, key)), _END])
    if isinstance(key, dict):
        return _NEXT.join(["X", *sorted(map(_code, key.items())), _END])
    raise unencodable(key)


def _whole(number: int) -> str:
    """The count of digits comes first, so that 9 sorts before 10."""
    digits = f"{abs(number):x}"
    sized = f"{len(digits):x}{digits}" if len(digits) < 15 else f"f{len(digits):08x}{digits}"
    return "D" + sized if number >= 0 else "C" + sized.translate(_REVERSED)


def _real(number: float) -> str:
    """The whole number at or below it, and then what orders the floats up to the next one."""
    if number.is_integer():
        return _whole(int(number))
    if not -_INFINITY < number < _INFINITY:
        return "B" if number < 0 else "E" if number > 0 else "F"  # all NaNs are one key
    mantissa, _, exponent = abs(number).hex()[2:].partition("p")
    size = f"{int(exponent) + 1022:03x}{mantissa}"
    return f"{_whole(int(number // 1))}.{size if number > 0 else size.translate(_REVERSED)}"
