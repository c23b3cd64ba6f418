"""Control groups: the sure way to end every process of a host, and nothing else."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from tests.lab.shell import LabError

_ROOT = Path("/sys/fs/cgroup")
_HYBRID = (_ROOT / "unified").is_dir()
_JOIN_THEN_EXEC = (
    'while [ "$1" != -- ]; do echo $$ > "$1/cgroup.procs" || exit; shift; done; shift; exec "$@"'
)


class Cgroup:
    def __init__(self, name: str) -> None:
        self._unified = _ROOT / "unified" / name if _HYBRID else _ROOT / name
        self._folders = [self._unified, _ROOT / "systemd" / name] if _HYBRID else [self._unified]

    @property
    def populated(self) -> bool:
        events = self._unified / "cgroup.events"
        return events.exists() and "populated 1" in events.read_text()

    def start(self, argv: Sequence[str | Path], *, log: Path) -> None:
        """Start a program that outlives this process."""
        for folder in self._folders:
            folder.mkdir(exist_ok=True)
        with log.open("ab") as output:
            subprocess.run(
                ["setsid", "--fork", "sh", "-c", _JOIN_THEN_EXEC, "sh", *self._folders, "--", *argv],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                check=True,
            )

    def kill(self) -> None:
        deadline = time.monotonic() + 60
        while self.populated:
            if time.monotonic() > deadline:
                raise LabError(f"the processes in {self._unified} do not end")
            (self._unified / "cgroup.kill").write_text("1")
            time.sleep(0.02)
        for folder in self._folders:
            for procs in sorted(folder.rglob("cgroup.procs"), key=lambda path: -len(path.parts)):
                procs.parent.rmdir()
