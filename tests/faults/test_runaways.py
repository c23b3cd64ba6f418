"""Scripts that never end, or that leave something running."""

import random
import subprocess

import pytest

from tests.jobs.support import eventually, failed, ok, report


def test_endless_stderr(either):
    message = failed(either("run", "--mapper", "yes 'retrying, as ever' >&2", input=b"x\n"))

    assert "the mapper wrote 1.0 GB to stderr" in message
    assert "    retrying, as ever\n" in message
    assert len(ok(either("jobs", "logs"))) < 300_000


@pytest.mark.parametrize(("options", "limit"), [([], "2.0 GB"), (["--reducer", "cat"], "256.0 MB")])
def test_an_endless_line(mrctl, tmp_path, options, limit):
    message = failed(mrctl("run", "--mapper", "cat /dev/zero", *options, "--output", "out", input=b"x\n"))

    assert f"a line of more than {limit}" in message
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def sleeper():
    """A child's command. None may be left afterwards, here or on a lab host."""
    command = f"sleep 9{random.SystemRandom().randrange(10**6)}"
    yield command
    eventually(lambda: subprocess.run(["pgrep", "-f", command], capture_output=True).returncode == 1)


def test_a_child_that_holds_no_output_is_ended_and_one_that_prints_is_heard(either, sleeper):
    mapper = f"{sleeper} >/dev/null & setsid {sleeper} >/dev/null & (sleep 1; echo late) & cat"

    assert ok(either("run", "--mapper", mapper, input=b"x\n")) == b"x\nlate\n"


@pytest.mark.parametrize("child", ["setsid {}", "(while :; do : {}; done)"])
def test_a_child_that_holds_the_output_is_named(mrctl, sleeper, child):
    result = mrctl("run", "--mapper", f"{child.format(sleeper)} & cat", "--timeout", "3s", input=b"x\n")

    assert "left a child that held its output open" in failed(result)
    assert report(mrctl, "jobs", "show")["status"] == "waiting for a child that the script left behind"


def test_a_crash_does_not_wait_for_a_child(mrctl, sleeper):
    result = mrctl("run", "--mapper", f"setsid {sleeper} & sleep 0.2; exit 3", input=b"x\n")

    assert "exited with status 3" in failed(result)
