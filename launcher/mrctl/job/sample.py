"""A small stand-in for a job's input: the first lines of a few of its files, under their own names."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mrctl.job.diagnosis import explain
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.faults import TaskError
from mrctl.task.monitor import Monitor
from mrctl.task.plan import Piece, Source
from mrctl.task.source import piece_text
from mrctl.units import KB

_FILES = 3
_BYTES = 64 * KB
_LINES = 200  # a mapper may well take a second for each


def sample_of(sources: Sequence[Source], store_of: Callable[[Source], Store], folder: str) -> list[Source]:
    filled = [source for source in sources if source.size]
    samples = []
    for number, source in enumerate(filled[:: max(len(filled) // _FILES, 1)][:_FILES]):
        try:
            text = b"".join(piece_text(store_of(source), Piece(0, source, 0, _BYTES), False, Monitor()))
        except TaskError as error:
            raise explain(error.failure) from error
        path = f"{folder}/sample-{number}"
        size = LocalStore().write(path, text.splitlines(keepends=True)[:_LINES])
        samples.append(source._replace(path=path, size=size, codec="", in_hdfs=False))
    return samples
