import pytest

from mrctl.compare.figures import estimate, within_noise
from mrctl.compare.portions import WholeInput
from mrctl.compare.timing import Timing
from mrctl.units import GB, MB


@pytest.mark.parametrize(
    ("first", "second", "is_noise"),
    [
        ([1.0, 1.2, 1.1], [1.15, 1.05, 1.3], True),
        ([1.0, 1.0, 1.0], [1.02, 1.02, 1.02], True),
        ([1.0, 1.5], [1.6, 2.1], True),
        ([0.9, 1.05, 1.14], [1.31, 1.33, 1.37], False),
        ([1.0, 1.02, 1.01], [1.2, 1.22, 1.19], False),
        ([1.0, 1.1, 1.0, 1.1, 1.0], [2.0, 2.1, 2.0, 2.1, 19.0], False),
    ],
)
def test_a_difference_must_stand_out_from_the_spread(first, second, is_noise):
    assert within_noise(first, second) == within_noise(second, first) == is_noise


@pytest.mark.parametrize(
    ("calls", "reducers", "seconds_per_mb"), [(1, 1, 0.2 + 0.1), (5, 1, 0.08 + 0.1), (32, 2, 0.05 + 0.05)]
)
def test_only_the_cost_of_bytes_grows_and_is_shared_among_tasks(calls, reducers, seconds_per_mb):
    def runs(mb):
        usage = {"map_seconds": 0.5 + 0.2 * mb, "map_cpu": 0.2 * mb, "reduce_seconds": 0.1 * mb}
        return mb * MB, [Timing(6 + 0.3 * mb, usage)]

    found = estimate(runs(2), runs(16), WholeInput(GB, calls), 4, reducers)

    assert (found.fixed_seconds, found.seconds) == pytest.approx((6, 6 + 1024 * seconds_per_mb))
