import io
import zipfile
from pathlib import Path

import pytest

from tests.jar.build import compile_jar
from tests.streaming.conftest import room  # noqa: F401


@pytest.fixture(scope="session")
def classes(cluster, lab):
    jar = compile_jar(lab.master, Path(__file__).with_name("java").iterdir())
    with zipfile.ZipFile(io.BytesIO(jar)) as opened:
        return {name: opened.read(name) for name in opened.namelist() if name.endswith(".class")}


@pytest.fixture
def make_jar(classes, tmp_path):
    def make_jar(name, *wanted, more=()):
        """A jar of the classes whose names hold one of `wanted`."""
        files = {entry: data for entry, data in classes.items() if any(text in entry for text in wanted)}
        with zipfile.ZipFile(tmp_path / name, "w") as jar:
            for entry, data in {**files, **dict(more)}.items():
                jar.writestr(entry, data)
        return tmp_path / name

    return make_jar
