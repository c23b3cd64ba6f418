"""`format-1` is the record that mrctl 0.1.0 wrote for a local job, with the user's folder as HOME."""

import json
import shutil
from pathlib import Path

from tests.jobs.support import ok, parts, report, write


def test_a_record_of_format_1_opens_whole_and_runs_again(mrctl, tmp_path):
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
