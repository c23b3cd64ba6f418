"""A lab host whose sshd the tests may set up as they like, and SSH configurations that lead to it."""

import itertools
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from mrctl_cluster.record import SshTarget
from tests.lab.host import Host
from tests.lab.lab import Lab

_ports = itertools.count(2201)


@dataclass(frozen=True)
class Setup:
    lab: Lab
    host: Host
    folder: Path

    @property
    def known_hosts(self) -> Path:
        return self.folder / "known hosts"

    def target(self, text: str = "", *, name: str = "gw", key: Path | None = None) -> SshTarget:
        """`text` comes first in the configuration, and so wins over the defaults."""
        config = self.folder / "config"
        config.write_text(f"""\
{text}
Host gw
  HostName {self.host.address}
Host *
  User {self.lab.user}
  IdentityFile {key or self.lab.key}
  UserKnownHostsFile "{self.known_hosts}"
""")
        return SshTarget(name, ("-F", str(config)))

    def new_key(
        self, name: str, kind: str = "ed25519", passphrase: str = "", *, allowed: bool = True
    ) -> Path:
        key = self.folder / name
        subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", key], check=True)
        if allowed:
            self.host.ssh("cat >> .ssh/authorized_keys", input=Path(f"{key}.pub").read_text())
        return key

    def sshd(self, *options: str) -> int:
        """Start one more sshd, with these options. Returns its port."""
        port = next(_ports)
        flags = " ".join(f"-o '{option}'" for option in options)
        self.host.ssh(f"sudo /usr/sbin/sshd -p {port} -o PidFile=none {flags}")
        self.host.ssh(f"until ss -ltn | grep -q ':{port} '; do sleep 0.05; done")
        return port


@pytest.fixture(scope="module")
def bastion(lab: Lab) -> Iterator[Host]:
    with lab.extra_host("bastion") as host:
        yield host


@pytest.fixture
def setup(lab: Lab, bastion: Host, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Setup:
    """The lab's host keys are known, and there is no agent."""
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    setup = Setup(lab, bastion, tmp_path)
    setup.known_hosts.write_text(lab.known_hosts.read_text())
    return setup
