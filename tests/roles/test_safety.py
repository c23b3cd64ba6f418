"""What docs/security.md says is protected."""

import http.client

import pytest

from mrctl.storage.session import Session
from mrctl_cluster.rest import CSRF_HEADERS
from tests.provision.support import passed
from tests.provision.test_firewall import listener, reachable

APP = "application_1_0001"
CHANGES = [
    ("master:9870", "PUT", "/webhdfs/v1/user/any/forged?op=MKDIRS&user.name=any"),
    ("master:9870", "POST", "/webhdfs/v1/user/any/forged?op=TRUNCATE&newlength=0&user.name=any"),
    ("master:9870", "GET", "/fsck?ugi=any&path=/user/any/forged&delete=1"),
    ("master:9870", "PUT", "/imagetransfer"),
    ("master:9868", "PUT", "/imagetransfer"),
    (
        "worker1:9864",
        "POST",
        "/webhdfs/v1/user/any/forged?op=APPEND&user.name=any&namenoderpcaddress=master:8020",
    ),
    ("master:8088", "POST", "/ws/v1/cluster/apps/new-application?user.name=any"),
    ("master:8088", "PUT", f"/ws/v1/cluster/apps/{APP}/state?user.name=any"),
    ("master:8088", "PUT", f"/proxy/{APP}/ws/v1/mapreduce/jobs"),
    ("worker1:8042", "POST", "/ws/v1/node/yarn/sysfs/any/none"),
    ("master:19888", "POST", "/ws/v1/history/info"),
]
READS = [
    ("master:9868", "GET", "/jmx?qry=java.lang:type=Runtime"),
    ("master:9870", "GET", "/webhdfs/v1/user/any?op=LISTSTATUS&user.name=any"),
    ("worker1:9864", "GET", "/webhdfs/v1/user/any/a?op=OPEN&user.name=any&namenoderpcaddress=master:8020"),
]


@pytest.fixture
def through_a_tunnel(cluster):
    def request(address, method, path, headers):
        host, port = address.split(":")
        sock = session.gateway.open_socket(host, int(port))
        lines = [f"{method} {path} HTTP/1.0", "Content-Length: 0", *map(": ".join, headers.items()), "", ""]
        sock.sendall("\r\n".join(lines).encode())
        with http.client.HTTPResponse(sock) as reply:
            reply.begin()
            answer = reply.status, reply.reason + reply.read().decode()
        sock.close()
        return answer

    with Session(cluster) as session:
        yield request


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost", "User-Agent": "Mozilla/5.0", "Origin": "http://page.example"},
        {"Host": "page.example", "User-Agent": "Java/17.0.15", "X-XSRF-HEADER": "any"},
    ],
    ids=["from another site", "with all that a rebound page may set"],
)
def test_a_browser_changes_nothing_and_reads_no_file(through_a_tunnel, headers):
    for change in CHANGES + READS:
        status, text = through_a_tunnel(*change, headers)
        assert (status, "CSRF" in text) == (400, True), (change, text)


def test_clients_pass_and_still_cannot_submit_over_http(through_a_tunnel, lab):
    status, text = through_a_tunnel(*CHANGES[6], CSRF_HEADERS)
    assert status == 403, text
    url = f"webhdfs://master:9870/user/{lab.user}/stock"
    stock = (
        f"echo whole | hdfs dfs -put -f - {url} && hdfs dfs -cat {url} && hdfs fsck /user/{lab.user}/stock"
    )
    said = lab.master.ssh(f"{stock} && hdfs dfs -rm -skipTrash {url}").stdout
    assert said.startswith("whole\n")
    assert "is HEALTHY" in said


def test_hadoops_own_clients_pass_by_a_name_that_no_page_shows(through_a_tunnel, lab, cluster):
    lab.master.ssh("cd $(mktemp -d) && hdfs dfsadmin -fetchImage . && ls fsimage_* && rm -r $PWD")
    secondary = through_a_tunnel("master:9868", "GET", "/jmx?qry=java.lang:type=Runtime", CSRF_HEADERS)
    assert f"mrctl-{cluster.cluster_id}" in secondary[1]
    for path in ("/jmx", "/conf", "/logs/namenode.log", "/logs/secondarynamenode.log"):
        status, text = through_a_tunnel("master:9870", "GET", path, {})
        assert (status, cluster.cluster_id in text) == (200, False), path


def test_only_the_resourcemanager_reaches_a_jobs_web_port_from_the_master(lab, cluster):
    target = {(lab.workers[0].address, 18699)}
    with listener(lab.workers[0], "yarn", 18699):
        assert (reachable(lab.master, target), reachable(lab.master, target, "yarn")) == (set(), target)


def test_a_task_cannot_touch_blocks_or_the_nodes_setup(on_cluster):
    tries = """
        ls /var/lib/hadoop/hdfs/data; touch /var/lib/hadoop/hdfs/x; ls /var/log/hadoop/hdfs
        touch /etc/hadoop/conf/x; touch /opt/hadoop/share/hadoop/common/lib/x.jar
        ls /proc/$(pgrep -f '[D]proc_datanode' | head -1)/fd
    """
    script = (
        f"id -un; grep NoNewPrivs /proc/self/status; cat /proc/self/oom_score_adj; ({tries}) 2>&1 || true"
    )
    lines = passed(on_cluster("run", "--mapper", script, input=b"a\n")).stdout.decode().splitlines()
    assert lines[:3] == ["yarn", "NoNewPrivs:\t1", "500"]
    assert [line.endswith("Permission denied") for line in lines[3:]] == [True] * 6, lines


def test_the_account_of_tasks_cannot_read_the_metadata(node):
    for folder in ("name", "checkpoint"):
        assert (
            "Permission denied" in node("master").run(f"sudo -u yarn ls /var/lib/hadoop/hdfs/{folder}").stderr
        )


@pytest.mark.parametrize(
    ("address", "name", "value"),
    [
        ("master:9870", "fs.trash.interval", 24 * 60),
        ("master:19888", "yarn.log-aggregation.retain-seconds", 7 * 86400),
        ("master:19888", "mapreduce.jobhistory.max-age-ms", 7 * 86400_000),
    ],
)
def test_the_services_run_with_a_retention(through_a_tunnel, address, name, value):
    assert f"<value>{value}</value>" in through_a_tunnel(address, "GET", f"/conf?name={name}", {})[1]
