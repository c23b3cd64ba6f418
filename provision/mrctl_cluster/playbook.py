"""Running one of the bundled playbooks, and following it."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self

from mrctl_cluster import inventory_files, registry, roster
from mrctl_cluster.bundled import bundled
from mrctl_cluster.errors import MrctlError, UsageError
from mrctl_cluster.failures import Failure, explain

# The user's environment may override these.
_TUNING = {
    "ANSIBLE_PIPELINING": "true",
    "ANSIBLE_FORKS": "100",  # Ansible starts no more than there are hosts
    "ANSIBLE_PYTHON_INTERPRETER": "auto_silent",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "ignore",  # the group `gateway` is optional
    "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml",
    "ANSIBLE_INTERNAL_POLL_INTERVAL": "0.005",
    "PYTHONWARNINGS": "ignore",
}


@dataclass(frozen=True, kw_only=True)
class Change:
    """What one task changed on one host, or would."""

    host: str
    task: str
    details: dict[str, str]  # the files and services that it names, in a check with the lines that differ


@dataclass
class Outcome:
    changes: list[Change] = field(default_factory=list)
    report: dict[str, Any] = field(default_factory=dict)  # what the playbook gave to `set_stats`
    tasks: int = 0  # each counts once for each host that ran it
    failures: list[Failure] = field(default_factory=list)
    error: MrctlError | None = None

    def or_raise(self) -> Self:
        if self.error:
            raise self.error
        return self


@dataclass(frozen=True, kw_only=True)
class Ansible:
    name: str  # the cluster's
    inventory: Path
    on_stage: Callable[[str], None]
    on_warning: Callable[[str], None] = lambda _text: None
    verbose: bool = False  # Ansible's own output goes to stderr
    accept_new_host_keys: bool = False
    sudo_password: str | None = field(default=None, repr=False)

    def run(
        self, playbook: str, variables: Mapping[str, object], *, check: bool = False, only: Sequence[str] = ()
    ) -> Outcome:
        """With `check`, nothing is changed, and the outcome tells what would be. `only` names hosts."""
        changed = roster.load(self.name) != roster.Roster()
        argv = [
            *_tool("playbook"),
            f"--inventory={self.inventory}",
            *([f"--inventory={registry.roster_path(self.name)}"] if changed else []),
            f"--extra-vars={json.dumps({name: _literal(value) for name, value in variables.items()})}",
            *(["--check", "--diff"] if check else []),
            *([f"--limit={','.join(only)}"] if only else []),
            *([] if self.sudo_password is None else ["--ask-become-pass"]),  # with no terminal, on stdin
        ]
        with self._environment() as environment, tempfile.TemporaryFile() as log, ExitStack() as stack:
            reading, writing = os.pipe()
            events = stack.enter_context(open(reading, "rb"))
            try:
                process = subprocess.Popen(
                    [*argv, bundled("playbooks") / playbook],
                    env={**environment, "MRCTL_EVENTS_FD": str(writing)},
                    pass_fds=[writing],
                    stdin=subprocess.PIPE,
                    stdout=sys.stderr if self.verbose else log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # with a terminal, every host's ssh would ask at once
                )
            finally:
                os.close(writing)
            try:
                assert process.stdin
                with suppress(BrokenPipeError), process.stdin as stdin:
                    stdin.write(os.fsencode(f"{self.sudo_password or ''}\n"))
                outcome = self._follow(events)
                status = process.wait()
            finally:
                if process.poll() is None:
                    process.send_signal(signal.SIGTERM)  # it passes that on to its workers
                    process.wait()
            if outcome.failures:
                outcome.error = explain(outcome.failures)
            elif status:
                log.seek(0)
                outcome.error = self._broke_off(status, log.read().decode(errors="replace")[-3000:])
        return outcome

    def _broke_off(self, status: int, said: str) -> MrctlError:
        if status < 0:
            return MrctlError(
                f"Ansible was ended by signal {-status}",
                next_step="run the command again; it goes on from here",
            )
        return UsageError(
            "Ansible could not read the inventory or its own settings",
            where=str(self.inventory),
            detail=said,
            next_step=f"fix what it reports above; there are examples in {bundled('inventories')}",
        )

    def _follow(self, events: IO[bytes]) -> Outcome:
        outcome, stage = Outcome(), ""
        for event in map(json.loads, events):
            match event.pop("event"):
                case "play":
                    self.on_stage(stage := event["name"])
                case "warning":
                    self.on_warning(event["text"])
                case "change":
                    outcome.changes.append(Change(**event))
                case "failure":
                    outcome.failures.append(Failure(stage=stage, **event))
                case "summary":
                    outcome.report, outcome.tasks = event["report"], event["tasks"]
                    break
        return outcome

    @contextmanager
    def _environment(self) -> Iterator[dict[str, str]]:
        callbacks = ["mrctl_events", os.environ.get("ANSIBLE_CALLBACKS_ENABLED")]
        plugins = [
            str(bundled("playbooks") / "inventory_plugins"),
            os.environ.get("ANSIBLE_INVENTORY_PLUGINS"),
        ]
        environment = {
            **_TUNING,
            **os.environ,
            "ANSIBLE_HOST_KEY_CHECKING": "true",
            "ANSIBLE_CALLBACKS_ENABLED": ",".join(filter(None, callbacks)),
            "ANSIBLE_INVENTORY_PLUGINS": os.pathsep.join(filter(None, plugins)),
            "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
            **inventory_files.ansible_settings(self.inventory),
        }
        if (sys.getfilesystemencoding(), sys.flags.utf8_mode) != ("utf-8", 0):  # Ansible insists on UTF-8
            environment["LC_ALL"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        with tempfile.TemporaryDirectory() as folder:
            # Ansible shares connections by the host's name, and two clusters may each have a `master`.
            environment["ANSIBLE_SSH_CONTROL_PATH_DIR"] = folder
            if self.accept_new_host_keys and (ssh := shutil.which("ssh")):
                _write_accepting_ssh(Path(folder, "ssh"), ssh)
                environment["PATH"] = folder + os.pathsep + environment.get("PATH", os.defpath)
            yield environment


def _tool(name: str) -> list[str]:
    """The Ansible that was installed with mrctl, whichever is on the PATH."""
    return [sys.executable, "-P", "-m", f"ansible.cli.{name}"]


def _literal(value: object) -> object:
    """Ansible would expand `{{ }}` in a plain string."""
    if isinstance(value, str | Path):
        return {"__ansible_unsafe": str(value)}
    if isinstance(value, Mapping):
        return {name: _literal(each) for name, each in value.items()}
    return [_literal(each) for each in value] if isinstance(value, list | tuple) else value


def _write_accepting_ssh(path: Path, ssh: str) -> None:
    """ssh hands no option on to its jumps, but starts them under its own name: so they come here too."""
    path.write_text(
        f'#!/usr/bin/env bash\nexec -a "$0" {shlex.quote(ssh)} -oStrictHostKeyChecking=accept-new "$@"\n'
    )
    path.chmod(0o700)
