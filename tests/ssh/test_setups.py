"""What `ssh` reaches, mrctl reaches: configurations, logins and host keys, against real sshd."""

import subprocess
import time
from pathlib import Path

import pytest

from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError
from mrctl_cluster.record import SshTarget
from mrctl_cluster.ssh import Gateway, Prompts
from tests.ssh.conftest import Setup
from tests.ssh.relay import Relay

ACCEPT = Prompts(accept_new_host_keys=True)


def hostname(target: SshTarget, prompts: Prompts | None = None) -> str:
    with Gateway(target, prompts=prompts) as gateway:
        return gateway.run(["uname", "-n"]).stdout.decode().strip()


def refusal(target: SshTarget, prompts: Prompts | None = None) -> MrctlError:
    with pytest.raises(MrctlError) as caught:
        hostname(target, prompts)
    return caught.value


def keygen(*args: str | Path) -> str:
    return subprocess.run(["ssh-keygen", *args], check=True, capture_output=True, text=True).stdout


def test_include_match_port_and_hashed_known_hosts(setup: Setup) -> None:
    port = setup.sshd()
    (setup.folder / "more").write_text(
        f"Match originalhost edge\n  HostName {setup.host.address}\n  Port {port}"
    )
    setup.known_hosts.write_text(f"[{setup.host.address}]:{port} {setup.host.host_key}\n")
    keygen("-H", "-f", setup.known_hosts)
    assert hostname(setup.target(f"Include {setup.folder}/more", name="edge")) == "bastion"


def test_a_chain_of_jumps_over_a_slow_link_with_every_key_new(setup: Setup) -> None:
    setup.known_hosts.write_text("")
    with Relay(setup.host.address, delay_s=0.03) as link:
        route = f"{setup.lab.user}@127.0.0.1:{link.port},{setup.lab.workers[0].address}"
        target = setup.target(
            f"Host far\n  HostName {setup.lab.master.address}\n  ProxyJump {route}", name="far"
        )
        assert "--accept-new-host-keys" in refusal(target).next_step
        assert hostname(target, ACCEPT) == "master"
        assert hostname(target) == "master"
    assert len(setup.known_hosts.read_text().splitlines()) == 3


def test_proxy_command(setup: Setup) -> None:
    proxy = f"ProxyCommand ssh -F {setup.lab.ssh_config} -W %h:%p bastion"
    assert hostname(setup.target(proxy, name=setup.lab.master.address)) == "master"


def test_a_jump_that_leads_nowhere_passes_on_its_reason(setup: Setup) -> None:
    error = refusal(setup.target("Host far\n  HostName 127.0.0.1\n  Port 1\n  ProxyJump gw", name="far"))
    assert "cannot reach far" in error.what
    assert "Connection refused" in error.detail


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_a_key_with_a_passphrase(setup: Setup, kind: str) -> None:
    target = setup.target(key=setup.new_key("locked", kind, "open sesame"))
    assert "needs a passphrase" in refusal(target).detail
    answers = ["open sesame", "wrong"]
    assert hostname(target, Prompts(ask_secret=lambda _: answers.pop())) == "bastion"
    assert not answers


def test_a_broken_key_file_is_named(setup: Setup) -> None:
    key = setup.new_key("broken")
    key.write_text(key.read_text(), "utf-16")
    assert f"The key {key} cannot be used" in refusal(setup.target(key=key)).detail


def test_an_agent_by_environment_and_by_setting(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    key, agent_socket = setup.new_key("held", "rsa"), setup.folder / "agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", agent_socket], stdout=subprocess.DEVNULL) as agent:
        try:
            while not agent_socket.exists():
                time.sleep(0.01)
            monkeypatch.setenv("SSH_AUTH_SOCK", str(agent_socket))
            subprocess.run(["ssh-add", "-q", key], check=True)
            key.unlink()
            none = setup.folder / "none"
            assert hostname(setup.target(key=none)) == "bastion"
            assert "refused the login" in refusal(setup.target("IdentitiesOnly yes", key=none)).what
            assert hostname(setup.target("IdentitiesOnly yes", key=Path(f"{key}.pub"))) == "bastion"
            monkeypatch.delenv("SSH_AUTH_SOCK")
            assert hostname(setup.target(f"IdentityAgent {agent_socket}", key=none)) == "bastion"
        finally:
            agent.terminate()


@pytest.mark.parametrize("methods", ["password", "publickey,keyboard-interactive"])
def test_a_password_alone_or_as_a_second_factor(setup: Setup, methods: str) -> None:
    setup.host.ssh("sudo chpasswd", input=f"{setup.lab.user}:lab password\n")
    port = setup.sshd(f"AuthenticationMethods {methods}", "KbdInteractiveAuthentication yes")
    target = setup.target(f"Port {port}")
    assert f"refused the login as {setup.lab.user}" in refusal(target).what
    assert hostname(target, Prompts(ask_secret=lambda _: "lab password")) == "bastion"


def test_certificates_for_the_user_and_the_host(setup: Setup) -> None:
    authority, key = (setup.new_key(name, allowed=False) for name in ("authority", "certified"))
    keygen("-s", authority, "-I", "user", "-n", setup.lab.user, f"{key}.pub")
    (setup.folder / "host.pub").write_text(setup.host.host_key)
    keygen("-s", authority, "-I", "host", "-h", "-n", setup.host.address, setup.folder / "host.pub")
    for name in ("authority.pub", "host-cert.pub"):
        (setup.host.root / "etc/ssh" / name).write_bytes((setup.folder / name).read_bytes())
    port = setup.sshd("TrustedUserCAKeys /etc/ssh/authority.pub", "HostCertificate /etc/ssh/host-cert.pub")
    setup.known_hosts.write_text(f"@cert-authority * {Path(f'{authority}.pub').read_text()}")
    assert hostname(setup.target(f"Port {port}", key=key)) == "bastion"
    assert "not known" in refusal(setup.target(f"Port {port}\nHostKeyAlias other", key=key)).what
    setup.known_hosts.write_text(f"@cert-authority * {Path(f'{key}.pub').read_text()}")
    assert "not known" in refusal(setup.target(f"Port {port}", key=key)).what


def test_an_unknown_key_is_shown_asked_about_and_remembered(setup: Setup) -> None:
    setup.known_hosts.write_text("# no line end")
    target = setup.target("HashKnownHosts yes")
    fingerprint = keygen("-l", "-f", setup.host.root / "etc/ssh/ssh_host_ed25519_key.pub").split()[1]
    assert fingerprint in refusal(target).what
    assert "not accepted" in refusal(target, Prompts(confirm_host_key=lambda *_: False)).what
    assert hostname(target, Prompts(confirm_host_key=lambda _, shown: fingerprint in shown)) == "bastion"
    assert setup.host.address not in setup.known_hosts.read_text()
    subprocess.run(["ssh", "-oStrictHostKeyChecking=yes", *target.args, target.host, "true"], check=True)


@pytest.mark.parametrize("jumping", [False, True])
def test_a_changed_key_is_refused_whatever_the_flag(setup: Setup, jumping: bool) -> None:
    wrong = f"{setup.host.address} {setup.lab.master.host_key}\n"
    setup.known_hosts.write_text(wrong)
    far = f"Host far\n  HostName {setup.lab.master.address}\n  ProxyJump gw"
    error = refusal(setup.target(far, name="far" if jumping else "gw"), ACCEPT)
    assert "has changed" in error.what
    assert not isinstance(error, UnreachableError)
    assert setup.known_hosts.read_text() == wrong


def test_a_revoked_key_is_refused(setup: Setup) -> None:
    setup.known_hosts.write_text(f"{setup.known_hosts.read_text()}@revoked * {setup.host.host_key}\n")
    assert "revoked" in refusal(setup.target(), ACCEPT).what


def test_a_closed_port_and_a_bad_configuration(setup: Setup) -> None:
    assert "cannot reach gw over SSH (Connection refused)" in refusal(setup.target("Port 1")).what
    assert "loop" in refusal(setup.target("Host a\n  ProxyJump b\nHost *\n  ProxyJump a")).what
    error = refusal(setup.target("Nonsense yes"))
    assert isinstance(error, UsageError)
    assert "nonsense" in error.detail.lower()


def test_a_server_that_forwards_nothing_says_so(setup: Setup) -> None:
    target = setup.target(f"Port {setup.sshd('AllowTcpForwarding no')}")
    with Gateway(target) as gateway, pytest.raises(MrctlError, match="does not forward"):
        gateway.open_socket("localhost", 22)
