"""Many commands at once."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from mrctl_cluster import registry
from mrctl_cluster.record import SshTarget
from tests.faults.support import assert_tidy
from tests.jobs.support import fresh_name, hdfs_names, ok, report


@pytest.fixture
def colleague(on_cluster, cluster, lab, tmp_path_factory, monkeypatch):
    """The command for a second user, who has no sudo."""
    name = fresh_name()
    as_hdfs = "sudo -u hdfs hdfs dfs"
    lab.master.ssh(
        f"sudo useradd --create-home {name} && sudo cp -r .ssh ~{name} && sudo chown -R {name} ~{name} && "
        f"{as_hdfs} -mkdir /user/{name} && {as_hdfs} -chown {name} /user/{name}"
    )
    theirs = replace(on_cluster, home=tmp_path_factory.mktemp("colleague"))
    with monkeypatch.context() as patch:
        patch.setenv("MRCTL_HOME", str(theirs.home))
        login = SshTarget(cluster.gateway.host, ("-l", name, *cluster.gateway.args))
        registry.save(replace(cluster, gateway=login, user=name, hdfs_home=None))
        registry.use(cluster.name)
    yield theirs
    lab.master.ssh(f"sudo userdel --force --remove {name}; {as_hdfs} -rm -r -skipTrash /user/{name}")


@pytest.mark.long
def test_ten_jobs_of_two_users_two_of_them_to_one_output(on_cluster, colleague, counting):
    folder = fresh_name()
    users = [on_cluster] * 5 + [colleague] * 5
    outputs = [f"{folder}/{number or 1}" for number in range(10)]

    def start(number):
        cuts = ["--split-size", "2MB"] if number % 3 == 0 else []
        job = ["--mapper", "cat", "--reducer", "uniq -c", "--input", "words", *cuts]
        return users[number](
            "run", *job, "--output", f"hdfs:{outputs[number]}", "--name", f"{folder}-{number}"
        )

    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(start, range(10)))

    [loser] = [result for result in results if result.returncode]
    assert loser in results[:2]
    assert "something else wrote" in loser.stderr or "already exists" in loser.stderr
    for number, user in enumerate(users):
        assert ok(user("fs", "cat", f"{outputs[number]}/part-00000")) == counting.answer
    for user in (on_cluster, colleague):
        assert not [name for name in hdfs_names(user, folder) if name.startswith("_")]
        for job in report(user, "jobs", "list", "--limit", "5"):
            assert_tidy(user, job["id"])
