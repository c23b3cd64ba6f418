"""One host: a systemd-nspawn container on its own layer over the base image."""

import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.lab.cgroup import Cgroup
from tests.lab.image import base_image
from tests.lab.network import Network
from tests.lab.shell import LabError, run

USER = "ops"


@dataclass(frozen=True)
class Login:
    name: str
    ssh_config: Path

    def ssh(self, command: str, *, input: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        """Run a shell command as the lab's sudo user."""
        argv = ["ssh", "-F", str(self.ssh_config), self.name, command]
        done = subprocess.run(argv, input=input, capture_output=True, text=True)
        if check and done.returncode:
            raise LabError(f"`{command}` failed on {self.name}:\n{done.stdout}{done.stderr}")
        return done


@dataclass(frozen=True)
class Host(Login):
    place: int
    network: Network
    folder: Path

    @property
    def address(self) -> str:
        return self.network.address(self.place)

    @property
    def address6(self) -> str:
        return self.network.address6(self.place)

    @property
    def root(self) -> Path:
        """The host's disk, as this machine sees it."""
        return self.folder / "root"

    @property
    def host_key(self) -> str:
        return (self.root / "etc/ssh/ssh_host_ed25519_key.pub").read_text().strip()

    @property
    def running(self) -> bool:
        return self._cgroup.populated

    def create(self, *, release: str, public_key: str, apt_conf: str) -> None:
        upper, work = self.folder / "upper", self.folder / "work"
        for folder in (upper, work, self.root):
            folder.mkdir(parents=True)
        layers = f"lowerdir={base_image(release)},upperdir={upper},workdir={work}"
        run("mount", "-t", "overlay", "overlay", "-o", layers, self.root)
        run("chroot", self.root, "useradd", "--create-home", "--shell=/bin/bash", USER)
        files = {
            "etc/hostname": self.name,
            # As Debian's installer leaves it: the host's own name is loopback, and its peers are unknown.
            "etc/hosts": f"127.0.0.1 localhost\n127.0.1.1 {self.name}\n::1 localhost ip6-localhost",
            "etc/sudoers.d/lab": f"{USER} ALL=(ALL) NOPASSWD: ALL",
            "etc/apt/apt.conf.d/lab": apt_conf,
            f"home/{USER}/.ssh/authorized_keys": public_key,
        }
        for name, text in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text + "\n")
        run("chroot", self.root, "chown", "-R", f"{USER}:", f"/home/{USER}")
        make_key(self.root / "etc/ssh/ssh_host_ed25519_key")

    def lend(self, folder: Path, inside: str) -> None:
        """From the next boot on, the host can read a folder of this machine."""
        (target := self.root / inside.lstrip("/")).mkdir(parents=True)
        run("mount", "--bind", "-o", "ro", folder, target)

    def boot(self) -> None:
        """Switch the host on, cutting its power first if it runs, and wait until it takes logins."""
        self.kill()
        self.network.plug(self.place)
        log = self.folder / "console.log"
        nspawn = [
            *("env", "SYSTEMD_NSPAWN_LOCK=0", "systemd-nspawn", "--boot", f"--directory={self.root}"),
            *(f"--machine={self._machine}", "--register=no", "--keep-unit", "--capability=CAP_NET_ADMIN"),
            f"--network-namespace-path={self.network.namespace(self.place)}",
            *("--resolv-conf=off", "--link-journal=no"),
        ]
        self._cgroup.start(nspawn, log=log)
        deadline = time.monotonic() + 120
        while self.ssh("test ! -e /run/nologin", check=False).returncode:
            if time.monotonic() > deadline:
                raise LabError(f"{self.name} did not boot:\n{log.read_text(errors='replace')[-2000:]}")
            time.sleep(0.2)

    def kill(self) -> None:
        """Cut the power. The disk stays."""
        self._cgroup.kill()
        self.network.unplug(self.place)
        shutil.rmtree(Path("/run/systemd/nspawn/propagate", self._machine), ignore_errors=True)

    def remove(self) -> None:
        self.kill()
        if self.root.is_mount():
            run("umount", "--recursive", "--lazy", self.root)
        shutil.rmtree(self.folder)

    @property
    def _machine(self) -> str:
        return f"{self.network.bridge}-{self.name}"

    @property
    def _cgroup(self) -> Cgroup:
        return Cgroup(self._machine)


def make_key(path: Path) -> None:
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", path)
