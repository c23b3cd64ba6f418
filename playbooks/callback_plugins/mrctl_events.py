"""Tells `mrctl cluster` what happens, one JSON object a line. Plain `ansible-playbook` does not load it."""

import json
import os
import re

from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: mrctl_events
type: notification
short_description: Report plays, changes, failures and the summary to the file descriptor in MRCTL_EVENTS_FD
description: Report plays, changes, failures and the summary to the file descriptor in MRCTL_EVENTS_FD.
"""

COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "mrctl_events"
    CALLBACK_NEEDS_ENABLED = True

    _checking = False  # such a play goes on after a failure only to find the other problems

    def _send(self, event, **fields):
        try:
            with open(int(os.environ["MRCTL_EVENTS_FD"]), "w", closefd=False) as stream:
                print(json.dumps({"event": event, **fields}, default=str), file=stream)
        except BrokenPipeError:  # mrctl was killed, and its lock on the cluster is gone with it
            os._exit(1)

    def _send_failure(self, result, unreachable):
        items = [item for item in result.result.get("results", []) if isinstance(item, dict)]
        for part in [item for item in items if item.get("failed")] or [result.result]:
            self._send(
                "failure",
                host=result.host.get_name(),
                task=result.task.name,
                message=str(part.get("msg", "")),
                output=str(
                    part.get("stderr") or part.get("module_stderr") or part.get("module_stdout") or ""
                ),
                unreachable=unreachable,
            )

    def v2_playbook_on_play_start(self, play):
        self._checking = play.get_name().startswith("Check")
        self._send("play", name=play.get_name())

    def v2_runner_on_ok(self, result):
        found = result.result
        if result.task.name.startswith("Warn") and found.get("msg"):
            self._send("warning", text=str(found["msg"]).strip())
        if found.get("changed"):
            diffs = found.get("diff") if result.task.diff and not result.task.no_log else None
            self._send(
                "change",
                host=result.host.get_name(),
                task=result.task.name,
                subjects=[*found.get("paths", []), *found.get("started", [])],
                diff=COLOUR.sub("", self._get_diff(diffs)) if diffs else "",
            )

    def v2_runner_on_failed(self, result, ignore_errors=False):
        if self._checking or not ignore_errors:
            self._send_failure(result, unreachable=False)

    def v2_runner_on_unreachable(self, result):
        if self._checking or not result.task.ignore_unreachable:
            self._send_failure(result, unreachable=True)

    def v2_playbook_on_stats(self, stats):
        self._send("summary", tasks=sum(stats.ok.values()), report=stats.custom.get("_run", {}))
