"""Inventories, good and bad. None of these tests reaches a host."""

import json
import subprocess
import sys

import pytest

from mrctl_cluster import sources
from mrctl_cluster.bundled import bundled
from mrctl_cluster.errors import UsageError
from mrctl_cluster.inventory_files import ansible_settings
from mrctl_cluster.lifecycle import ssh_target
from mrctl_cluster.record import SshTarget


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no inventory at"),
        ("[workers]\na\n", "0 host(s) in the group `master`, 1 in `workers`"),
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


def test_all_that_ansible_would_pass_over_is_named(mrctl, tmp_path):
    lines = [
        *("\ufeff[master]", "Node1", "node2", "[workers]", "node1\tHadoop_Rack=left ", "[Gateway]", "door"),
        *("[bastion]", "gateway", "[all:vars]", "ansible_user=ops  # for now"),
    ]
    files = [
        "group_vars/Workers.yml",
        "group_vars/all.yml.txt",
        "host_vars/node2.YML",
        "group_vars/master.yml",
    ]
    for name, text in {"hosts.ini": "\r\n".join(lines), **dict.fromkeys(files, "")}.items():
        (path := tmp_path / "équipe 1" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    done = mrctl("cluster", "up", "-i", "équipe 1", "--check", env={"PATH": ""})
    assert done.returncode == 2
    for told in [
        "there are 9 problems",
        "2 host(s) in the group `master`",
        "the host `gateway` has the name of a group",
        "`Node1` and `node1` are different hosts",
        "write it as `gateway`",
        "write it as `hadoop_rack`",
        "ansible_user is 'ops  # for now'",
        *(f"rename it to {name}.yml" for name in ("workers", "all", "node2")),
    ]:
        assert told in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("name", "encoding", "message"),
    [
        ("hosts.ini", "utf-16", "hosts.ini is saved as UTF-16"),
        ("group_vars/all/ours.yml", "utf-16", "ours.yml is saved as UTF-16"),
        ("hosts.YML", "utf-8", "does not know the ending .YML"),
    ],
)
def test_a_file_that_ansible_cannot_read_is_named(tmp_path, name, encoding, message):
    (path := tmp_path / "team" / name).parent.mkdir(parents=True)
    path.write_text("---\n", encoding)
    with pytest.raises(UsageError, match=message):
        ansible_settings(tmp_path / "team")


@pytest.mark.parametrize(("workers", "stays"), [(["w"], {}), (["w", "old"], {"old": {"ansible_port": "2"}})])
def test_a_replaced_master_stays_only_as_a_worker(workers, stays):
    hosts = sources.from_names("old:2", workers, gateway=None, ssh_config=None, name=None)
    sources.write(hosts)
    document = sources.with_master(hosts, "ops@new").document
    assert document["all"]["hosts"] == {"new": {"ansible_user": "ops"}, "w": {}, **stays}
    assert (list(document["master"]["hosts"]), list(document["workers"]["hosts"])) == (["new"], workers)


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
