"""What `cluster up` leaves on the nodes."""

import pytest

WORKER_SERVICES = {"datanode": ("hdfs", 9866), "nodemanager": ("yarn", 8041)}
SERVICES = {
    "master": {
        "namenode": ("hdfs", 8020),
        "secondarynamenode": ("hdfs", 9868),
        "resourcemanager": ("yarn", 8032),
        "historyserver": ("mapred", 10020),
    },
    "worker1": WORKER_SERVICES,
    "worker2": WORKER_SERVICES,
}
on_every_node = pytest.mark.parametrize("name", SERVICES)


@on_every_node
def test_services_run_under_their_own_accounts(node, name):
    host = node(name)
    listening = host.socket.get_listening_sockets()
    for service, (account, port) in SERVICES[name].items():
        unit = host.service(f"hadoop-{service}")
        assert unit.is_running, host.check_output("sudo journalctl -n 40 -u %s", unit.name)
        assert unit.is_enabled
        assert host.check_output("ps -o user= -p $(systemctl show -P MainPID %s)", unit.name) == account
        assert any(each.endswith(f":{port}") and "127." not in each for each in listening)


@on_every_node
def test_languages(node, name):
    expected = {
        "javac -version": "javac 17" if node(name).system_info.codename == "bookworm" else "javac 21",
        "python --version": "Python 3",
        "perl -e 'print 6 * 7'": "42",
        "php -r 'echo 6 * 7;'": "42",
        "ruby -e 'print 6 * 7'": "42",
        "awk --version": "GNU Awk",
        "zstd --version": "Zstandard",
        "LC_ALL=C.UTF-8 locale charmap": "UTF-8",
    }
    for command, text in expected.items():
        assert text in node(name).check_output(command)


@on_every_node
def test_class_archive_serves_client_master_and_tasks(node, name):
    host = node(name)
    site = host.file("/etc/hadoop/conf/mapred-site.xml").content_string
    archive = site.split("mrctl.jvm.archive</name>")[1].split("<value>")[1].split("<")[0]
    options = f"-Xshare:on -XX:SharedArchiveFile={archive} -XX:+PrintSharedArchiveAndExit"
    classes = host.check_output("HADOOP_CLIENT_OPTS=%s hadoop version", options)
    for class_name in (
        "streaming.StreamJob",
        "v2.app.MRAppMaster",
        "mapred.YarnChild",
        "LocalContainerLauncher",
    ):
        assert f"{class_name} " in classes


def test_commands_work_on_a_worker(lab, node):
    host = node("worker1")
    assert host.check_output("hadoop version").startswith("Hadoop 3.5.0")
    assert host.check_output("hdfs getconf -confKey dfs.replication") == "2"
    assert host.check_output("hdfs dfs -stat '%%u %%a' %s", f"/user/{lab.user}") == f"{lab.user} 700"
    assert "Total Nodes:2" in host.check_output("yarn node -list")
    unknown = host.run("mapred nonsense")
    assert (unknown.rc, "no such command: nonsense" in unknown.stderr) == (2, True)


def test_tasks_cannot_read_hdfs_from_the_disk(node):
    assert "Permission denied" in node("worker1").run("sudo -u yarn ls /var/lib/hadoop/hdfs").stderr


@pytest.mark.parametrize(
    ("name", "launch"),
    [
        ("master", "hadoop jar /opt/hadoop/share/hadoop/tools/lib/hadoop-streaming-*.jar"),
        ("worker2", "mapred streaming -D mapreduce.job.ubertask.enable=true"),
    ],
)
def test_stock_streaming(node, name, launch):
    script = f"""
        set -e; place=stock-$$; trap 'hdfs dfs -rm -r -f -skipTrash $place >&2' EXIT
        printf 'b\\t1\\na\\t2\\n' | hdfs dfs -put - $place/in
        {launch} -input $place/in -output $place/out -mapper cat -reducer cat >&2
        hdfs dfs -cat $place/out/part-00000
    """
    assert node(name).check_output(script) == "a\t2\nb\t1"
