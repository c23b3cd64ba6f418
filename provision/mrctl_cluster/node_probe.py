"""What only a login on a host can tell: its services, its disks and its interpreters. It needs no sudo."""

from __future__ import annotations

import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field

from mrctl_cluster import node_shell
from mrctl_cluster.record import SshTarget

_PATIENCE_S = 20
_SCRIPT = r"""
version() { command -v "$1" >/dev/null && echo "version $1 $("$@" 2>&1 | head -n 2 | tr '\n' ' ')"; }
version java -version & version python3 -V & version perl -e 'printf "%vd", $^V' & version php -v &
version ruby -v & version gawk --version & version Rscript --version & version node -v &
version gcc -dumpfullversion &
for unit in /etc/systemd/system/hadoop-*.service; do
  [ -e "$unit" ] && name=${unit##*/hadoop-} &&
    echo "unit ${name%.service} $(systemctl is-active "${unit##*/}")"
done
folders=$(grep -o 'file://[^,<]*' /etc/hadoop/conf/hdfs-site.xml | sed 's|^file://||; s|/hdfs/[a-z]*$||')
df -Pk /var/log /tmp $folders |
  while read -r _ _ used free _ mount; do echo "disk $used $free $mount"; done
wait; echo done
"""


@dataclass
class Survey:
    failure: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # as `systemctl is-active` says
    disks: dict[str, tuple[int, int]] = field(default_factory=dict)  # bytes used and free, by mount point


class Probe:
    """It starts at once, and works while the caller does something else."""

    def __init__(self, target: SshTarget, ssh_options: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            node_shell.argv(
                target, shlex.join(["sh", "-c", _SCRIPT]), [*ssh_options, *node_shell.UNATTENDED]
            ),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def result(self, *, hurry: bool) -> Survey:
        try:
            output, errors = self._process.communicate(timeout=1 if hurry else _PATIENCE_S)
        except subprocess.TimeoutExpired:
            return Survey("timed out")
        if not output.endswith(b"done\n"):
            return Survey((errors.decode(errors="replace").strip().splitlines() or ["no reason given"])[-1])
        return parse(output.decode(errors="replace"))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


def parse(text: str) -> Survey:
    survey = Survey()
    for line in text.splitlines():
        match line.split(" ", 3):
            case ["version", name, *words]:
                found = re.search(r"\d+(\.\d+)+", " ".join(words))
                survey.versions[name] = found[0] if found else "broken"
            case ["unit", name, state]:
                survey.units[name] = state
            case ["disk", used, free, mount] if used.isdigit() and free.isdigit():
                survey.disks[mount] = (int(used) << 10, int(free) << 10)
    return survey
