"""Tells `mrctl cluster` what happens, one JSON object a line. Plain `ansible-playbook` does not load it."""

import json
import os

from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: mrctl_events
type: notification
short_description: Report plays, failures and the summary to the file descriptor in MRCTL_EVENTS_FD
description: Report plays, failures and the summary to the file descriptor in MRCTL_EVENTS_FD.
"""


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "mrctl_events"
    CALLBACK_NEEDS_ENABLED = True

    def _send(self, event, **fields):
        with open(int(os.environ["MRCTL_EVENTS_FD"]), "w", closefd=False) as stream:
            print(json.dumps({"event": event, **fields}, default=str), file=stream)

    def _send_failure(self, result, unreachable):
        self._send(
            "failure",
            host=result.host.get_name(),
            task=result.task.name,
            message=str(result.result.get("msg", "")),
            output=str(result.result.get("stderr") or result.result.get("module_stderr") or ""),
            unreachable=unreachable,
        )

    def v2_playbook_on_play_start(self, play):
        self._send("play", name=play.get_name())

    def v2_runner_on_failed(self, result, ignore_errors=False):
        if not ignore_errors:
            self._send_failure(result, unreachable=False)

    def v2_runner_on_unreachable(self, result):
        self._send_failure(result, unreachable=True)

    def v2_playbook_on_stats(self, stats):
        self._send("summary", changes=sum(stats.changed.values()), report=stats.custom.get("_run", {}))
