"""The spec of a recorded job, to run it again."""

from __future__ import annotations

import os
from typing import Any

from mrctl.job.record import Record
from mrctl.job.spec import JobSpec
from mrctl_cluster.errors import UsageError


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
    if any(name == "-" or name.startswith("/dev/") for name in fields["inputs"]):
        raise UsageError(
            f"job {record.id} read its input from a pipe", next_step="pipe it into `mrctl run` again"
        )
    if output is not None:
        is_local = not output.startswith(("hdfs:", "tag://"))
        fields.update(
            output=os.path.abspath(os.path.expanduser(output)) if is_local else output, overwrite=False
        )
    return JobSpec(**{**fields, "overwrite": overwrite or fields["overwrite"]})
