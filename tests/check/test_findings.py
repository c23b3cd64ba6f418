import json
import shlex

import pytest

from tests.check.jobs import CORRECT, DATA, SCRIPTS, TWINS
from tests.jobs.support import write


@pytest.fixture
def check(mrctl, tmp_path):
    def run(options, scripts, *more):
        files = {**DATA, **SCRIPTS, **scripts}
        write(tmp_path, {name: text.replace("$PWD", str(tmp_path)) for name, text in files.items()})
        return mrctl("check", *(shlex.split(options) if isinstance(options, str) else options), *more)

    return run


def assert_silent(result):
    assert (result.returncode, result.stdout.decode(), result.stderr) == (0, "", "")


@pytest.mark.parametrize("twins", TWINS.values(), ids=TWINS)
def test_a_fault_is_found_and_its_twin_passes(check, twins, tmp_path):
    result = check(*twins.side(0), "--json")

    assert result.returncode == 1, result.stderr
    (finding,) = json.loads(result.stdout)["findings"]
    assert finding["kind"] == twins.kind
    assert twins.says in json.dumps(finding)
    assert finding["option"] == (twins.option and twins.option.replace("$PWD", str(tmp_path)))
    assert sum(len(shown["lines"]) + shown["more"] for shown in finding["input"]) <= 20
    assert len({tuple(shown["lines"]) for shown in finding["results"]}) == (
        1 if twins.kind == "failure" else 2
    )
    assert_silent(check(*twins.side(1)))


@pytest.mark.parametrize("job", CORRECT.values(), ids=CORRECT)
def test_a_correct_job_passes_in_silence(check, job, tmp_path):
    assert_silent(check(*job))
    assert (tmp_path / "stop.txt").read_text() == DATA["stop.txt"]
