import os

import pytest

from mrctl.task.processes import from_proc, from_ps


@pytest.mark.parametrize("read", [from_proc, from_ps])
def test_both_sources_see_this_process(read):
    held = b"x" * (100 << 20)

    (own,) = (usage for usage in read() if usage.pid == os.getpid())

    assert own.session == os.getsid(0)
    assert len(held) < own.resident < 50 * len(held)
