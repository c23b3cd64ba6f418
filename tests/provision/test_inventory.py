"""Inventories, good and bad. None of these tests reaches a host."""

import json
import subprocess
import sys

import pytest

from mrctl_cluster.bundled import bundled
from mrctl_cluster.lifecycle import ssh_target
from mrctl_cluster.record import SshTarget


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no inventory at"),
        ("[workers]\na\n", "0 host(s) in the group `master`, 1 in `workers`"),
        ("\ufeff[master]\r\na\r\nb\r\n[workers]\r\nc\r\n", "2 host(s) in the group `master`"),
        ("[master]\na\n[workers]\nb\n[bastion]\ngateway\n", "the host `gateway` has the name of a group"),
        ("[master\n", "could not read the inventory"),
    ],
)
def test_a_bad_inventory_is_explained(mrctl, tmp_path, text, message):
    if text is not None:
        (tmp_path / "my hosts.ini").write_bytes(text.encode())
    done = mrctl("cluster", "up", "-i", "my hosts.ini", env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert "Download" not in done.stderr


@pytest.mark.parametrize("example", sorted(bundled("inventories").iterdir()), ids=lambda path: path.name)
def test_the_examples_have_both_groups(example):
    argv = [sys.executable, "-m", "ansible.cli.inventory", "--list", "-i", example]
    groups = json.loads(subprocess.run(argv, input="", capture_output=True, text=True, check=True).stdout)
    assert groups["master"]["hosts"] == ["node1"]
    assert groups["workers"]["hosts"]


def test_the_record_logs_in_as_ansible_did():
    options = {
        "host": "node1",
        "port": 2222,
        "remote_user": "ops",
        "private_key_file": "/keys/my key",
        "ssh_args": "-C -o ControlMaster=auto -o ControlPersist=60s",
        "ssh_common_args": "-o 'ProxyCommand=ssh -W %h:%p bastion'",
        "ssh_extra_args": "",
    }
    args = ("-i", "/keys/my key", "-l", "ops", "-p", "2222", "-o", "ProxyCommand=ssh -W %h:%p bastion")
    assert ssh_target(options) == SshTarget("node1", args)
