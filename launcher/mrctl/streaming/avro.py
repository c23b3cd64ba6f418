"""Reads Avro's binary encoding, in which a job's master writes its history."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import Any

_NUMBERS = {"float": struct.Struct("<f"), "double": struct.Struct("<d")}


class AvroReader:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._data = b""
        self._position = 0
        self._named: dict[str, Any] = {}

    def line(self) -> bytes:
        while (end := self._data.find(b"\n", self._position)) < 0:
            self._fill()
        return self._take(end + 1 - self._position)

    def values(self, schema: Any) -> Iterator[Any]:
        """Up to the last whole one, since the file may still be growing."""
        self._learn(schema)
        try:
            while True:
                yield self._value(schema)
        except EOFError:
            return

    def _learn(self, schema: Any) -> None:
        if isinstance(schema, list):
            for choice in schema:
                self._learn(choice)
        elif isinstance(schema, dict):
            if "name" in schema:
                self._named[schema["name"].rpartition(".")[2]] = schema
            inner = [field["type"] for field in schema.get("fields", ())]
            self._learn([*inner, schema.get("items"), schema.get("values")])

    def _value(self, schema: Any) -> Any:
        if isinstance(schema, list):
            return self._value(schema[self._long()])
        kind = schema if isinstance(schema, str) else schema["type"]
        if kind == "string":
            return self._take(self._long()).decode(errors="replace")
        if kind in ("int", "long"):
            return self._long()
        if kind == "record":
            return {field["name"]: self._value(field["type"]) for field in schema["fields"]}
        if kind == "array":
            return [self._value(schema["items"]) for _ in self._blocks()]
        if kind == "map":
            return {self._value("string"): self._value(schema["values"]) for _ in self._blocks()}
        if kind == "enum":
            return schema["symbols"][self._long()]
        if kind in ("bytes", "fixed"):
            return self._take(self._long() if kind == "bytes" else schema["size"])
        if kind in _NUMBERS:
            return _NUMBERS[kind].unpack(self._take(_NUMBERS[kind].size))[0]
        if kind == "boolean":
            return self._take(1) != b"\0"
        return None if kind == "null" else self._value(self._named[kind.rpartition(".")[2]])

    def _blocks(self) -> Iterator[int]:
        while count := self._long():
            if count < 0:
                self._long()  # the block's size in bytes
            yield from range(abs(count))

    def _long(self) -> int:
        number = shift = 0
        while True:
            if self._position == len(self._data):
                self._fill()
            byte = self._data[self._position]
            self._position += 1
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return (number >> 1) ^ -(number & 1)

    def _take(self, size: int) -> bytes:
        while self._position + size > len(self._data):
            self._fill()
        self._position += size
        return self._data[self._position - size : self._position]

    def _fill(self) -> None:
        chunk = next(self._chunks, None)
        if chunk is None:
            raise EOFError
        self._data, self._position = self._data[self._position :] + chunk, 0
