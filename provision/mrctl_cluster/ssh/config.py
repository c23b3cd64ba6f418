"""A host's settings, as `ssh -G` works them out from the command line, `Host`, `Match` and `Include`."""

import hashlib
import os
import pwd
import re
import shlex
import socket
import subprocess

from mrctl_cluster.errors import UsageError
from mrctl_cluster.record import SshTarget

_CONNECT_TIMEOUT_S = 10.0


class HostConfig:
    def __init__(self, target: SshTarget) -> None:
        self.target = target
        done = openssh(["ssh", "-G", "-T", *target.args, "--", target.host])
        if done.returncode:
            raise UsageError(
                f"ssh does not accept the settings for {target.host}",
                detail=done.stderr,
                next_step="correct the host's name or the SSH configuration",
            )
        self._settings: dict[str, list[str]] = {}
        for line in done.stdout.splitlines():
            key, _, value = line.partition(" ")
            self._settings.setdefault(key, []).append(value)
        self.hostname = self.get("hostname")
        self.port = int(self.get("port"))
        self.user = self.get("user")
        self.timeout_s = float(self.get("connecttimeout") or 0) or _CONNECT_TIMEOUT_S

    @property
    def ssh_command(self) -> str:
        """What the user can type to try the same login."""
        return shlex.join(["ssh", *self.target.args, self.target.host])

    @property
    def file_args(self) -> list[str]:
        """`-F FILE`, the one option that ssh passes on to its jumps."""
        args = list(self.target.args)
        for i in reversed(range(len(args))):
            if args[i].startswith("-F"):
                return args[i : i + 2] if args[i] == "-F" else [args[i]]
        return []

    def raw(self, key: str) -> str:
        return self._settings.get(key, [""])[0]

    def get(self, key: str) -> str:
        """Empty if it is not set, or set to `none`."""
        return "" if self.raw(key) == "none" else self.raw(key)

    def is_on(self, key: str) -> bool:
        return self.get(key) not in ("", "no", "false")

    def paths(self, key: str) -> list[str]:
        # Several paths on a line come unquoted, so only a space before / or ~ can part them.
        listed = (path for line in self._settings.get(key, []) for path in re.split(r" (?=[/~])", line))
        return [
            os.path.expanduser(os.path.expandvars(self.expand(path))) for path in listed if path != "none"
        ]

    def expand(self, text: str) -> str:
        """Fill in the `%` tokens of ssh_config(5), which `ssh -G` leaves in some settings."""
        if "%" not in text:
            return text
        me, here = pwd.getpwuid(os.getuid()), socket.gethostname()
        tokens = {
            "%": "%",
            "C": hashlib.sha1(f"{here}{self.hostname}{self.port}{self.user}".encode()).hexdigest(),
            "d": me.pw_dir,
            "h": self.hostname,
            "i": str(me.pw_uid),
            "j": self.get("proxyjump"),
            "k": self.get("hostkeyalias") or self.target.host,
            "L": here.partition(".")[0],
            "l": here,
            "n": self.target.host.rpartition("@")[2],
            "p": str(self.port),
            "r": self.user,
            "u": me.pw_name,
        }
        return re.sub("%(.)", lambda found: tokens.get(found[1], found[0]), text)


def openssh(argv: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="surrogateescape"
        )
    except FileNotFoundError:
        raise UsageError(
            f"{argv[0]} is not installed", next_step="install OpenSSH's client (on Debian: openssh-client)"
        ) from None
