"""A folder of the test's own in the lab's HDFS."""

import uuid
from collections.abc import Iterator

import pytest

from mrctl.storage.session import Session
from mrctl.storage.webhdfs import WebHdfs


@pytest.fixture
def hdfs(session: Session) -> WebHdfs:
    return session.hdfs


@pytest.fixture
def remote(hdfs: WebHdfs) -> Iterator[str]:
    path = f"{hdfs.home}/test-{uuid.uuid4().hex[:8]}"
    hdfs.mkdir(path)
    yield path
    hdfs.delete(path)
    hdfs.delete(f"{hdfs.home}/.Trash/Current{path}")
