"""One `up` that changes many things on the lab's cluster, and the way back. The tests run in order."""

import json
import signal
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.conftest import Mrctl
from tests.lab.host import make_key
from tests.provision.support import COUNTS, WORD_COUNT, WORDS, passed
from tests.roles.support import (
    ansible_playbook,
    changes_in,
    eventually,
    groups_of,
    package_index,
    restarted,
    service_pids,
    write_inventory,
)

pytestmark = pytest.mark.disruptive
ANALYSTS = ("analyst1", "analyst2")


@pytest.fixture(scope="module")
def changed(lab, cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("changed")
    for name in ANALYSTS:
        make_key(folder / name)
        (folder / f"{name}.config").write_text(
            f"Host door\n  HostName {lab.master.address}\n  User {name}\n  IdentityFile {folder / name}\n"
            f"  IdentitiesOnly yes\n  BatchMode yes\n  UserKnownHostsFile {lab.known_hosts}\n"
        )
    users = [
        {"name": name, "keys": [f"{{{{ lookup('file', '{folder / name}.pub') }}}}"]} for name in ANALYSTS
    ]
    users[0]["share"], users[1]["quota"] = 3, "100M"
    operator = Mrctl(folder / "operator", folder)
    before = service_pids(lab.nodes)
    try:
        with package_index(lab.master) as index:
            variables = {
                "hadoop_users": users,
                "hadoop_mapred_site": {"mapreduce.task.timeout": 654321},
                "languages_extra_packages": ["tree"],
                "languages_pip_packages": ["labpkg>=1.1"],
                "languages_pip_index": f"{index}/simple",
                "languages_gems": ["labgem:1.2"],
                "languages_gem_source": index,
            }
            own = {
                "master": {"hadoop_heaps_mb": {"historyserver": 333}},
                "worker1": {"hadoop_rack": "left", "hadoop_hdfs_site": {"dfs.datanode.du.reserved": 4096}},
            }
            lab_trusts(lab, index)
            inventory = write_inventory(lab, folder / "hosts.json", groups_of(lab), variables, own)
            passed(operator("cluster", "up", "-i", inventory))
        yield SimpleNamespace(folder=folder, inventory=inventory, operator=operator, before=before)
    finally:
        for host in lab.nodes:
            if not host.running:
                host.boot()
        ansible_playbook(lab.inventory)


def lab_trusts(lab, index):
    """pip takes an index without TLS only if the host's own settings say so."""
    for host in lab.nodes:
        host.ssh(
            "sudo tee /etc/pip.conf", input=f"[global]\ntrusted-host = {index.removeprefix('http://')}\n"
        )


def login(changed, name, command):
    argv = ["ssh", "-F", changed.folder / f"{name}.config", "door", command]
    return subprocess.run(argv, input="", capture_output=True, text=True)


def attached(changed, name):
    mrctl = replace(changed.operator, home=changed.folder / f"home of {name}")
    passed(mrctl("cluster", "attach", "door", "-F", changed.folder / f"{name}.config"))
    passed(mrctl("cluster", "use", "door"))
    return mrctl


def test_only_the_services_that_read_a_change_restart(lab, changed):
    assert restarted(changed.before, lab.nodes) == {
        ("master", "namenode"),  # the rack
        ("master", "resourcemanager"),
        ("master", "historyserver"),  # its heap
        ("worker1", "datanode"),  # its property
    }


def test_the_settings_are_in_force(lab, changed, node):
    master = node("master")
    assert f"Rack: /left\n   {lab.workers[0].address}:" in master.check_output(
        "sudo -u hdfs hdfs dfsadmin -printTopology"
    )
    assert "-Xmx333m" in master.process.get(user="mapred", comm="java").args
    assert master.check_output("hdfs getconf -confKey mapreduce.task.timeout") == "654321"


def test_a_second_plain_run_changes_nothing(changed):
    assert changes_in(ansible_playbook(changed.inventory)) == 0


def test_an_analyst_without_sudo_gets_from_attach_to_a_result(changed):
    mrctl = attached(changed, "analyst1")
    assert login(changed, "analyst1", "sudo -n true").returncode == 1
    assert passed(mrctl(*WORD_COUNT, input=WORDS)).stdout == COUNTS
    libraries = (
        "python -c 'import labpkg; print(labpkg.WORDS)'; ruby -rlabgem -e 'puts LABGEM'; command -v tree"
    )
    assert (
        passed(mrctl("run", "--mapper", libraries, input=WORDS)).stdout
        == b"from a wheel\nfrom a gem\n/usr/bin/tree\n"
    )


def test_analysts_are_kept_apart(changed):
    first, second = (attached(changed, name) for name in ANALYSTS)
    (changed.folder / "notes").write_text("mine\n")
    passed(first("fs", "put", "notes", "--overwrite"))
    for path in ("/user/analyst1", "/tmp/hadoop-yarn/staging/analyst1/.staging", "/tmp/logs/analyst1"):
        assert "denied" in second("fs", "ls", path).stderr.lower(), path
    assert "Permission denied" in login(changed, "analyst2", "ls ~analyst1").stderr
    assert "quota" in second("fs", "put", "notes", "--overwrite").stderr

    with first.start("run", "--mapper", "sleep 600", "--input", "notes") as job:
        api = "http://master:8088/ws/v1/cluster"
        get = "python3 -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())'"

        def running():
            found = login(changed, "analyst2", f"{get} '{api}/apps?states=RUNNING&user=analyst1'").stdout
            return (json.loads(found)["apps"] or {}).get("app")

        [app] = eventually(running)
        refused = login(changed, "analyst2", f"yarn application -kill {app['id']}")
        scheduler = login(changed, "analyst2", f"{get} {api}/scheduler").stdout
        job.send_signal(signal.SIGINT)
        job.communicate()
        eventually(lambda: not running())
    assert "cannot perform operation MODIFY_APP" in refused.stderr
    assert '"userWeight":3.0' in scheduler


def test_with_a_worker_dead_a_removed_name_loses_its_login_and_keeps_its_data(lab, changed):
    assert login(
        changed, "analyst1", "cat .ssh/authorized_keys | grep ssh- | tee -a .ssh/authorized_keys2"
    ).stdout
    inventory = json.loads(changed.inventory.read_text())
    del inventory["all"]["vars"]["hadoop_users"][0]
    changed.inventory.write_text(json.dumps(inventory))
    before = service_pids(lab.nodes)
    lab.workers[1].kill()

    done = passed(changed.operator("cluster", "up"))

    assert "warning: worker2 is left as it is" in done.stderr
    assert restarted(before, [lab.master, lab.workers[0]]) == set()
    assert f"{lab.workers[1].address} worker2" in lab.master.ssh("cat /etc/hosts").stdout
    assert [login(changed, name, "true").returncode == 0 for name in ANALYSTS] == [False, True]
    kept = "sudo test -d ~analyst1/.mrctl && sudo -u hdfs hdfs dfs -cat /user/analyst1/notes"
    assert lab.master.ssh(kept).stdout == "mine\n"
