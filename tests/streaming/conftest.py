import pytest

from mrctl.storage.session import Session
from tests.jobs.support import fresh_name


class Room:
    """A test's own folder in HDFS. Its `name` is relative to the user's home."""

    def __init__(self, hdfs):
        self.hdfs = hdfs
        self.name = fresh_name()
        self.path = f"{hdfs.home}/{self.name}"

    def put(self, files):
        for name, content in files.items():
            self.hdfs.write(f"{self.path}/{name}", [content])

    def names(self):
        return [entry.name for entry in self.hdfs.list(self.path)]

    def files(self, folder):
        entries = list(self.hdfs.list(f"{self.path}/{folder}"))
        return {entry.name: b"".join(self.hdfs.read(entry.path)) for entry in entries}


@pytest.fixture
def room(cluster):
    with Session(cluster) as session:
        made = Room(session.hdfs)
        yield made
        session.hdfs.delete(made.path)
