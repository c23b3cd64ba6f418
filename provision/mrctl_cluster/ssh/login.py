"""Proving who the user is: agent, key files and certificates in ssh's order, then typed answers."""

import base64
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial

import paramiko
from paramiko.agent import AgentSSH
from paramiko.pkey import PublicBlob

from mrctl_cluster.errors import MrctlError
from mrctl_cluster.ssh.config import HostConfig
from mrctl_cluster.ssh.prompts import Prompts

_TRIES = 3


class _Agent(AgentSSH):
    """paramiko's own agent client knows `SSH_AUTH_SOCK` only, and not `IdentityAgent`."""

    def __init__(self, config: HostConfig) -> None:
        super().__init__()
        self._socket = socket.socket(socket.AF_UNIX)
        with suppress(OSError, KeyError, paramiko.SSHException):  # no agent is no error
            path = config.raw("identityagent") or "SSH_AUTH_SOCK"
            if path != "none":
                self._socket.connect(
                    os.environ[path] if path == "SSH_AUTH_SOCK" else config.paths("identityagent")[0]
                )
                self._connect(self._socket)  # type: ignore[attr-defined]

    def close(self) -> None:
        self._socket.close()


class Login:
    """It keeps an unlocked key and a password that worked, so that a reconnection asks nothing."""

    def __init__(self, config: HostConfig, prompts: Prompts) -> None:
        self._config = config
        self._ask = None if config.is_on("batchmode") else prompts.ask_secret
        self._unlocked: dict[str, paramiko.PKey] = {}
        self._password: str | None = None
        self._notes: list[str] = []

    def authenticate(self, transport: paramiko.Transport) -> None:
        self._notes = []
        allowed = ["publickey", "keyboard-interactive", "password"]
        with closing(_Agent(self._config)) as agent:
            for attempt in self._attempts(transport, agent, allowed):
                try:
                    allowed[:] = attempt()  # a server that wants a second factor names it
                except paramiko.BadAuthenticationType as error:
                    allowed[:] = error.allowed_types
                except paramiko.AuthenticationException:
                    pass
                if transport.is_authenticated():
                    return
                if not transport.is_active():
                    self._notes.append("The server hung up; with many keys in the agent, set IdentitiesOnly.")
                    break
        config = self._config
        raise MrctlError(
            f"{config.target.host} refused the login as {config.user}",
            detail="\n".join(self._notes),
            next_step=f"check that `{config.ssh_command}` works, and `ssh-add` the key that it uses",
        )

    def _attempts(
        self, transport: paramiko.Transport, agent: _Agent, allowed: list[str]
    ) -> Iterator[Callable[[], list[str]]]:
        config, ask = self._config, self._ask
        if config.is_on("pubkeyauthentication"):
            for key in self._keys(agent, lambda: "publickey" in allowed):
                if "publickey" not in allowed:
                    break
                yield partial(transport.auth_publickey, config.user, key)
        if ask is None:
            return
        if self._password is None:
            for _ in range(_TRIES):
                if "keyboard-interactive" in allowed and config.is_on("kbdinteractiveauthentication"):
                    yield partial(
                        transport.auth_interactive,
                        config.user,
                        lambda _title, _text, questions: [ask(question) for question, _echo in questions],
                    )
        for _ in range(_TRIES):
            if "password" in allowed and config.is_on("passwordauthentication"):
                self._password = self._password or ask(f"{config.user}@{config.hostname}'s password: ")
                yield partial(transport.auth_password, config.user, self._password, fallback=False)
                self._password = None  # it was refused, or this would not have been resumed

    def _keys(self, agent: _Agent, wanted: Callable[[], bool]) -> Iterator[paramiko.PKey]:
        files = [path.removesuffix(".pub") for path in self._config.paths("identityfile")]
        named = {_public_blob(f"{path}{suffix}.pub"): path for path in files for suffix in ("", "-cert")}
        held = sorted(agent.get_keys(), key=lambda key: key.blob not in named)
        for agent_key in held:
            if agent_key.blob in named or not self._config.is_on("identitiesonly"):
                yield from self._with_certificates(agent_key, named.get(agent_key.blob))
        in_agent = {named.get(key.blob) for key in held}
        locked = []
        for path in files:
            if path not in in_agent and os.path.isfile(path):
                try:
                    yield from self._with_certificates(self._unlocked.get(path) or _load(path, None), path)
                except paramiko.PasswordRequiredException:
                    locked.append(path)
                except (paramiko.SSHException, OSError) as error:
                    self._notes.append(f"The key {path} cannot be used: {error}.")
        for path in locked:
            if wanted() and (key := self._unlock(path)):
                yield from self._with_certificates(key, path)

    def _with_certificates(self, key: paramiko.PKey, path: str | None) -> Iterator[paramiko.PKey]:
        for certificate in [*self._config.paths("certificatefile"), *([f"{path}-cert.pub"] if path else [])]:
            # A certificate holds its key's fields, which follow the name of the key's type.
            fields = key.asbytes()[4 + len(key.get_name()) :]
            if fields in _public_blob(certificate):
                key.public_blob = PublicBlob.from_file(certificate)
                yield key
        key.public_blob = None
        yield key

    def _unlock(self, path: str) -> paramiko.PKey | None:
        if self._ask is None:
            self._notes.append(f"The key {path} needs a passphrase, and there is no terminal to ask on.")
            return None
        for _ in range(_TRIES):
            passphrase = self._ask(f"Enter passphrase for key '{path}': ")
            if not passphrase:
                return None
            with suppress(paramiko.SSHException):
                return self._unlocked.setdefault(path, _load(path, passphrase))
        self._notes.append(f"The passphrase did not open the key {path}.")
        return None


def _load(path: str, passphrase: str | None) -> paramiko.PKey:
    # PKey.from_path would load the key twice, which costs an RSA key tenths of a second.
    for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
        try:
            return kind.from_private_key_file(path, passphrase)
        except paramiko.PasswordRequiredException:
            raise
        except (paramiko.SSHException, ValueError, IndexError):
            continue
    raise paramiko.SSHException("it is no Ed25519, ECDSA or RSA key in OpenSSH's or PEM format")


def _public_blob(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return base64.b64decode(file.read().split()[1])
    except (OSError, IndexError, ValueError):
        return b""
