"""A job's record: a folder on the machine that drives the job.

job.json      what was asked for; written once
events.jsonl  what has happened since, one event a line
logs/         each task's stderr
oob/          the side results
lock          held by the driver for as long as it lives
kill          asks the driver to stop
tidy          nothing is left to clean up
"""

from __future__ import annotations

import fcntl
import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from mrctl.job.events import Event, decode, encode
from mrctl.job.output import Output
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.task.report import publish
from mrctl.task.side_results import unpack_into
from mrctl_cluster.errors import MrctlError

FORMAT = 2  # adds tags: `holds`, and `tag` in an output
# An event that follows a torn one shares its line. Nothing inside one, such as counters, looks like this.
_EVENT = re.compile(rb'\{"time": [\d.]+, "event": "')


@dataclass(frozen=True)
class Record:
    """Paths are in the engine's store: HDFS for a cluster, else this machine's disk."""

    id: str
    name: str
    kind: str  # run, trial or streaming
    created: float
    client: str  # the host name of the user's machine
    spec: dict[str, Any]
    work_dir: str
    parts_dir: str
    output: Output | None = None  # where the driver moves the parts; None leaves them with the record
    deliver_to: Output | None = None  # where the client copies them, on its own machine
    staged: list[str] = field(default_factory=list)  # uploaded input that the job reads
    holds: list[str] = field(default_factory=list)  # on the blobs that it reads
    access: dict[str, Any] = field(default_factory=dict)  # how the driver reaches Hadoop

    def encode(self) -> dict[str, Any]:
        outputs = {name: getattr(self, name) for name in ("output", "deliver_to")}
        return {"format": FORMAT, **asdict(self), **{k: v and v._asdict() for k, v in outputs.items()}}

    @classmethod
    def decode(cls, document: dict[str, Any]) -> Record:
        fields = dict(document)
        if fields.pop("format") > FORMAT:
            raise MrctlError(f"job {fields['id']} was recorded by a newer mrctl", next_step="upgrade mrctl")
        for name in ("output", "deliver_to"):
            fields[name] = fields[name] and Output(**fields[name])
        record = cls(**fields)
        texts = (record.id, record.name, record.work_dir, record.parts_dir, record.spec["cwd"])
        if not (isinstance(record.created, (int, float)) and all(isinstance(text, str) for text in texts)):
            raise TypeError("a field has the wrong type")
        return record


class JobFolder:
    def __init__(self, path: str) -> None:
        self.path = path
        self._record: Record | None = None

    @property
    def record(self) -> Record:
        if self._record is None:
            try:
                with open(f"{self.path}/job.json", "rb") as file:
                    self._record = Record.decode(json.load(file))
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise MrctlError(
                    f"the record of job {os.path.basename(self.path)} is damaged",
                    where=self.path,
                    next_step="copy what you need from result/ and oob/ in that folder, and delete it; "
                    "an --output is not in it",
                ) from error
        return self._record

    def save(self, record: Record) -> None:
        publish(LocalStore(), f"{self.path}/job.json", [json.dumps(record.encode()).encode()])

    def created(self) -> float:
        """Known without the record, since nothing writes to the lock."""
        return os.path.getmtime(f"{self.path}/lock" if self.has("lock") else self.path)

    def has(self, name: str) -> bool:
        return os.path.exists(f"{self.path}/{name}")

    def mark(self, name: str) -> None:
        open(f"{self.path}/{name}", "ab").close()

    def emit(self, event: Event) -> None:
        path = f"{self.path}/events.jsonl"
        try:
            with open(path, "a", encoding="ascii") as file:
                file.write(json.dumps(encode(event)) + "\n")
        except OSError as error:
            error.filename = path  # a full disk shows only when the file is closed, and then has no name
            raise

    def events(self, offset: int = 0) -> Iterator[tuple[dict[str, Any], int]]:
        """Each event from `offset` on, with the offset of the next."""
        with open(f"{self.path}/events.jsonl", "ab+") as file:
            file.seek(offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                offset += len(line)
                try:
                    document = json.loads(line[max(found.start() for found in _EVENT.finditer(line)) :])
                    decode(document)
                except (ValueError, KeyError, TypeError):  # torn by a full disk or a power cut
                    continue
                yield document, offset

    def latest_events(self) -> dict[str, dict[str, Any]]:
        """Of each kind."""
        return {event["event"]: event for event, _ in self.events()}

    def final_state(self) -> str | None:
        return self.latest_events().get("finished", {}).get("state")

    def save_log(self, task: str, text: str) -> None:
        LocalStore().write(f"{self.path}/logs/{task}", [text.encode(errors="backslashreplace")], append=True)

    def keep_side_results(self, store: Store, paths: list[str]) -> None:
        """All are fetched before any is kept, so that a second try after an outage adds none twice."""
        disk, draft = LocalStore(), f"{self.path}/oob.new"
        if paths:
            disk.delete(draft)
            unpack_into(draft, store, paths)
            for entry in disk.list(draft):
                disk.write(f"{self.path}/oob/{entry.name}", disk.read(entry.path), append=True)
            disk.delete(draft)


def lock_folder(path: str, *, wait: bool = True) -> IO[bytes]:
    """Held until the file is closed in this process and its forks. Without `wait`: `BlockingIOError`."""
    file = open(f"{path}/lock", "ab")  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        file.close()
        raise
    return file
