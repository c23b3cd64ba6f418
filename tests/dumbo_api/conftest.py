import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.conftest import Result

BIN = Path(sys.executable).parent


@pytest.fixture
def dumbo(mrctl):
    return replace(mrctl, command=BIN / "dumbo")


@pytest.fixture
def sh(tmp_path):
    """A shell in the test's folder, whose `python` has the package."""

    def sh(line, **env):
        env = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", **env}
        env.pop("PYTHONUNBUFFERED", None)
        argv = ["bash", "-o", "pipefail", "-c", line]
        done = subprocess.run(argv, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        return Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))

    return sh
