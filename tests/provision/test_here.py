"""`cluster up --here`, inside a lab host whose SSH server is stopped."""

import json
import shlex
import socket
import subprocess
import sysconfig
import tempfile
from contextlib import contextmanager

import pytest

from mrctl_cluster.errors import MrctlError
from mrctl_cluster.record import SshTarget
from mrctl_cluster.rest import CSRF_HEADERS
from mrctl_cluster.ssh import gateway_to
from tests.provision.support import COUNTS, WORD_COUNT, WORDS, passed, write_like_apache

PASSWORD = " it's {{ secret }} "
INSTALL = """
python3 -m venv --without-pip venv
printf '%s\\n' /mnt/mrctl /mnt/libraries > "$(echo venv/lib/*/site-packages)/lent.pth"
"""
# Asks each port as a page would that has pointed its own name at this machine, and prints what it may read.
REBOUND_PAGE = """
import sys, urllib.request
paths = "/ /conf /jmx /stacks /logs/ /logLevel /ws/v1/cluster/apps /ws/v1/node /ws/v1/history".split()
for port in sys.argv[1:]:
    for path in paths:
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=HEADERS)
        try:
            urllib.request.urlopen(request, timeout=5)
            print(port)
        except Exception:
            pass
"""


@contextmanager
def last_login(host):
    """Runs commands through one connection, which outlives the SSH server."""
    with tempfile.TemporaryDirectory() as folder:
        ssh = ["ssh", "-F", host.ssh_config, "-S", f"{folder}/socket", host.name]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([*ssh, "-MNf"], check=True, **quiet)
        try:
            yield lambda line, input=b"": subprocess.run([*ssh, line], input=input, capture_output=True)
        finally:
            subprocess.run([*ssh, "-O", "exit"], **quiet)


def answers(address, port):
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((address, port)) == 0


@pytest.mark.long
def test_one_machine_without_ssh(own_cluster, lab, wheel_command):
    """From an archive that is laid out like Apache's, as a user whose sudo wants a password."""
    with lab.extra_host("laptop", "bookworm") as host:
        write_like_apache(host.root / "var/tmp/hadoop-3.5.0.tar.gz")
        host.lend(next(wheel_command.parents[1].glob("lib/*/site-packages")), "/mnt/mrctl")
        host.lend(sysconfig.get_path("purelib"), "/mnt/libraries")
        host.boot()
        host.ssh(INSTALL)
        host.ssh("sudo chpasswd", input=f"{lab.user}:{PASSWORD}\n")
        host.ssh("mkdir -p state/inventories/here/group_vars")
        host.ssh("cat > state/inventories/here/group_vars/all.yml", input="hadoop_node_memory_mb: 4096\n")

        with last_login(host) as shell:

            def mrctl(*args, input=b""):
                main = "from mrctl.cli.main import main; main()"
                done = shell(f"MRCTL_HOME=state venv/bin/python -c '{main}' {shlex.join(args)}", input)
                done.stderr = done.stderr.decode()
                return done

            passed(shell("sudo systemctl disable --now ssh && sudo sed -i s/NOPASSWD:// /etc/sudoers.d/lab"))
            assert not answers(host.address, 22)
            up = ("cluster", "up", "--here", "--hadoop-archive", "/var/tmp/hadoop-3.5.0.tar.gz")
            assert "pass -K" in mrctl(*up).stderr
            typed = f"{PASSWORD}\n".encode()
            passed(mrctl(*up, "-K", input=typed))

            passed(mrctl("fs", "put", "-", "words", input=WORDS))
            counted = passed(mrctl(*WORD_COUNT, "--input", "hdfs:words"))
            assert (counted.stdout, "cluster here" in counted.stderr) == (COUNTS, True), counted.stderr
            assert len(json.loads(passed(mrctl("jobs", "list", "--json")).stdout)) == 1
            assert json.loads(passed(mrctl("cluster", "status", "--json")).stdout)["healthy"]

            listening = shell("ss -Hltn").stdout.decode().splitlines()
            ports = {int(line.split()[3].rpartition(":")[2]) for line in listening}
            assert {8020, 8088, 9864, 9870} <= ports
            assert [port for port in ports if answers(host.address, port)] == []

            def readable(headers):
                script = f"HEADERS = {headers}{REBOUND_PAGE}".encode()
                asked = shell(f"python3 - {' '.join(map(str, ports))}", script)
                return set(map(int, passed(asked).stdout.split()))

            page = {"Host": "page.example", "User-Agent": "Java/17.0.15", "X-XSRF-HEADER": "any"}
            assert readable(page) == set()
            assert readable({**page, **CSRF_HEADERS}) >= {8042, 8088, 9864, 9868, 9870, 19888}
            passed(mrctl("cluster", "doctor"))
            assert "is HEALTHY" in passed(shell("hdfs fsck words")).stdout.decode()
            lines = (
                "streaming",
                "-input",
                "words",
                "-output",
                "lines",
                "-mapper",
                "cat",
                "-reducer",
                "wc -l",
            )
            passed(mrctl(*lines))
            assert int(passed(mrctl("fs", "cat", "lines/part-00000")).stdout) == WORDS.count(b"\n")

            assert passed(mrctl("cluster", "up", "--check", "-K", input=typed)).stdout == b""
            passed(mrctl("cluster", "destroy", "--yes", "-K", input=typed))
            assert shell("ss -Hltn").stdout == b""


def test_a_local_gateway_behaves_like_one_over_ssh(monkeypatch):
    monkeypatch.setenv("HADOOP_CONF_DIR", "/elsewhere")

    def broken():
        yield b"half"
        raise KeyError

    with gateway_to(SshTarget("localhost", local=True)) as gateway:
        script = 'cat; echo "$1$HADOOP_CONF_DIR" >&2; [ "$PWD" = "$HOME" ] && exit 3'
        data = [b"x" * 500_000] * 4
        assert gateway.run(["sh", "-c", script, "sh", "a $b"], stdin=data) == (3, b"".join(data), "a $b\n")
        assert gateway.run(["true"], stdin=data).status == 0
        assert gateway.run(["no such program"]).status == 127
        assert gateway.run(["sh", "-c", "kill $$"]).status == -1
        with pytest.raises(KeyError):
            gateway.run(["cat"], stdin=broken())
        with pytest.raises(MrctlError, match="ended with status 1"):
            list(gateway.lines(["false"]))
        endless = gateway.lines(["yes"])
        assert next(endless) == b"y\n"
        endless.close()
