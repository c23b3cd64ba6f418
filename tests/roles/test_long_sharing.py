"""Slow cases on the lab's cluster: users who compete for it, and workers that restart under a reader."""

import re
import threading
from contextlib import contextmanager

import pytest

from mrctl.storage.session import Session
from mrctl_cluster.errors import MrctlError
from tests.roles.support import ansible_playbook, eventually, restarted, service_pids

pytestmark = [pytest.mark.long, pytest.mark.disruptive]


@contextmanager
def reading_all_along(cluster, path, content):
    """Yields a list that gets whether each read was whole."""
    results, done = [], threading.Event()

    def read():
        with Session(cluster) as session:
            while not done.wait(0.3):
                try:
                    results.append(b"".join(session.hdfs.read(path)) == content)
                except MrctlError as error:
                    results.append(error)

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield results
    finally:
        done.set()
        thread.join()


def test_a_user_who_fills_the_cluster_has_to_share_it(lab, cluster):
    """Users are told apart by name alone, so the superuser can stand in for a second one."""
    job = (
        "mapred streaming -D mapreduce.map.memory.mb=1024 -D mapreduce.job.reduces=0"
        " -D yarn.app.mapreduce.am.resource.mb=1024 -D yarn.app.mapreduce.am.command-opts=-Xmx400m"
        " -D mapreduce.job.maps={} -input /tmp/share-in"
    )
    lab.master.ssh("seq 1000 | hdfs dfs -put -f - /tmp/share-in && hdfs dfs -rm -r -f -skipTrash share-out")
    said = lab.master.ssh(f"{job.format(20)} -output share-out -mapper 'sleep 590' -background").stderr
    first = re.search(r"application_\d+_\d+", said)[0]
    with Session(cluster) as session:

        def ask(path):
            return session.http.json("GET", cluster.resourcemanager_http, f"/ws/v1/cluster/{path}")

        try:
            eventually(lambda: ask("metrics")["clusterMetrics"]["availableMB"] == 0)
            lab.master.ssh(
                f"HADOOP_USER_NAME=hdfs timeout 400 {job.format(1)} -output /tmp/share-out -mapper cat"
            )
            app = ask(f"apps/{first}")["app"]
            assert (app["state"], app["numNonAMContainerPreempted"] > 0) == ("RUNNING", True)
        finally:
            lab.master.ssh(f"yarn application -kill {first}")
            lab.master.ssh(
                "HADOOP_USER_NAME=hdfs hdfs dfs -rm -r -f -skipTrash '/tmp/share-*' /user/$USER/share-out"
            )


def test_workers_restart_in_batches_and_a_bad_setting_stops_at_the_first(lab, cluster):
    lab.master.ssh("echo kept | hdfs dfs -put -f - in-batches")
    before = service_pids(lab.nodes)
    with reading_all_along(cluster, f"/user/{lab.user}/in-batches", b"kept\n") as reads:
        try:
            bad = '{"hadoop_hdfs_site": {"dfs.datanode.address": "no port"}}'
            assert "hadoop-datanode does not answer" in ansible_playbook(lab.inventory, "-e", bad, status=2)
            assert len(restarted(before, lab.nodes)) == 1
        finally:
            ansible_playbook(lab.inventory)
    assert restarted(before, lab.nodes) == {(host.name, "datanode") for host in lab.workers}
    assert set(reads) == {True}
