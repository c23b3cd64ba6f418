"""Records that are old, too new or damaged."""

import json
import shutil
from pathlib import Path

import pytest

from mrctl.job.events import Finished, decode
from mrctl.job.record import JobFolder
from tests.jobs.support import failed, ok, parts, report, write


def test_a_record_of_format_1_opens_whole_and_runs_again(mrctl, tmp_path):
    """`format-1` is what mrctl 0.1.0 wrote for a local job, with the user's folder as HOME."""
    stored = Path(__file__).with_name("format-1")
    spec, job_id = map(json.loads((stored / "job.json").read_text()).get, ("spec", "id"))
    folder = shutil.copytree(stored, mrctl.home / "jobs" / job_id)
    for file in (folder / "job.json", folder / "events.jsonl"):
        file.write_text(file.read_text().replace("HOME", str(tmp_path)))
    write(tmp_path, {"in": "b\na\n"})

    shown = report(mrctl, "jobs", "show", "old")
    assert (shown["state"], shown["counters"]["G"]) == ("succeeded", {"n": 2})
    assert (shown["output"], shown["spec"]) == (str(tmp_path / "out"), spec | {"cwd": str(tmp_path)})
    assert b"map-0 ended" in ok(mrctl("jobs", "events", "old"))
    assert ok(mrctl("jobs", "logs", "old")) == b"== map-0 ==\nhi\n"
    ok(mrctl("jobs", "rerun", "old"))
    assert parts(tmp_path / "out") == [b"a\nb\n"]
    ok(mrctl("jobs", "purge", job_id))
    assert not folder.exists()


def test_damaged_and_newer_records_are_named_and_spoil_no_other(mrctl):
    damaged, newer, sound = (report(mrctl, "run", "--mapper", "cat")["id"] for _ in range(3))
    (mrctl.home / "jobs" / damaged / "job.json").write_text("{")
    record = mrctl.home / "jobs" / newer / "job.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), "format": 99}))

    assert [job["id"] for job in report(mrctl, "jobs", "list")] == [sound]
    assert "is damaged" in failed(mrctl("jobs", "show", damaged))
    assert "newer mrctl" in failed(mrctl("jobs", "show", newer))


@pytest.mark.parametrize("change", [{"format": 99}, {"created": None}, {"spec": {}}, {"name": 5}])
def test_a_name_never_falls_back_to_an_older_job(mrctl, change):
    older, newer = (report(mrctl, "run", "--mapper", "cat", "--name", "nightly")["id"] for _ in range(2))
    record = mrctl.home / "jobs" / newer / "job.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), **change}))

    assert newer in mrctl("jobs", "list").stderr
    for key in ("nightly", "@"):
        assert f"job {newer}" in failed(mrctl("jobs", "purge", key))
    assert report(mrctl, "jobs", "show", older[:6])["id"] == older
    latest = report(mrctl, "run", "--mapper", "cat", "--name", "nightly")["id"]
    assert report(mrctl, "jobs", "show", "nightly")["id"] == latest


def test_a_kept_result_that_lacks_a_part_is_not_printed(mrctl):
    ok(mrctl("run", "--mapper", 'rmdir "$MRCTL_OOB"; cat', input=b"a\n"))
    Path(ok(mrctl("jobs", "results", "--places")).decode().strip()).unlink()

    assert "has since been changed or removed" in failed(mrctl("jobs", "results"))


def test_an_option_of_a_newer_version_is_named(mrctl, tmp_path):
    write(tmp_path, {"in": ""})
    job_id = report(mrctl, "run", "--mapper", "cat", "--input", "in")["id"]
    record = mrctl.home / "jobs" / job_id / "job.json"
    record.write_text(record.read_text().replace('"spec": {', '"spec": {"turbo": true, '))

    assert "an option that this mrctl does not know: turbo" in failed(mrctl("jobs", "rerun"))


def test_damaged_events_are_passed_over_and_no_counter_is_taken_for_one(tmp_path):
    folder, finished = JobFolder(str(tmp_path)), Finished("succeeded", counters={"Spent": {"time": 5}})
    damage = '5\n\0\0\n{"time": 1.5, "event": "note", "txet": ""}\n{"time": 2.5, "event": "note", "te'
    (tmp_path / "events.jsonl").write_text(damage)

    folder.emit(finished)

    assert [decode(event) for event, _ in folder.events()] == [finished]
