"""A set of hosts, with the SSH configuration and the inventory that reach them."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.lab.cgroup import Cgroup
from tests.lab.host import USER, Host, make_key
from tests.lab.image import RELAY_PORT, RELEASES, apt_conf, base_image, mirror_socket
from tests.lab.network import Network
from tests.lab.shell import LabError

LABS = Path("/var/lib/mrctl-lab")
NAMES = ("manual", "pytest")  # two, so that a test run never takes down a lab that was started by hand
MASTER = "master"
WORKERS = ("worker1", "worker2")


@dataclass(frozen=True)
class Lab:
    """All its state is on disk, so any process can pick up a running lab by its name."""

    name: str
    user = USER

    @property
    def folder(self) -> Path:
        return LABS / self.name

    @property
    def inventory(self) -> Path:
        return self.folder / "inventory.ini"

    @property
    def ssh_config(self) -> Path:
        return self.folder / "ssh_config"

    @property
    def key(self) -> Path:
        return self.folder / "id_ed25519"

    @property
    def known_hosts(self) -> Path:
        return self.folder / "known_hosts"

    @property
    def mrctl_home(self) -> Path:
        """Holds the record of the lab's cluster."""
        return self.folder / "mrctl"

    @property
    def release(self) -> str:
        """That of the lab's nodes, and of any other host unless it is given its own."""
        return (self.folder / "release").read_text()

    @property
    def network(self) -> Network:
        return Network(NAMES.index(self.name))

    @property
    def hosts(self) -> dict[str, Host]:
        found = (folder.name.split("-", 1) for folder in sorted(self.folder.glob("hosts/*")))
        return {name: self._host(name, int(place)) for place, name in found}

    @property
    def master(self) -> Host:
        return self.hosts[MASTER]

    @property
    def workers(self) -> list[Host]:
        return [self.hosts[name] for name in WORKERS]

    @property
    def nodes(self) -> list[Host]:
        return [self.master, *self.workers]

    def up(self) -> None:
        """Start from bare hosts, whatever an earlier run left behind."""
        if os.geteuid() != 0:
            raise LabError("the lab needs root; without it, run: pytest -m 'not cluster'")
        self.down()
        release = os.environ.get("MRCTL_LAB_RELEASE") or RELEASES[0]
        base_image(release)
        try:
            self.folder.mkdir(parents=True)
            (self.folder / "release").write_text(release)
            make_key(self.key)
            self.network.create()
            self._start_apt_relay()
            self._write_inventory()
            with ThreadPoolExecutor() as pool:
                list(pool.map(Host.boot, [self._create(name) for name in (MASTER, *WORKERS)]))
        except BaseException:
            self.down()
            raise

    def down(self) -> None:
        for host in self.hosts.values():
            host.remove()
        self._apt_relay.kill()
        self.network.remove()
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def add(self, name: str, release: str | None = None) -> Host:
        """Boot one more bare host. The SSH configuration knows it; the inventory does not."""
        if name in self.hosts:
            raise LabError(f"the lab already has a host named {name}")
        host = self._create(name, release)
        host.boot()
        return host

    @contextmanager
    def extra_host(self, name: str, release: str | None = None) -> Iterator[Host]:
        try:
            yield self.add(name, release)
        finally:
            if name in self.hosts:
                self.hosts[name].remove()

    def _host(self, name: str, place: int) -> Host:
        return Host(name, self.ssh_config, place, self.network, self.folder / f"hosts/{place}-{name}")

    def _create(self, name: str, release: str | None = None) -> Host:
        with self.key.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # several test runs may share the lab
            taken = {host.place for host in self.hosts.values()}
            host = self._host(name, min(set(range(10, 100)) - taken))
            host.create(
                release=release or self.release,
                public_key=self.key.with_suffix(".pub").read_text().strip(),
                apt_conf=apt_conf(self.network.address(1)),
            )
            self._write_ssh_files()
        return host

    @property
    def _apt_relay(self) -> Cgroup:
        return Cgroup(f"{self.network.bridge}.apt")

    def _start_apt_relay(self) -> None:
        """The hosts' only way out."""
        listen = f"TCP-LISTEN:{RELAY_PORT},bind={self.network.address(1)},fork,reuseaddr"
        self._apt_relay.start(
            ["socat", "-b131072", listen, mirror_socket()],
            log=self.folder / "apt-relay.log",
        )

    def _write_ssh_files(self) -> None:
        hosts = self.hosts.values()
        keys = []
        for host in hosts:
            with suppress(FileNotFoundError):  # another test run is removing it
                keys.append(f"{host.address} {host.host_key}\n")
        _replace(self.known_hosts, "".join(keys))
        names = "".join(f"Host {host.name}\n  HostName {host.address}\n" for host in hosts)
        # With BindAddress, ssh fails once the lab is gone, instead of taking the default route.
        common = f"""\
Host *
  User {USER}
  IdentityFile {self.key}
  IdentitiesOnly yes
  UserKnownHostsFile {self.known_hosts}
  StrictHostKeyChecking yes
  BindAddress {self.network.address(1)}
  ConnectTimeout 10
"""
        _replace(self.ssh_config, names + common)

    def _write_inventory(self) -> None:
        workers = "\n".join(WORKERS)
        self.inventory.write_text(f"""\
[master]
{MASTER}

[workers]
{workers}

[all:vars]
ansible_ssh_common_args=-F {self.ssh_config}
ansible_become=true
# Each host sees the whole machine's memory, and has only a share of it.
hadoop_node_memory_mb=6144
hadoop_container_memory_mb=4096
""")


def _replace(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(text)
    draft.replace(path)
