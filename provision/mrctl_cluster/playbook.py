"""Running one of the bundled playbooks, and following it."""

from __future__ import annotations

import codecs
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from mrctl_cluster.bundled import bundled
from mrctl_cluster.errors import MrctlError, UsageError
from mrctl_cluster.failures import Failure, explain

ACCEPT_NEW = "-oStrictHostKeyChecking=accept-new"

# The user's environment may override these.
_TUNING = {
    "ANSIBLE_PIPELINING": "true",
    "ANSIBLE_FORKS": "25",
    "ANSIBLE_PYTHON_INTERPRETER": "auto_silent",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "ignore",  # the group `gateway` is optional
    "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml",
    "ANSIBLE_INTERNAL_POLL_INTERVAL": "0.005",
    "PYTHONWARNINGS": "ignore",
}


@dataclass
class Outcome:
    changes: int = 0
    report: dict[str, Any] = field(default_factory=dict)  # what the playbook gave to `set_stats`
    error: MrctlError | None = None


@dataclass(frozen=True, kw_only=True)
class Ansible:
    inventory: Path
    on_stage: Callable[[str], None]
    verbose: bool = False  # Ansible's own output goes to stderr
    accept_new_host_keys: bool = False

    def run(self, playbook: str, variables: Mapping[str, str]) -> Outcome:
        # Ansible would expand `{{ }}` in a plain string.
        literals = {name: {"__ansible_unsafe": value} for name, value in variables.items()}
        argv = [*_tool("playbook"), f"--inventory={self.inventory}", f"--extra-vars={json.dumps(literals)}"]
        environment = self._environment()
        reading, writing = os.pipe()
        with tempfile.TemporaryFile() as log, open(reading, "rb") as events:
            try:
                process = subprocess.Popen(
                    [*argv, bundled("playbooks") / playbook],
                    env={**environment, "MRCTL_EVENTS_FD": str(writing)},
                    pass_fds=[writing],
                    stdin=subprocess.DEVNULL,
                    stdout=sys.stderr if self.verbose else log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # with a terminal, every host's ssh would ask at once
                )
            finally:
                os.close(writing)
            try:
                outcome, failures = self._follow(events)
                status = process.wait()
            finally:
                if process.poll() is None:
                    process.send_signal(signal.SIGTERM)  # it passes that on to its workers
                    process.wait()
            if failures:
                outcome.error = explain(failures)
            elif status:
                log.seek(0)
                outcome.error = UsageError(
                    "Ansible could not read the inventory or its own settings",
                    where=str(self.inventory),
                    detail=log.read().decode(errors="replace")[-3000:],
                    next_step=f"fix what it reports above; there are examples in {bundled('inventories')}",
                )
        return outcome

    def _follow(self, events: IO[bytes]) -> tuple[Outcome, list[Failure]]:
        outcome, failures, stage = Outcome(), [], ""
        for event in map(json.loads, events):
            match event.pop("event"):
                case "play":
                    self.on_stage(stage := event["name"])
                case "failure":
                    failures.append(Failure(stage=stage, **event))
                case "summary":
                    outcome = Outcome(**event)
                    break
        return outcome, failures

    def _environment(self) -> dict[str, str]:
        callbacks = ["mrctl_events", os.environ.get("ANSIBLE_CALLBACKS_ENABLED")]
        environment = {
            **_TUNING,
            **os.environ,
            "ANSIBLE_HOST_KEY_CHECKING": "true",
            "ANSIBLE_CALLBACKS_ENABLED": ",".join(filter(None, callbacks)),
            "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
        }
        if (sys.getfilesystemencoding(), sys.flags.utf8_mode) != ("utf-8", 0):  # Ansible insists on UTF-8
            environment["LC_ALL"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        if self.inventory.is_file() and self.inventory.read_bytes().startswith(codecs.BOM_UTF8):
            environment["ANSIBLE_INVENTORY_PLUGINS"] = str(bundled("playbooks") / "inventory_plugins")
            environment["ANSIBLE_INVENTORY_ENABLED"] = "yaml,ini_with_bom"
        if self.accept_new_host_keys:  # for ssh, the first value of an option counts
            environment["ANSIBLE_SSH_ARGS"] = f"{ACCEPT_NEW} {_configured_ssh_args(environment)}"
        return environment


def _tool(name: str) -> list[str]:
    """The Ansible that was installed with mrctl, whichever is on the PATH."""
    return [sys.executable, "-P", "-m", f"ansible.cli.{name}"]


def _configured_ssh_args(environment: Mapping[str, str]) -> str:
    argv = [*_tool("config"), "dump", "--type=connection", "--format=json", "ssh"]
    done = subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise UsageError(
            "Ansible could not read its settings", detail=done.stderr, next_step="fix ansible.cfg"
        )
    [plugin] = json.loads(done.stdout)
    return str(next(option["value"] for option in plugin["ssh"] if option["name"] == "ssh_args"))
