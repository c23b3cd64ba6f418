"""A reducer whose output is bytes of its own choosing, not lines."""

from __future__ import annotations

import os
from itertools import groupby
from typing import IO

from dumbo.hints import Any, Callable, Iterable, Iterator, Pair
from dumbo.util import Options


def chunkedread(file: str | os.PathLike[str] | IO[Any], chunksize: int = 2 * 1024 * 1024) -> Iterator[Any]:
    if isinstance(file, (str, os.PathLike)):
        with open(file, "rb") as opened:
            yield from chunkedread(opened, chunksize)
    else:
        while chunk := file.read(chunksize):
            yield chunk


class RawReducer:
    """`factory()` makes a callable that turns a key and its values into chunks, and may have a `close()`."""

    multipleoutput = False
    opts = Options(outputformat="raw")

    def __init__(self, factory: Callable[[], Any] | None = None, multipleoutput: bool | None = None) -> None:
        if factory:
            vars(self)["factory"] = factory
        if multipleoutput is not None:
            self.multipleoutput = multipleoutput
        if self.multipleoutput:
            self.opts = Options([*self.opts, ("getpath", "yes")])

    def __init_subclass__(cls) -> None:
        if cls.multipleoutput:
            cls.opts = Options([*cls.opts, ("getpath", "yes")])

    def factory(self) -> Any:
        return lambda key, values: values

    def __call__(self, data: Iterable[Pair]) -> Iterator[Pair]:
        many = self.multipleoutput
        for path, groups in groupby(data, lambda group: group[0][0] if many else None):
            make_chunks = self.factory()
            for key, values in groups:
                yield from ((path, chunk) for chunk in make_chunks(key[1] if many else key, values) or ())
            if hasattr(make_chunks, "close"):
                yield from ((path, chunk) for chunk in make_chunks.close() or ())
