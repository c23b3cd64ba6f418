"""The machines of a `vagrant up`, in the place of the lab's hosts."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.lab.host import Login


class _LacksTheRest:
    def __getattr__(self, name: str) -> None:
        if name.startswith("_"):
            raise AttributeError(name)
        pytest.skip(f"needs the lab's own hosts (for `{name}`), and not Vagrant's")


@dataclass(frozen=True)
class Machine(Login, _LacksTheRest):
    address: str


@dataclass(frozen=True)
class VagrantLab(_LacksTheRest):
    folder: Path
    user = "vagrant"

    @property
    def inventory(self) -> Path:
        return self.folder / "hosts.ini"

    @property
    def ssh_config(self) -> Path:
        return self.folder / ".vagrant/ssh_config"

    @property
    def mrctl_home(self) -> Path:
        return self.folder / ".vagrant/mrctl"

    @property
    def hosts(self) -> dict[str, Machine]:
        if not self.inventory.exists():
            return {}
        line = self.inventory.read_text().partition("\nvagrant_addresses=")[2].splitlines()[0]
        return {name: Machine(name, self.ssh_config, address) for name, address in json.loads(line).items()}

    @property
    def nodes(self) -> list[Machine]:
        return list(self.hosts.values())

    @property
    def master(self) -> Machine:
        return self.nodes[0]

    @property
    def workers(self) -> list[Machine]:
        return self.nodes[1:]
