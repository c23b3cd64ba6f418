"""What Ansible sees after `add-node` and `remove-node`."""

import shutil

import pytest

from mrctl_cluster import roster, sources, vagrant
from mrctl_cluster.bundled import bundled
from mrctl_cluster.playbook import Ansible

INI = "# ours\r\n[master]\r\nm\r\n[rack]\r\na\r\nb\r\nm\r\n[workers:children]\r\nrack\r\n"
YAML = "master: {hosts: {m: }}\nworkers: {children: {rack: {hosts: {a: , b: , m: }}}}\n"
REPORT = """
- hosts: master
  gather_facts: false
  tasks:
    - set_stats:
        data:
          groups: "{{ groups }}"
          port: "{{ hostvars['new'].ansible_port }}"
          listed: "{{ mrctl_listed_workers }}"
"""


@pytest.mark.parametrize(
    ("name", "text"), [("hosts.ini", "\ufeff" + INI), ("hosts.yml", YAML)], ids=["ini", "yaml"]
)
def test_it_lies_over_the_inventory(tmp_path, monkeypatch, name, text):
    (tmp_path / name).write_text(text)
    playbooks = shutil.copytree(bundled("playbooks"), tmp_path / "playbooks")
    (playbooks / "report.yml").write_text(REPORT)
    changes = (
        roster.Roster().adding({"new": {"ansible_port": "22"}, "gone": {}}).removing(["a", "m", "gone", "x"])
    )
    roster.save("lab", changes)
    ansible = Ansible(name="lab", inventory=tmp_path / name, on_stage=print)
    monkeypatch.setattr("mrctl_cluster.playbook.bundled", lambda _: playbooks)
    report = ansible.run("report.yml", {}).or_raise().report
    assert (sorted(report["groups"]["workers"]), sorted(report["groups"]["all"])) == (
        ["b", "new"],
        ["b", "m", "new"],
    )
    assert report["port"] == "22"
    assert changes.beside(report["listed"]) == roster.Roster({"new": {"ansible_port": "22"}}, ["a", "m"])


def test_a_host_that_comes_back_has_its_login():
    away = roster.Roster().adding({"new": {"ansible_user": "ops"}}).removing(["new"]).beside([])
    assert away.adding({"new": {}}) == roster.Roster({"new": {"ansible_user": "ops"}}, [])


def test_destroy_finds_the_hosts_that_are_not_vagrants():
    machine = sources.folder_of("lab") / ".vagrant/machines/worker1/docker/id"
    machine.parent.mkdir(parents=True)
    machine.touch()
    roster.save("lab", roster.Roster().adding({"worker1": {}, "new": {}, "gone": {}}).removing(["gone"]))
    assert vagrant.outside_hosts("lab") == ["new"]
