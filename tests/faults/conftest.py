import random

import pytest

from tests.faults.support import Counting


@pytest.fixture
def counting(tmp_path):
    chance = random.Random(11)
    text = "".join(f"word{chance.randrange(50_000)}\n" for _ in range(400_000)).encode()
    (tmp_path / "words").write_bytes(text)
    return Counting(text)
