"""Fixtures for all tests: the real `mrctl` command, the lab, and the cluster on it.

With `MRCTL_LAB=manual`, the tests use the lab that `python -m tests.lab up` started, and leave it running.
With `MRCTL_LAB=./vagrant`, or any other path, they use the machines of a `vagrant up` in that folder.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from mrctl.storage.session import Session
from mrctl_cluster.record import Cluster
from tests.gate import Gate
from tests.jobs.support import fresh_name
from tests.lab.lab import Lab
from tests.lab.vagrant import VagrantLab

CHECKOUT = Path(__file__).parent.parent
REUSED_LAB = os.environ.get("MRCTL_LAB")


@dataclass(frozen=True)
class Result:
    returncode: int
    stdout: bytes
    stderr: str


@dataclass(frozen=True)
class Mrctl:
    """Runs the command in a process of its own: `mrctl("run", "--mapper", "cat", input=b"a")`."""

    home: Path
    cwd: Path
    command: Path = field(default=Path(sys.executable).with_name("mrctl"))

    def __call__(
        self,
        *args: str | Path,
        cwd: Path | None = None,
        input: bytes | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Result:
        with self.start(*args, cwd=cwd, env=env, piped=input is not None) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=900)  # only so that a hang ends
            finally:
                process.kill()
        return Result(process.returncode, stdout, stderr.decode(errors="replace"))

    def start(
        self,
        *args: str | Path,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        piped: bool = False,
    ) -> subprocess.Popen[bytes]:
        """For tests that watch or interrupt the command. It has no terminal."""
        return subprocess.Popen(
            [self.command, *args],
            cwd=cwd or self.cwd,
            env={**os.environ, "MRCTL_HOME": str(self.home), **(env or {})},
            stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if {"lab", "own_cluster"} & set(item.fixturenames):
            item.add_marker(pytest.mark.cluster)
        if REUSED_LAB and _turn(item) and not os.environ.get("MRCTL_LAB_DISRUPT"):
            item.add_marker(pytest.mark.skip(reason="would disturb your lab; MRCTL_LAB_DISRUPT=1 allows it"))
    items.sort(key=_turn)


def _turn(item: pytest.Function) -> int:
    if "own_cluster" in item.fixturenames:
        return -1
    marker = item.get_closest_marker("disruptive")
    return 0 if marker is None else 2 if marker.kwargs.get("wipes") else 1


@pytest.fixture(scope="session", autouse=True)
def _private_ansible() -> Iterator[None]:
    """Ansible's shared SSH connections must not outlast a lab. The path is short, as a socket's must be."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANSIBLE_HOME", folder)
        patch.setenv("ANSIBLE_SSH_CONTROL_PATH_DIR", folder)
        yield


@pytest.fixture(autouse=True)
def _private_state(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """No test reads or writes the user's own state, even through the library."""
    monkeypatch.setenv("MRCTL_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def mrctl(_private_state: None, tmp_path: Path) -> Mrctl:
    """The command with no cluster, run in the test's `tmp_path`."""
    return Mrctl(Path(os.environ["MRCTL_HOME"]), tmp_path)


@pytest.fixture(scope="session")
def lab() -> Iterator[Lab]:
    if REUSED_LAB:
        lab = VagrantLab(Path(REUSED_LAB).absolute()) if "/" in REUSED_LAB else Lab(REUSED_LAB)
        if not lab.hosts:
            pytest.fail(f"MRCTL_LAB names no running lab: {REUSED_LAB}; see docs/architecture.md")
        yield lab
        return
    lab = Lab("pytest")
    lab.up()
    yield lab
    lab.down()


@pytest.fixture
def module_util(monkeypatch: pytest.MonkeyPatch) -> Callable[[str], ModuleType]:
    """Imports a helper of the playbooks' modules, under the name that it has on a node."""
    import ansible.module_utils

    folders = [*ansible.module_utils.__path__, str(CHECKOUT / "playbooks/module_utils")]
    monkeypatch.setattr(ansible.module_utils, "__path__", folders)
    return lambda name: import_module(f"ansible.module_utils.{name}")


@pytest.fixture
def own_cluster() -> None:
    """For a test that builds a cluster of its own. It runs before the lab's is built: one at a time."""


@pytest.fixture(scope="session")
def install(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Path]:
    """Installs mrctl outside the checkout, from whatever pip takes, and returns its command."""

    def install(source: str) -> Path:
        folder = tmp_path_factory.mktemp("installed here")
        venv.create(folder)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
        subprocess.run([*pip, "install", "--quiet", "--no-deps", source], check=True)
        # The libraries are borrowed. That does not run their folder's .pth files, which lead to the checkout.
        [packages] = folder.glob("lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        return folder / "bin/mrctl"

    return install


@pytest.fixture(scope="session")
def wheel_command(install: Callable[[str], Path], tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT], check=True)
    return install(str(next(folder.glob("*.whl"))))


@pytest.fixture(scope="session")
def cluster(lab: Lab, request: pytest.FixtureRequest) -> Cluster:
    """The lab's hosts as a cluster, built by `mrctl cluster up` as installed from the wheel."""
    from mrctl_cluster import registry

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRCTL_HOME", str(lab.mrctl_home))
        if not registry.current():
            installed = Mrctl(lab.mrctl_home, lab.folder, request.getfixturevalue("wheel_command"))
            done = installed("cluster", "up", "-i", lab.inventory, "--name", "lab")
            assert done.returncode == 0, done.stderr
        return registry.load()


@pytest.fixture
def on_cluster(cluster: Cluster, mrctl: Mrctl) -> Mrctl:
    """The command with the lab's cluster as the current one, in state that is the test's own."""
    from mrctl_cluster import registry

    registry.save(cluster)
    registry.use(cluster.name)
    return mrctl


@pytest.fixture(scope="module")
def session(cluster: Cluster) -> Iterator[Session]:
    with Session(cluster) as session:
        yield session


@pytest.fixture(params=["local", pytest.param("cluster", marks=pytest.mark.cluster)])
def either(request):
    """The command on each engine in turn."""
    return request.getfixturevalue("mrctl" if request.param == "local" else "on_cluster")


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
