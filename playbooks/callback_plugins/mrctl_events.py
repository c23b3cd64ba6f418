"""Tells `mrctl cluster` what happens, one JSON object a line. Plain `ansible-playbook` does not load it."""

import difflib
import json
import os

from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: mrctl_events
type: notification
short_description: Report plays, changes, failures and the summary to the file descriptor in MRCTL_EVENTS_FD
description: Report plays, changes, failures and the summary to the file descriptor in MRCTL_EVENTS_FD.
"""


def differences(diffs):
    """By file, the lines that differ. A new file is only named, and so is an action."""
    for diff in diffs if isinstance(diffs, list) else [diffs]:
        subject = str(diff.get("after_header") or diff.get("before_header") or "").removesuffix(" (content)")
        before, after = (lines_of(diff.get(side)) for side in ("before", "after"))
        if diff.get("prepared"):
            yield from ((line, "") for line in str(diff["prepared"]).strip().splitlines())
        elif subject and not before and after:
            yield f"{subject}, new", ""
        elif lines := list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]:
            yield (
                subject or "in detail",
                "\n".join("..." if line.startswith("@@") else line for line in lines),
            )


def lines_of(side):
    if isinstance(side, dict):
        return [f"{name}: {value}" for name, value in side.items()]
    return str(side or "").splitlines()


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "mrctl_events"
    CALLBACK_NEEDS_ENABLED = True

    _unannounced = None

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
        self._unannounced = play.get_name()

    def v2_playbook_on_task_start(self, task, is_conditional):
        if self._unannounced:  # a play without hosts is no stage
            self._send("play", name=self._unannounced)
            self._unannounced = None

    def v2_runner_on_ok(self, result):
        found = result.result
        if result.task.name.startswith("Warn") and found.get("msg"):
            self._send("warning", text=str(found["msg"]).strip())
        if found.get("changed"):
            details = dict(differences(found.get("diff") or [])) if result.task.diff else {}
            for subject in found.get("paths", []):
                if f"{subject}, new" not in details:
                    details.setdefault(subject, "")
            self._send("change", host=result.host.get_name(), task=result.task.name, details=details)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        if not ignore_errors:
            self._send_failure(result, unreachable=False)

    def v2_runner_on_unreachable(self, result):
        if not result.task.ignore_unreachable:
            self._send_failure(result, unreachable=True)

    def v2_playbook_on_stats(self, stats):
        self._send("summary", tasks=sum(stats.ok.values()), report=stats.custom.get("_run", {}))
