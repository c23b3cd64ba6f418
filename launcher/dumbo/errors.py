"""The package's exceptions."""


class Error(Exception):
    """The program or its call is wrong. Raised by a starter, it is shown without a traceback."""


class EncodingError(TypeError):
    """A key or a value cannot travel between tasks."""


def unencodable(value: object) -> EncodingError:
    kind = type(value)
    name = kind.__qualname__
    if kind.__module__ not in ("builtins", "__main__"):
        name = f"{kind.__module__}.{name}"
    advice = "wrap it in list()" if hasattr(kind, "__iter__") else "convert it"
    return EncodingError(
        f"cannot encode a value of type {name}: {advice}. Keys and values may be str, bytes, int, float, "
        "bool, None, and tuples, lists, sets and dicts of them"
    )


def too_deep() -> EncodingError:
    return EncodingError("cannot encode a value that contains itself, or is nested hundreds of levels deep")
