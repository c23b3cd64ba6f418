"""From Ansible's failed tasks to one error that says what to do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

_SSH_FAILED = "ssh failed: "  # how the checks pass on what ssh said
_KNOWN_CAUSES = {
    "REMOTE HOST IDENTIFICATION HAS CHANGED|Host key for .* has changed": (
        "the SSH key of the host, or of a jump host before it, has changed",
        "if you reinstalled the host, drop its old key with `ssh-keygen -R HOST`; if not, find out why",
    ),
    "Host key verification failed": (
        "the SSH key of the host, or of a jump host before it, is not known",
        "log in once with ssh to check it, or pass --accept-new-host-keys",
    ),
    r'(?s)Load key "(?P<file>[^"]+)": bad permissions.*Permission denied \(': (
        "ssh ignores the key {file}, since others may read it",
        "run `chmod 600` on it",
    ),
    r'(?s)Load key "(?P<file>[^"]+)": (invalid format|error in libcrypto).*Permission denied \(': (
        "ssh cannot read the key {file}",
        "name a private key in OpenSSH's format: UTF-8 without a BOM, with LF at the end of every line",
    ),
    r"Permission denied \(": (
        "the host refused the SSH login",
        "check the user name and your key; a key with a passphrase must be in your agent (ssh-add)",
    ),
    "Could not resolve hostname": (
        "the host's name does not resolve",
        "check its spelling, or give its address (in an inventory: ansible_host)",
    ),
    "Incorrect sudo password": (
        "sudo refused the password",
        "run this again with -K, and the login's password",
    ),
    "not in the sudoers|is not allowed to (run|execute)|sudo: (command )?not found": (
        "the login may not use sudo",
        "install sudo and add the login to its group (sudo or wheel), or log in as root",
    ),
    "sudo password|sudo: a password is required": (
        "sudo wants a password",
        "pass -K to type it, or give the login a NOPASSWD rule in sudoers",
    ),
    r"python[\d.]*: (command )?not found|interpreter .* was not found": (
        "the host has no Python",
        "install python3 there",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Failure:
    stage: str
    host: str
    task: str
    message: str
    output: str
    unreachable: bool


class _Problem(NamedTuple):
    what: str
    next_step: str
    evidence: str = ""


def explain(failures: Sequence[Failure]) -> MrctlError:
    """Each problem is told once, with its remedy and all the hosts that have it."""
    hosts: dict[tuple[str, str], set[str]] = {}
    evidence: dict[tuple[str, str], str] = {}
    for failure in failures:
        for problem in _problems(failure):
            hosts.setdefault(problem[:2], set()).add(failure.host)
            evidence.setdefault(problem[:2], problem.evidence)
    where = {problem: ", ".join(sorted(names - {"localhost"})) for problem, names in hosts.items()}

    kind = MrctlError
    if any(failure.unreachable or _SSH_FAILED in failure.message for failure in failures):
        kind = UnreachableError
    elif all(failure.stage.startswith("Check") for failure in failures):
        kind = UsageError  # the checks come before any change, so the call or the hosts' setup is at fault

    if len(hosts) == 1:
        [only] = hosts
        return kind(only[0], where=where[only], next_step=only[1], detail=evidence[only])
    lines = []
    for each in hosts:
        lines += [evidence[each], f"{where[each] or 'inventory'}: {each[0]}", f"  next:  {each[1]}"]
    return kind(
        f"there are {len(hosts)} problems, listed above",
        next_step="fix them, then run the command again",
        detail="\n".join(filter(None, lines)),
    )


def _problems(failure: Failure) -> list[_Problem]:
    lines = [line.strip() for line in failure.message.splitlines() if line.strip()] or ["no reason given"]
    if failure.unreachable:
        return [_known(failure.message) or _silent(lines[-1])]
    if failure.task.startswith(("Check", "Wait")) and len(lines) % 2 == 0 and not failure.output:
        return [_ours(what, remedy) for what, remedy in zip(lines[::2], lines[1::2], strict=True)]
    return [
        _known(failure.message + failure.output)
        or _Problem(
            f"the step '{failure.task}' failed: {' '.join(lines)[:600]}",
            "fix that and run the command again, which goes on from here; -v shows Ansible's output",
            "\n".join(failure.output.splitlines()[-20:]),
        )
    ]


def _ours(what: str, remedy: str) -> _Problem:
    """The playbooks' own checks give a line on what is wrong, then one on what to do."""
    if what.startswith(_SSH_FAILED):
        return _known(what) or _silent(what.removeprefix(_SSH_FAILED))
    return (what.startswith(("sudo failed: ", "Python failed: ")) and _known(what)) or _Problem(what, remedy)


def _known(words: str) -> _Problem | None:
    for pattern, (what, next_step) in _KNOWN_CAUSES.items():
        if found := re.search(pattern, words):
            return _Problem(what.format_map(found.groupdict()), next_step)
    return None


def _silent(words: str) -> _Problem:
    reason = words.rpartition("via ssh: ")[2]
    return _Problem(
        f"the host does not answer ({reason})", "check that it is on, and that your ssh reaches it"
    )
