import subprocess
from pathlib import Path

import pytest

from tests.jobs.support import fresh_name


@pytest.fixture(params=["local", pytest.param("cluster", marks=pytest.mark.cluster)])
def either(request):
    """The command on each engine in turn."""
    return request.getfixturevalue("mrctl" if request.param == "local" else "on_cluster")


class Gate:
    """Holds a job's scripts back until the test lets them go, wherever they run."""

    def __init__(self, path, roots):
        self._path = path
        self._files = [root / path.relative_to("/") for root in roots]
        self.wait = f"echo reporter:status:at the gate >&2; until [ -e {path} ]; do sleep 0.1; done"
        self.mapper = f"{self.wait}; cat"

    def has_waiters(self):
        return (
            subprocess.run(["pgrep", "-f", f"^[^ ]*bash -c .*{self._path}"], capture_output=True).stdout
            != b""
        )

    def open(self):
        for file in self._files:
            file.touch()


@pytest.fixture
def gate(request, tmp_path_factory):
    on_cluster = "on_cluster" in request.fixturenames or request.node.get_closest_marker("cluster")
    if on_cluster:
        made = Gate(
            Path("/srv", fresh_name()), [host.root for host in request.getfixturevalue("lab").workers]
        )
    else:
        made = Gate(tmp_path_factory.mktemp("gate") / "open", [Path("/")])
    yield made
    made.open()  # so that a test that failed leaves no job waiting
