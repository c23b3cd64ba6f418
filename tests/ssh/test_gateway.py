"""Commands and sockets on a gateway, through a jump host, on a link that is slow and breaks."""

import itertools
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrctl_cluster.errors import MrctlError, UnreachableError
from mrctl_cluster.ssh import Gateway, Prompts
from tests.ssh.conftest import Setup
from tests.ssh.relay import Relay, quick_to_give_up


@pytest.fixture
def link(setup: Setup) -> Iterator[Relay]:
    with Relay(setup.host.address, delay_s=0.02) as relay:
        yield relay


@pytest.fixture
def news() -> list[str]:
    return []


@pytest.fixture
def gateway(setup: Setup, link: Relay, news: list[str], request: pytest.FixtureRequest) -> Iterator[Gateway]:
    text = f"""\
Host jump
  HostName 127.0.0.1
  Port {link.port}
  HostKeyAlias {setup.host.address}
Host gw
  HostName {setup.lab.master.address}
  ProxyJump jump
  {"".join(quick_to_give_up(request))}
"""
    with Gateway(setup.target(text), prompts=Prompts(notify=news.append)) as gateway:
        yield gateway


def test_arguments_stay_text(gateway: Gateway) -> None:
    words = ["a b", "$(id)", "it's", "*", "", "é\n;", os.fsdecode(b"\xff")]
    assert gateway.run(["printf", "%s|", *words]).stdout == os.fsencode("|".join([*words, ""]))


def test_three_large_streams_do_not_block_each_other(gateway: Gateway) -> None:
    data = os.urandom(1 << 20)
    done = gateway.run(["sh", "-c", "yes | head -c 6000000 >&2; cat; echo end >&2; exit 3"], stdin=[data] * 8)
    assert (done.status, done.stdout == data * 8, done.stderr[-6:]) == (3, True, "y\nend\n")
    assert gateway.run(["head", "-c", "2"], stdin=itertools.repeat(b"ab" * 4096)).stdout == b"ab"


def test_more_commands_at_once_than_sshd_allows(gateway: Gateway) -> None:
    with ThreadPoolExecutor(25) as pool:
        answers = pool.map(lambda n: gateway.run(["sh", "-c", f"sleep 0.2; echo {n}"]).stdout, range(25))
    assert list(map(int, answers)) == list(range(25))


def test_lines_come_early_and_closing_frees_the_channel(gateway: Gateway) -> None:
    for _ in range(12):
        lines = gateway.lines(["sh", "-c", "while echo first; do sleep 0.05; done"])
        assert next(lines) == b"first\n"
        lines.close()
    with pytest.raises(MrctlError, match="status 2") as caught:
        list(gateway.lines(["ls", "/missing"]))
    assert "/missing" in caught.value.detail


def test_a_socket_starts_at_the_gateway(gateway: Gateway) -> None:
    assert gateway.open_socket("localhost", 22).makefile().readline().startswith(b"SSH-2.0")
    with pytest.raises(ConnectionError):
        gateway.open_socket("localhost", 1)


@pytest.mark.parametrize("fault", ["cut", "silence"])
def test_the_call_after_a_drop_reconnects(gateway: Gateway, link: Relay, news: list[str], fault: str) -> None:
    lines = gateway.lines(["sh", "-c", "printf 'whole\\nhalf'; sleep 20"])
    assert next(lines) == b"whole\n"
    link.refusing = True
    getattr(link, fault)()
    with pytest.raises(UnreachableError, match="was lost"):
        next(lines)
    threading.Timer(0.6, setattr, (link, "refusing", False)).start()
    assert gateway.run(["echo", "back"]).stdout == b"back\n"
    assert news == ["The connection to gw was lost. Reconnecting...", "Connected to gw again."]


def test_a_link_that_stays_down_ends_in_one_error(gateway: Gateway, link: Relay) -> None:
    gateway.connect()
    gateway.reconnect_s = 1
    link.refusing = True
    link.cut()
    with pytest.raises(UnreachableError, match="cannot reach gw"):
        gateway.run(["true"])
