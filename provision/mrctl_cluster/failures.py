"""From Ansible's failed tasks to one error that says what to do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

_KNOWN_CAUSES = {
    "REMOTE HOST IDENTIFICATION HAS CHANGED|Host key for .* has changed": (
        "the host's SSH key has changed",
        "if you reinstalled the host, drop its old key with `ssh-keygen -R HOST`; if not, find out why",
    ),
    "Host key verification failed": (
        "the host's SSH key is not known",
        "log in once with ssh to check it; for any but a jump host, --accept-new-host-keys will do",
    ),
    r"Permission denied \(": (
        "the host refused the SSH login",
        "check ansible_user and your key; a key with a passphrase must be in your agent (ssh-add)",
    ),
    "sudo password|sudo: a password is required|not in the sudoers|sudo: (command )?not found": (
        "the login cannot use sudo without a password",
        "give it a NOPASSWD rule in sudoers, or set ansible_become_password in the inventory",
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


def explain(failures: Sequence[Failure]) -> MrctlError:
    """The first problem is the error; the others, and the evidence, are its detail."""
    hosts: dict[tuple[str, str], list[str]] = {}
    for failure in failures:
        for problem in _problems(failure):
            hosts.setdefault(problem, []).append(failure.host)
    (what, next_step), *others = hosts
    first = failures[0]
    detail = [f"{', '.join(hosts[problem])}: {problem[0]}\n  next:  {problem[1]}" for problem in others]
    # The checks come before any change, so what fails there is the call or the hosts' setup.
    kind = (
        UnreachableError
        if first.unreachable
        else UsageError
        if first.stage.startswith("Check")
        else MrctlError
    )
    return kind(
        what,
        where=", ".join(host for host in hosts[what, next_step] if host != "localhost"),
        next_step=next_step,
        detail="\n".join([*first.output.splitlines()[-20:], *detail]),
    )


def _problems(failure: Failure) -> list[tuple[str, str]]:
    for pattern, problem in _KNOWN_CAUSES.items():
        if re.search(pattern, failure.message + failure.output):
            return [problem]
    lines = [line.strip() for line in failure.message.splitlines() if line.strip()] or ["no reason given"]
    if failure.unreachable:
        reason = lines[-1].rpartition("via ssh: ")[2]
        return [(f"the host does not answer ({reason})", "check that it is on, and that your ssh reaches it")]
    if failure.task.startswith(("Check", "Wait")) and len(lines) % 2 == 0:  # our own: problem, then remedy
        return list(zip(lines[::2], lines[1::2], strict=True))
    return [
        (
            f"the step '{failure.task}' failed: {' '.join(lines)[:600]}",
            "fix that and run the command again, which goes on from here; -v shows Ansible's output",
        )
    ]
