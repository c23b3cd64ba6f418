import json

import pytest

from mrctl.units import MB
from tests.jobs.support import ok


def usage_of(mrctl, *options):
    ok(mrctl("run", *options, input=b"x\n"))
    events = map(json.loads, ok(mrctl("jobs", "events", "@", "--json")).splitlines())
    (usage,) = (event["usage"] for event in events if event["event"] == "task")
    return usage


def test_each_script_has_its_own_cpu_time_and_peak(mrctl):
    busy = """perl -e '$x = "a" x 1e8; 1 while (times)[0] < 0.2; print "k\\n"'"""

    usage = usage_of(mrctl, "--mapper", busy, "--reducer", "sleep 0.2")

    assert usage["map_cpu"] > usage["mapper_cpu"] >= 0.19 > usage["reducer_cpu"]
    assert usage["reduce_seconds"] >= 0.2
    assert 95 * MB < usage["mapper_peak"] < 220 * MB
    assert 0 < usage["reducer_peak"] < 4 * MB  # far below the Python that started it


@pytest.mark.parametrize("command", ["{}", "{}; true"])
def test_a_script_smaller_than_the_runtime_is_measured_too(mrctl, command):
    script = "perl -e 'vec($x, 6e6, 8) = 1; select undef, undef, undef, 0.5'"

    assert 7 * MB < usage_of(mrctl, "--mapper", command.format(script))["mapper_peak"] < 16 * MB
