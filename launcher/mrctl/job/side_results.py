"""Reads the side results that a job's record keeps."""

from __future__ import annotations

from binascii import a2b_base64
from collections.abc import Iterator

from mrctl.job.engine import Engine


def list_side_results(engine: Engine, job_id: str) -> dict[str, int]:
    """Each one's size, by name."""
    return {document["name"]: document["size"] for document in engine.ask("oob", job_id)}


def read_side_result(engine: Engine, job_id: str, name: str, length: int | None = None) -> Iterator[bytes]:
    return (a2b_base64(document["data"]) for document in engine.ask("oob_data", job_id, name, length))
