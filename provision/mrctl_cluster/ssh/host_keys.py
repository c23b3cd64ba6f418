"""Is this the host that the user means? `ssh-keygen -F` searches `known_hosts`, hashes and wildcards too."""

import base64
import os
import shlex
import time
from fnmatch import fnmatchcase
from typing import NamedTuple

import paramiko

from mrctl_cluster.errors import MrctlError
from mrctl_cluster.ssh.config import HostConfig, openssh
from mrctl_cluster.ssh.prompts import Prompts

_CERTIFICATE = "-cert-v01@openssh.com"


class _Line(NamedTuple):
    marker: str  # "", "@cert-authority" or "@revoked"
    kind: str
    base64: str
    file: str


class KnownHost:
    def __init__(self, config: HostConfig) -> None:
        self._config = config
        self._bare_name = config.get("hostkeyalias") or config.hostname
        plain = config.port == 22 or config.get("hostkeyalias")
        self._name = self._bare_name if plain else f"[{config.hostname}]:{config.port}"
        self._lines = self._look_up(self._name)

    def prefer(self, algorithms: tuple[str, ...]) -> list[str]:
        """A host has several keys and shows the first that is asked for, so ask for a known one first."""
        kinds = {line.kind for line in self._lines if not line.marker}
        ordered = sorted(algorithms, key=lambda name: ("ssh-rsa" if "rsa" in name else name) not in kinds)
        if any(line.marker == "@cert-authority" for line in self._lines):
            return [name + _CERTIFICATE for name in ordered] + ordered
        return ordered

    def verify(self, key: paramiko.PKey, prompts: Prompts) -> None:
        shown = f"{key.get_name()} {key.fingerprint}"
        if key.get_base64() in self._keys("@revoked"):
            raise MrctlError(
                f"the host key of {self._name} is marked as revoked ({shown})",
                next_step="ask the host's administrator for a new key",
            )
        if key.get_base64() in self._keys("") or self._is_certified(key):
            return
        if known := [line for line in self._lines if not line.marker]:
            removal = shlex.join(["ssh-keygen", "-R", self._name, "-f", known[0].file])
            raise MrctlError(
                f"the host key of {self._name} has changed, so someone else may be answering (now {shown})",
                where=known[0].file,
                next_step=f"if the host was reinstalled, forget its old key: {removal}",
            )
        # Like ssh, take a key that is known for the same host on the default port.
        if not any(
            not old.marker and old.base64 == key.get_base64() for old in self._look_up(self._bare_name)
        ):
            self._ask(shown, prompts)
            self._remember(key, prompts)

    def _keys(self, marker: str) -> set[str]:
        return {line.base64 for line in self._lines if line.marker == marker}

    def _look_up(self, name: str) -> list[_Line]:
        lines = []
        for file in self._config.paths("userknownhostsfile") + self._config.paths("globalknownhostsfile"):
            if not os.path.isfile(file):
                continue
            for text in openssh(["ssh-keygen", "-F", name, "-f", file]).stdout.splitlines():
                fields = text.split()
                marker = fields.pop(0) if text.startswith("@") else ""
                if len(fields) >= 3 and not text.startswith("#"):
                    lines.append(_Line(marker, fields[1], fields[2], file))
        return lines

    def _is_certified(self, key: paramiko.PKey) -> bool:
        """paramiko takes a host certificate without a look at who signed it."""
        from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
        from cryptography.hazmat.primitives import serialization

        if key.public_blob is None:
            return False
        try:
            line = key.public_blob.key_type.encode() + b" " + base64.b64encode(key.public_blob.key_blob)
            certificate = serialization.load_ssh_public_identity(line)
            if not isinstance(certificate, serialization.SSHCertificate):
                return False
            certificate.verify_cert_signature()
        except (ValueError, InvalidSignature, UnsupportedAlgorithm):
            return False
        signer = certificate.signature_key().public_bytes(
            serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
        )
        return (
            signer.split()[1].decode() in self._keys("@cert-authority") - self._keys("@revoked")
            and certificate.type is serialization.SSHCertificateType.HOST
            and not certificate.critical_options
            and certificate.valid_after <= time.time() < certificate.valid_before
            and any(fnmatchcase(self._bare_name.encode(), name) for name in certificate.valid_principals)
        )

    def _ask(self, shown: str, prompts: Prompts) -> None:
        policy = self._config.get("stricthostkeychecking")
        if prompts.accept_new_host_keys or policy in ("accept-new", "false"):
            return
        if policy == "ask" and prompts.confirm_host_key:
            if prompts.confirm_host_key(self._name, shown):
                return
            raise MrctlError(
                f"the host key of {self._name} was not accepted",
                next_step="ask the host's administrator for the key's fingerprint",
            )
        raise MrctlError(
            f"the host key of {self._name} is not known ({shown})",
            next_step="if that is the host's key, run this again with --accept-new-host-keys",
        )

    def _remember(self, key: paramiko.PKey, prompts: Prompts) -> None:
        files = self._config.paths("userknownhostsfile")
        if not files or files[0] == os.devnull:
            return
        name = paramiko.HostKeys.hash_host(self._name) if self._config.is_on("hashknownhosts") else self._name
        try:
            os.makedirs(os.path.dirname(files[0]) or ".", 0o700, exist_ok=True)
            with open(files[0], "a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                gap = "" if file.read() in (b"", b"\n") else "\n"
                file.write(f"{gap}{name} {key.get_name()} {key.get_base64()}\n".encode())
        except OSError as error:
            prompts.notify(f"Could not add the key of {self._name} to {files[0]}: {error.strerror}.")
        else:
            prompts.notify(f"Added the key of {self._name} to {files[0]}.")
