"""Just past each limit of docs/jobs.md. Those of a script that never ends are in tests/faults."""

import os

import pytest

from mrctl.job import inputs
from mrctl.job.spec import JobSpec
from mrctl_cluster.errors import UsageError
from tests.jobs.support import failed, write


@pytest.mark.parametrize(
    ("size", "options", "expected"),
    [
        (4097 << 20, "--file big", "the limit is 4.0 GB"),
        (500_001, "--input big --split-size 1", "call its mapper more than 500,000 times"),
        (0, "--reducer cat --reducers 10001", "a number up to 10,000"),
    ],
)
def test_a_job_that_is_too_large_never_starts(mrctl, tmp_path, size, options, expected):
    with open(tmp_path / "big", "wb") as sparse:
        sparse.truncate(size)

    result = mrctl("run", "--mapper", "cat", *options.split(), env={"TMPDIR": str(tmp_path)})

    assert expected in failed(result, 2)
    assert os.listdir(tmp_path) == ["big"]
    assert not (mrctl.home / "jobs").exists()


def test_too_many_input_files(tmp_path, monkeypatch):
    def sources():
        return inputs.Inputs(JobSpec(str(tmp_path), "cat", inputs=(".",)), None, None, "").sources()

    monkeypatch.setattr(inputs, "MAX_FILES", 3)
    write(tmp_path, dict.fromkeys("abc", ""))
    assert len(sources()) == 3

    write(tmp_path, {"d": ""})
    with pytest.raises(UsageError, match="the input has more than 3 files"):
        sources()


@pytest.mark.parametrize(
    ("mapper", "expected"),
    [
        ('truncate -s 65M "$MRCTL_OOB/large"', "side results exceed 64.0 MB"),
        ('cd "$MRCTL_OOB" && seq 1001 | xargs touch', "or 1,000 names"),
        ("seq -f reporter:counter:Seen,%g,1 10001 >&2", "more than 10,000 different counters"),
    ],
)
def test_a_script_that_reports_too_much(mrctl, tmp_path, mapper, expected):
    assert expected in failed(mrctl("run", "--mapper", mapper, "--output", "out", input=b"a\n"))
    assert os.listdir(tmp_path) == []
