"""Single modules and roles, on a host that has no Hadoop."""

import json

import pytest

from mrctl_cluster.playbook import Ansible
from tests.lab.host import make_key
from tests.roles.support import PLAYBOOKS, ansible_playbook, write_inventory


@pytest.fixture(scope="module")
def bare(lab):
    with lab.extra_host("bare") as host:
        yield host


def test_the_operator_keeps_the_login_and_a_broken_key_file_is_named(lab, bare, tmp_path):
    make_key(tmp_path / "key")
    key = (tmp_path / "key.pub").read_text().strip()
    record = "/var/lib/logins.json"
    # As after a colleague's run that created all three.
    created = {lab.user: True, "analyst1": True, "analyst2": True}
    bare.ssh(f"sudo tee {record}", input=json.dumps({"created": created}))
    bare.ssh(
        "for name in analyst1 analyst2; do sudo useradd -m $name; done;"
        "sudo -u analyst2 mkdir -p ~analyst2/.ssh/authorized_keys"
    )
    users = [{"name": name, "keys": [key]} for name in ("analyst2", "analyst3")]
    play = {"hosts": "master", "gather_facts": False, "become": True}
    (tmp_path / "play.yml").write_text(
        json.dumps([{**play, "tasks": [{"logins": {"users": users, "record": record}}]}])
    )
    (tmp_path / "library").symlink_to(PLAYBOOKS / "library")
    inventory = write_inventory(lab, tmp_path / "hosts.json", {"master": [bare.name]})

    told = ansible_playbook(inventory, playbook=tmp_path / "play.yml", status=2)

    assert "analyst2 cannot read or write their own ~/.ssh/authorized_keys" in told
    assert f"the login {lab.user} stays open" in told
    assert bare.ssh("sudo awk -F: '$8 == 1 && !/^systemd/ { print $1 }' /etc/shadow").stdout == "analyst1\n"
    assert key in bare.ssh("sudo cat ~analyst3/.ssh/authorized_keys").stdout


def test_a_private_key_that_ssh_cannot_use_is_named(lab, bare, tmp_path):
    keys = {"crlf": (b"\r\n", 0o600), "open": (b"\n", 0o644)}
    for name, (line_end, mode) in keys.items():
        (tmp_path / name).write_bytes(lab.key.read_bytes().replace(b"\n", line_end))
        (tmp_path / name).chmod(mode)
    config = tmp_path / "config"
    config.write_text(lab.ssh_config.read_text().replace(str(lab.key), f"{tmp_path}/%n"))
    variables = {"ansible_ssh_common_args": f"-F {config} -oHostName={bare.address}"}
    inventory = write_inventory(
        lab, tmp_path / "h.json", {"master": ["crlf"], "workers": ["open"]}, variables
    )
    error = Ansible(name="keys", inventory=inventory, on_stage=print).run("preflight.yml", {}).error
    assert f"crlf: ssh cannot read the key {tmp_path}/crlf" in error.detail
    assert f"open: ssh ignores the key {tmp_path}/open" in error.detail


def test_folders_that_a_property_names_are_checked_and_destroyed(lab, bare, tmp_path):
    named = [
        {"property": "dfs.datanode.data.dir", "folder": "/srv/away/blocks", "mount": "/srv/away"},
        {"property": "yarn.nodemanager.local-dirs", "folder": "/srv/shared", "mount": "/"},
    ]
    marker = {"cluster_id": "c1", "data_dir": "/var/lib/hadoop", "named": named}
    bare.ssh("sudo mkdir -p /etc/hadoop && sudo tee /etc/hadoop/node.json", input=json.dumps(marker))
    bare.ssh("sudo mkdir -p /srv/shared/{usercache,theirs} /srv/a/yarn /srv/used/current")
    variables = {
        "hadoop_data_disks": ["/opt/hadoop/data", "/tmp/data", "/srv/a", "/srv/b"],
        "hadoop_hdfs_site": {"dfs.datanode.data.dir": "[SSD]file:///srv/away/blocks/, /srv/used, /run/b"},
        "hadoop_yarn_site": {"yarn.nodemanager.local-dirs": ["${ours}/shared", "${unknown}/a"]},
        "hadoop_core_site": {"ours": "/srv"},
    }
    inventory = write_inventory(
        lab, tmp_path / "h.json", {"master": [bare.name], "workers": [bare.name]}, variables
    )

    told = ansible_playbook(inventory, "--check", status=2)
    assert "data in /opt/hadoop/data, /run/b, /tmp/data would be deleted" in told
    assert "a new data disk already has /srv/a/yarn, /srv/used/current, which" in told
    assert "/srv/away is not mounted, and the data in /srv/away/blocks is missing" in told
    assert '"${unknown}/a" in yarn.nodemanager.local-dirs cannot be used' in told.replace("\\", "")
    assert "${ours}" not in told

    bare.ssh("sudo mkdir -p /srv/away/blocks/current/BP-1")
    ansible_playbook(inventory, "-e", "hadoop_cluster_id=c1", playbook=PLAYBOOKS / "destroy.yml")
    left = bare.ssh("cd /srv && find * -type d -empty | sort").stdout.split()
    assert left == ["a/yarn", "away/blocks", "shared/theirs", "used/current"]
