"""`cluster up` on hosts that are named on the command line, from the checks to an interrupted run."""

import json
import signal
from contextlib import ExitStack
from dataclasses import replace

import pytest

from mrctl_cluster import registry
from tests.provision.support import COUNTS, WORD_COUNT, WORDS, await_stage, passed

FILES = "sudo find /etc /opt /usr/local /var/lib -xdev -type f -printf '%p %T@\\n' | sort"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--master", "a"], "--master needs --workers"),
        (["--workers", "a"], "--workers needs --master"),
        (["--nodes", "2"], "--nodes needs --vagrant"),
        (["--vagrant", "-i", "x"], "-i and --vagrant each say where"),
        (["--vagrant", "--provider", "qemu"], "there is no provider qemu"),
        (["--master", "a", "--workers", "b,,c"], "'' is not a host"),
        (["--master", "{{ 1 }}", "--workers", "b"], "is not a host"),
        (["--master=-oProxyCommand=x", "--workers", "b"], "is not a host"),
        (["--master", "a:70000", "--workers", "b"], "is not a host"),
        (["--master", "me@a", "--workers", "you@a"], "two different logins"),
        (["--master", "a", "--workers", "a", "--name", "../x"], "cannot be a cluster's name"),
        (["--master", "a", "--workers", "a", "-F", "none"], "there is no file none"),
        (["--master", "a", "--workers", "a", "-K"], "-K got no password"),
    ],
)
def test_a_wrong_call_is_explained(mrctl, args, message):
    done = mrctl("cluster", "up", *args, env={"PATH": ""})  # without ssh, no mistake here could reach a host
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert list(mrctl.home.glob("inventories/*")) == []


def test_all_problems_are_told_at_once(lab, mrctl, tmp_path):
    names = ["up-used", "up-new", "up-sudo", "up-off"]
    config = tmp_path / "my {{ ssh }} config"
    config.write_text(
        f"Host up-new\n  UserKnownHostsFile {tmp_path}/none\nHost *\nInclude {lab.ssh_config}\n"
    )
    with ExitStack() as stack:
        used, _, sudo, off = (stack.enter_context(lab.extra_host(name)) for name in names)
        used.ssh("sudo touch /usr/local/bin/yarn")
        sudo.ssh("sudo sed -i s/NOPASSWD:// /etc/sudoers.d/lab")
        off.kill()
        done = mrctl("cluster", "up", "--master", names[0], "--workers", ",".join(names[1:]), "-F", config)
    assert done.returncode == 1
    for told in [
        "up-used: the host has files that mrctl did not install",
        "up-new: the SSH key of the host",
        "pass --accept-new-host-keys",
        "up-sudo: sudo wants a password\n  next:  pass -K",
        "up-off: the host does not answer",
    ]:
        assert told in done.stderr, done.stderr
    assert "] Install" not in done.stderr
    assert (registry.names(), list(mrctl.home.glob("inventories/*"))) == ([], [])


@pytest.mark.long
def test_from_a_check_through_interruptions_to_a_job(own_cluster, lab, mrctl, tmp_path):
    """On Debian 12, from a bundle. The gateway is a host of its own, and the master is behind a jump host."""
    config = tmp_path / "ssh_config"
    config.write_text(
        f"UserKnownHostsFile {tmp_path}/known_hosts\nStrictHostKeyChecking ask\n"
        f"Host up-head\n  ProxyJump up-jump\nHost *\nInclude {lab.ssh_config}\n"
    )
    passed(mrctl("cluster", "bundle", "bundle.tgz"))
    offline = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    variables = mrctl.home / "inventories/up-head/group_vars/all.yml"
    variables.parent.mkdir(parents=True)
    variables.write_text("hadoop_node_memory_mb: 4096\n")
    hosts = ("--master", "ops@up-head:22", "--workers", "up-head", "--gateway", "up-door", "-F", config)
    up = ("cluster", "up", *hosts, "--hadoop-archive", "bundle.tgz")

    with ExitStack() as stack:
        head, door, _ = (
            stack.enter_context(lab.extra_host(name, "bookworm"))
            for name in ("up-head", "up-door", "up-jump")
        )
        bare = head.ssh(FILES).stdout
        preview = passed(mrctl(*up, "--check", "--accept-new-host-keys", env=offline))
        assert b"/etc/hadoop/conf/hdfs-site.xml, new" in preview.stdout
        assert head.ssh(FILES).stdout == bare
        assert [path for path in mrctl.home.rglob("*") if path.is_file()] == [variables]
        assert len((tmp_path / "known_hosts").read_text().splitlines()) == 3

        with mrctl.start(*up, env=offline) as first:
            await_stage(first, "] Install")
            for second in (mrctl, replace(mrctl, home=tmp_path / "a colleague's")):
                refused = second("cluster", "up", *hosts, env=offline)
                assert "another mrctl command is changing cluster up-head" in refused.stderr
            first.send_signal(signal.SIGINT)
        assert first.returncode == 130
        with mrctl.start(*up, env=offline) as again:
            await_stage(again, "] Start")
            again.kill()
        passed(mrctl(*up, env=offline))

        assert registry.load().gateway.host == "up-door"
        assert door.ssh("systemctl list-units --no-legend --state=running 'hadoop-*'").stdout == ""
        assert passed(mrctl(*WORD_COUNT, input=WORDS)).stdout == COUNTS

        (tmp_path / "bundle.tgz").unlink()
        variables.write_text(variables.read_text() + "hadoop_core_site: {io.file.buffer.size: 12345}\n")
        stored = (mrctl.home / "clusters/up-head.json").read_bytes()
        preview = passed(mrctl("cluster", "up", "--check", env=offline)).stdout.decode()
        assert "+    <value>12345</value>" in preview
        assert "restart hadoop-namenode" in preview
        assert "hdfs-site.xml" not in preview
        assert "12345" not in head.ssh("cat /etc/hadoop/conf/core-site.xml").stdout
        assert (mrctl.home / "clusters/up-head.json").read_bytes() == stored
        assert list((tmp_path / "cache").rglob("*.?ar")) == []

        gone = passed(mrctl("cluster", "destroy", "--yes", "--json"))
        assert json.loads(gone.stdout) == {"name": "up-head", "hosts": ["up-door", "up-head"]}
        assert [*mrctl.home.glob("archives/*"), *mrctl.home.glob("inventories/*/*")] == [variables.parent]
