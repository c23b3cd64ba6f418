"""A private network that leads nowhere but to this machine."""

from dataclasses import dataclass
from pathlib import Path

from tests.lab.shell import run


@dataclass(frozen=True)
class Network:
    """Place 1 on it is this machine; each other place is a network namespace."""

    number: int

    @property
    def bridge(self) -> str:
        return f"mrlab{self.number}"

    def address(self, place: int) -> str:
        return f"10.213.{self.number}.{place}"

    def address6(self, place: int) -> str:
        return f"fd6d:7263:{self.number}::{place}"

    def namespace(self, place: int) -> Path:
        return Path("/run/netns") / self._link(place)

    def create(self) -> None:
        run("ip", "link", "add", self.bridge, "address", self._mac(1), "type", "bridge")
        Path(f"/proc/sys/net/ipv4/conf/{self.bridge}/forwarding").write_text("0")
        run("ip", "address", "add", f"{self.address(1)}/24", "dev", self.bridge)
        run("ip", "link", "set", self.bridge, "up")

    def remove(self) -> None:
        _remove_link(self.bridge)

    def plug(self, place: int) -> None:
        link = self._link(place)
        run("ip", "netns", "add", link)
        # The same MAC at each boot keeps the peers' ARP caches right.
        peer = ("peer", "name", "eth0", "address", self._mac(place), "netns", link)
        run("ip", "link", "add", link, "type", "veth", *peer)
        run("ip", "link", "set", link, "master", self.bridge, "up")
        inside = ("nsenter", f"--net={self.namespace(place)}", "ip")
        run(*inside, "address", "add", f"{self.address(place)}/24", "dev", "eth0")
        run(*inside, "address", "add", f"{self.address6(place)}/64", "dev", "eth0", "nodad")
        run(*inside, "link", "set", "lo", "up")
        run(*inside, "link", "set", "eth0", "up")
        run(*inside, "route", "add", "default", "via", self.address(1))

    def unplug(self, place: int) -> None:
        """The namespace goes too, and with it the host's firewall rules, as at a real power-off."""
        _remove_link(self._link(place))
        if self.namespace(place).exists():
            run("ip", "netns", "delete", self._link(place))

    def _link(self, place: int) -> str:
        return f"{self.bridge}-{place}"

    def _mac(self, place: int) -> str:
        return f"02:6d:72:00:{self.number:02x}:{place:02x}"


def _remove_link(name: str) -> None:
    if Path("/sys/class/net", name).exists():
        run("ip", "link", "delete", name)
