"""The spec of a recorded job, to run it again."""

from __future__ import annotations

import os
import re
from typing import Any

from mrctl.job.places import local_path
from mrctl.job.record import Record
from mrctl.job.spec import JobSpec
from mrctl_cluster.errors import MrctlError, UsageError


def check_same_folder(record: Record) -> None:
    if not os.path.isdir(record.spec["cwd"]):
        command = "streaming" if record.kind == "streaming" else "run"
        raise UsageError(
            f"job {record.id} was started in {record.spec['cwd']}, which this machine does not have",
            next_step=f"rerun it on {record.client}, or start it anew with `mrctl {command}`",
        )


def spec_again(record: Record, output: str | None, overwrite: bool) -> JobSpec:
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in record.spec.items()
    }
    check_same_folder(record)
    if any(name == "-" or name.startswith("/dev/") for name in fields.get("inputs", ())):
        raise UsageError(
            f"job {record.id} read its input from a pipe", next_step="pipe it into `mrctl run` again"
        )
    if unknown := fields.keys() - JobSpec.__dataclass_fields__.keys():
        raise MrctlError(
            f"job {record.id} has an option that this mrctl does not know: {min(unknown)}",
            next_step="upgrade mrctl, or start it anew with `mrctl run`",
        )
    if output is not None:
        # A local path starts in the folder that the user is in now.
        is_plain = output not in ("", "-") and not re.match(r"hdfs:|\w+://", output)
        fields.update(output=local_path(output, os.getcwd()) if is_plain else output, overwrite=False)
    return JobSpec(**{**fields, "overwrite": overwrite or fields["overwrite"]})
