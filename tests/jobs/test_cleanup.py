"""What a sweep removes, and what it spares."""

import os
import time

import pytest

from mrctl.job.events import FAILED, SUCCEEDED, Finished
from mrctl.job.ledger import Ledger
from mrctl.job.output import Output
from mrctl.job.record import JobFolder, Record
from mrctl.storage.local import LocalStore
from tests.jobs.support import write


class DiskJanitor:
    def store(self, record):
        return LocalStore()

    def stop(self, folder, succeeded):
        pass

    def sweep(self, running, everything):
        pass


def recorded(root, job_id, state, output=None):
    """A job that has ended in this state and is tidy. Without a state, its driver was killed."""
    folder = JobFolder(f"{root}/jobs/{job_id}")
    parts_dir = output.draft(job_id) if output else f"{root}/store/results/{job_id}"
    spec = {"cwd": str(root)}
    folder.save(Record(job_id, "", "run", 0, "", spec, f"{root}/store/work/{job_id}", parts_dir, output))
    if state:
        folder.emit(Finished(state))
        folder.mark("tidy")
    return folder


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_what_a_task_wrote_after_its_jobs_end_is_swept(tmp_path):
    recorded(tmp_path, "0000000a", SUCCEEDED)
    recorded(tmp_path, "0000000b", FAILED)
    recorded(tmp_path, "0000000c", SUCCEEDED, Output(f"{tmp_path}/store/out"))
    late = [*(f"work/0000000{n}/report" for n in "abc"), "results/0000000b/part", "_mrctl-0000000c/part"]
    kept = ["out/part", "results/0000000a/part", "work/0000000d/of an unknown job"]
    write(tmp_path / "store", dict.fromkeys([*late, *kept], ""))

    Ledger(f"{tmp_path}/jobs", DiskJanitor()).sweep()

    assert files_in(tmp_path / "store") == kept


def test_an_old_job_is_forgotten_with_its_result_but_not_its_output(tmp_path):
    old = [
        recorded(tmp_path, "0000000a", SUCCEEDED),
        recorded(tmp_path, "0000000b", SUCCEEDED, Output(f"{tmp_path}/store/out")),
    ]
    recorded(tmp_path, "0000000c", SUCCEEDED)
    write(
        tmp_path / "store", dict.fromkeys(["out/part", "results/0000000a/part", "results/0000000c/part"], "")
    )
    for folder in old:
        os.utime(folder.path, (0, time.time() - 31 * 86400))

    Ledger(f"{tmp_path}/jobs", DiskJanitor()).sweep()

    assert os.listdir(tmp_path / "jobs") == ["0000000c"]
    assert files_in(tmp_path / "store") == ["out/part", "results/0000000c/part"]


def test_nobody_waits_for_an_end_that_cannot_be_recorded(tmp_path, monkeypatch):
    def on_a_full_disk(folder, event):
        with open("/dev/full", "wb", buffering=0) as file:
            file.write(b"event")

    recorded(tmp_path, "0000000a", None)
    write(tmp_path / "store", {"work/0000000a/run": ""})
    monkeypatch.setattr(JobFolder, "emit", on_a_full_disk)

    with pytest.raises(OSError, match="No space left"):
        next(Ledger(f"{tmp_path}/jobs", DiskJanitor()).events("0000000a", 0, follow=True))
    assert files_in(tmp_path / "store") == []
