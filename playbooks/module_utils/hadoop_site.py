"""The settings of the node that a module runs on: what its services use, whatever the inventory says."""

import functools
import json
from pathlib import Path
from xml.etree import ElementTree

HOME = Path("/etc/hadoop")
_WEB_ADDRESSES = {
    "namenode": "dfs.namenode.http-address",
    "secondarynamenode": "dfs.namenode.secondary.http-address",
    "resourcemanager": "yarn.resourcemanager.webapp.address",
    "historyserver": "mapreduce.jobhistory.webapp.address",
}
_WORKER_WEB_ADDRESSES = {
    "datanode": ("dfs.datanode.http.address", ":9864"),
    "nodemanager": ("yarn.nodemanager.webapp.address", ":8042"),
}


@functools.cache
def settings():
    return {
        each.findtext("name"): each.findtext("value")
        for path in HOME.glob("conf/*-site.xml")
        for each in ElementTree.parse(path).iter("property")
    }


def marker():
    """Empty on a host that is no node."""
    path = HOME / "node.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def has_service(name):
    return Path(f"/etc/systemd/system/hadoop-{name}.service").exists()


def node_name():
    return settings().get("dfs.datanode.hostname", "")


def web_address(service):
    if service in _WEB_ADDRESSES:
        return settings()[_WEB_ADDRESSES[service]]
    port = settings().get(*_WORKER_WEB_ADDRESSES[service]).rpartition(":")[2]
    return f"{node_name()}:{port}"


def admin(module, account, *argv):
    """Run `hdfs` or `yarn` as the account of that name."""
    command = ["runuser", f"--user={account}", "--", f"/usr/local/bin/{account}", *argv]
    module.run_command(
        command, check_rc=True, cwd="/", environ_update={"HADOOP_CLIENT_OPTS": "-XX:TieredStopAtLevel=1"}
    )
