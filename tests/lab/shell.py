"""Running the system's own tools."""

import shlex
import subprocess
from pathlib import Path


class LabError(Exception):
    """The lab cannot be built or changed."""


def run(*argv: str | Path) -> str:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise LabError(f"{shlex.join(map(str, argv))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout
