"""Properties, users, /etc/hosts, the archive's layout and the variables' reference. None needs a host."""

import re
import tarfile
from xml.etree import ElementTree

import pytest
import yaml

from tests.provision.support import CHECKOUT, write_tar
from tests.roles.support import PLAYBOOKS, load

properties = load("filter_plugins/hadoop_properties.py")
users = load("filter_plugins/hadoop_users.py")
SERVICES = yaml.safe_load((PLAYBOOKS / "roles/hadoop/vars/main/services.yml").read_text())["_hadoop_services"]
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 analyst1"


@pytest.mark.parametrize(
    ("file", "name", "readers"),
    [
        ("hdfs", "dfs.datanode.du.reserved", "datanode"),
        ("hdfs", "dfs.namenode.handler.count", "namenode secondarynamenode"),
        ("hdfs", "dfs.blocksize", "namenode datanode"),
        ("hdfs", "dfs.something.new", "namenode secondarynamenode datanode"),
        ("core", "fs.trash.interval", "namenode"),
        ("core", "fs.defaultFS", " ".join(SERVICES)),
        ("yarn", "yarn.nodemanager.resource.memory-mb", "nodemanager"),
        ("yarn", "yarn.resourcemanager.hostname", "resourcemanager nodemanager"),
        ("yarn", "yarn.log-aggregation.retain-seconds", "historyserver"),
        ("mapred", "mapreduce.shuffle.port", "nodemanager"),
        ("mapred", "mapreduce.map.memory.mb", ""),
    ],
)
def test_who_reads_a_property(file, name, readers):
    files = {
        f"{each}-site.xml": {name: 1} if each == file else {} for each in ("core", "hdfs", "yarn", "mapred")
    }
    found = [
        each for each, service in SERVICES.items() if properties.read_by(files, each, service["loads"], {})
    ]
    assert found == readers.split()


def test_a_property_that_another_refers_to_is_read_with_it():
    files = {"a": {"dfs.datanode.x": "${mrctl.y}", "mrctl.y": "${dfs.datanode.x}", "mrctl.z": 1}}
    assert (
        properties.read_by(files, "datanode", ["a"], {})
        == "dfs.datanode.x=${mrctl.y}\nmrctl.y=${dfs.datanode.x}\n"
    )


def test_values_stay_text_in_xml():
    xml = properties.site_xml({"a": "</value> & é", "b": False, "c": ["x", 2], "d": None})
    found = {each.findtext("name"): each.findtext("value") for each in ElementTree.fromstring(xml)}
    assert found == {"a": "</value> & é", "b": "false", "c": "x,2"}


@pytest.mark.parametrize(
    ("user", "told"),
    [
        ({"name": "analyst1"}, "listed twice"),
        ({"name": "--help"}, "not legal"),
        ({"name": "yarn"}, "belongs to the system"),
        ({"name": "backup"}, "belongs to the system"),
        ({"name": "a", "keys": ["~/.ssh/id_ed25519.pub"]}, "not a public SSH key"),
        ({"name": "a", "quota": 500}, "such as 500G"),
        ({"name": "a", "share": 0}, "from 1 to 100"),
    ],
)
def test_a_bad_user_is_named(user, told):
    assert told in users.problems([{"name": "analyst1"}, user], ["backup"])


def test_a_users_key_file_may_come_from_any_editor():
    listed = [
        {"name": "analyst1", "keys": [f"\ufeff# laptop\r\n{KEY}\r\n\r\n", KEY + "b"], "quota": "1.5 GiB"}
    ]
    assert users.problems(listed, []) == ""
    assert users.logins(listed) == [{"name": "analyst1", "keys": [KEY, KEY + "b"]}]
    assert [home["quota_bytes"] for home in users.homes(listed, "ops")] == [None, 3 << 29]


def test_the_hosts_file_is_changed_once_and_can_be_restored():
    rewritten = load("roles/hadoop/files/hadoop_hosts.py").rewritten
    original = "127.0.0.1 localhost\n127.0.1.1\tNode1.example.org Node1\n192.0.2.9 printer # node1"
    block = "127.0.0.1 localhost\n192.0.2.1 node1\n"
    text = rewritten(original, block)
    in_force = [line for line in text.splitlines() if not line.startswith("#")]
    assert in_force == [*block.splitlines(), "127.0.0.1 localhost", "192.0.2.9 printer # node1"]
    assert (rewritten(text, block), rewritten(text, "")) == (text, original)


def test_apaches_layout_is_flattened_and_nothing_lands_outside(tmp_path):
    tools = "share/hadoop/tools"
    expected = {
        "share/hadoop/hdfs/lib/a.jar": "share/hadoop/common/lib/a.jar",
        "share/hadoop/common/lib/a.jar": None,
        "share/hadoop/yarn/b.jar": "share/hadoop/common/lib/b.jar",
        "share/hadoop/hdfs/hadoop-hdfs-3.5.0-tests.jar": None,
        "share/hadoop/client/hadoop-client-api-3.5.0.jar": None,
        f"{tools}/lib/hadoop-streaming-3.5.0.jar": f"{tools}/lib/hadoop-streaming-3.5.0.jar",
        f"{tools}/lib/hadoop-distcp-3.5.0.jar": f"{tools}/optional/hadoop-distcp-3.5.0.jar",
        "lib/native/libhadoop.so.1.0.0": "lib/native/libhadoop.so.1.0.0",
        "share/hadoop/hdfs/webapps/../../../../../outside": None,
        "bin/hadoop": None,
    }
    tar = write_tar(tmp_path / "h.tgz", [(f"hadoop-3.5.0/{name}", b"x") for name in expected], "w:gz")
    load("library/hadoop_unpack.py").unpack(tar, tmp_path / "dest")
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"h.tgz", *(f"dest/{place}" for place in expected.values() if place)}


@pytest.mark.parametrize(
    ("mode", "end"), [("w", 1024), ("w:gz", -4)], ids=["between files", "in the checksum"]
)
def test_a_node_refuses_an_archive_that_is_cut_short(tmp_path, mode, end):
    tar = write_tar(
        tmp_path / "h.tar", [(f"hadoop/share/hadoop/yarn/{name}.jar", b"x") for name in "ab"], mode
    )
    tar.write_bytes(tar.read_bytes()[:end])
    with pytest.raises((tarfile.ReadError, EOFError)):
        load("library/hadoop_unpack.py").unpack(tar, tmp_path / "dest")


def test_the_reference_has_every_variable_and_no_other():
    specified, defaults = set(), {}
    for role in (PLAYBOOKS / "roles/hadoop", PLAYBOOKS / "roles/languages"):
        specified |= set(
            yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]["main"][
                "options"
            ]
        )
        defaults |= yaml.safe_load((role / "defaults/main.yml").read_text())
    page = (CHECKOUT / "docs/inventory.md").read_text()
    rows = dict(re.findall(r"^\| `((?:hadoop|languages)_\w+)` \| (.*?) \|", page, re.MULTILINE))
    assert set(rows) == specified == set(defaults)
    stated = {
        name: yaml.safe_load(text.strip("`")) for name, text in rows.items() if re.fullmatch("`[^`]+`", text)
    }
    assert stated == {name: defaults[name] for name in stated}


def test_ufw_gets_the_members_after_the_hosts_own_rules_and_loses_only_those():
    with_members = load("library/firewall_rules.py").with_members
    head = "### RULES ###\n\n### tuple ### allow tcp 22 0.0.0.0/0 any 0.0.0.0/0 in\n-A input -j ACCEPT\n"
    ours = "\n### tuple ### allow tcp {} 0.0.0.0/0 any 192.0.2.{} Hadoop - in\n".format
    tail = "\n### END RULES ###\nCOMMIT\n"
    before = head + ours(8020, 1) + "-A ufw-user-input -s 192.0.2.1 -j ACCEPT\n" + tail
    assert with_members(before, ["192.0.2.2", "192.0.2.3"]) == head + ours("any", 2) + ours("any", 3) + tail
    assert with_members(before, []) == head + tail
