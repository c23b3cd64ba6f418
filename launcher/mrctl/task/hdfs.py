"""HDFS as a task uses it: it reads ahead, and waits for a NameNode that is away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from mrctl.storage.outages import through_outages
from mrctl.storage.webhdfs import WebHdfs
from mrctl.units import MB

_WINDOW_BYTES = 2 * MB


class TaskHdfs(WebHdfs):
    _window = ("", 0, b"")  # a path, an offset, and the bytes from there

    def read(self, path: str, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        """Small local files reach HDFS many to a file, and are read in order: one request serves many."""
        if length is None or length > _WINDOW_BYTES // 4:
            yield from super().read(path, offset, length)
            return
        held_path, start, data = self._window
        if held_path != path or not start <= offset <= start + len(data) - length:
            start, data = offset, b"".join(super().read(path, offset, _WINDOW_BYTES))
            self._window = (path, start, data)
        if chunk := data[offset - start : offset - start + length]:
            yield chunk

    def write(self, path: str, chunks: Iterable[bytes], *, append: bool = False) -> int:
        """An upload does not go through `_call`, and only bytes that are at hand can be sent again.

        So a stream fails its task's attempt, and the report of that waits the outage out.
        """
        attempt = partial(super().write, path, chunks, append=append)
        return through_outages(attempt) if isinstance(chunks, list) and not append else attempt()

    def _call(self, method: str, path: str, op: str, **params: Any) -> Any:
        return through_outages(partial(super()._call, method, path, op, **params))
