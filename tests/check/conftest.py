import os
import sys

import pytest


@pytest.fixture(autouse=True)
def _plain_python(monkeypatch):
    """A check starts scripts by the dozen. A version manager's wrapper would double that time."""
    monkeypatch.setenv("PATH", os.path.dirname(os.path.realpath(sys.executable)), prepend=os.pathsep)
