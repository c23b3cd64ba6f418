"""Small local files reach HDFS many to a file, and a task reads them in order: one request serves many."""

from __future__ import annotations

from collections.abc import Iterator

from mrctl.storage.webhdfs import WebHdfs
from mrctl.units import MB

_WINDOW_BYTES = 2 * MB


class ReadAheadHdfs(WebHdfs):
    _window = ("", 0, b"")  # a path, an offset, and the bytes from there

    def read(self, path: str, offset: int = 0, length: int | None = None) -> Iterator[bytes]:
        if length is None or length > _WINDOW_BYTES // 4:
            yield from super().read(path, offset, length)
            return
        held_path, start, data = self._window
        if held_path != path or not start <= offset <= start + len(data) - length:
            start, data = offset, b"".join(super().read(path, offset, _WINDOW_BYTES))
            self._window = (path, start, data)
        if chunk := data[offset - start : offset - start + length]:
            yield chunk
