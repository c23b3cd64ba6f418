"""mrctl as users install it. The `cluster` fixture provisions with the wheel's command, too."""

from dataclasses import replace
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_carries_and_finds_its_files(source, install, request, mrctl, tmp_path):
    command = (
        request.getfixturevalue("wheel_command") if source == "wheel" else install(f"git+{CHECKOUT.as_uri()}")
    )
    installed = replace(mrctl, command=command)

    advice = installed("cluster", "up").stderr
    example = Path(advice.partition("as in ")[2].partition(", and pass")[0])
    assert example.is_file()
    assert all(
        (example.parents[1] / "vagrant" / name).is_file() for name in ("Vagrantfile", "docker/Dockerfile")
    )
    assert example.is_relative_to(command.parents[1])

    (tmp_path / "hosts.ini").write_text("[workers]\na\n")
    assert "0 host(s) in the group `master`" in installed("cluster", "up", "-i", "hosts.ini").stderr
    assert installed("run", "--mapper", "cat", "--reducer", "cat", input=b"b\na\n").stdout == b"a\nb\n"
