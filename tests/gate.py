"""Lets a test decide when a job goes on."""

import subprocess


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
