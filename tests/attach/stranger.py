"""A one-host Hadoop 3.4.2 as a stranger might have set it up, with none of mrctl's playbooks or launchers."""

import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mrctl_cluster.folders import cache_dir
from mrctl_cluster.maven import Jar, configured_repository
from tests.lab.host import Host

HOME = "/srv/grid/hadoop-3.4.2"
CONF = "/etc/grid"
USER = "student"

_LAUNCHER = f"""\
#!/bin/sh
: "${{JAVA_HOME:?is not set}}"
path="${{HADOOP_CONF_DIR:-{CONF}}}:{HOME}/share/hadoop/common/*:{HOME}/share/hadoop/hdfs"
class=$1
shift
case $class in
  classpath) echo "$path"; exit ;;
  version) class=org.apache.hadoop.util.VersionInfo ;;
  fs) class=org.apache.hadoop.fs.FsShell ;;
esac
exec "$JAVA_HOME/bin/java" -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC $HADOOP_CLIENT_OPTS \\
  --add-opens=java.base/java.lang=ALL-UNNAMED -cp "$path:$HADOOP_CLASSPATH" "$class" "$@"
"""
_SITES = {
    "core-site": {"grid.head": "localhost", "fs.defaultFS": "hdfs://${grid.head}:9000"},
    "hdfs-site": {
        "dfs.replication": "1",
        "dfs.namenode.http-address": "0.0.0.0:50070",
        "dfs.user.home.dir.prefix": "/people",
    },
    "yarn-site": {
        "yarn.resourcemanager.hostname": "${grid.head}",
        "yarn.nodemanager.aux-services": "mapreduce_shuffle",
        "yarn.nodemanager.log-dirs": "/tmp/userlogs",
        "yarn.nodemanager.disk-health-checker.enable": "false",
        "yarn.application.classpath": f"{CONF},{HOME}/share/hadoop/common/*",
    },
    "mapred-site": {
        "mapreduce.framework.name": "yarn",
        "mapreduce.application.classpath": f"{HOME}/share/hadoop/common/*",
    },
    "capacity-scheduler": {
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": "100",
    },
}
_LOG4J = """\
log4j.rootLogger=INFO,err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.SimpleLayout
"""
_JAVA_HOME = 'export JAVA_HOME="$(echo /usr/lib/jvm/java-17-openjdk-*)"'
_START = f"""\
set -e
{_JAVA_HOME}
hadoop={HOME}/bin/hadoop
daemon() {{ setsid --fork $hadoop org.apache.hadoop.$1 >/tmp/$1.log 2>&1 </dev/null; }}
daemon yarn.server.resourcemanager.ResourceManager
$hadoop org.apache.hadoop.hdfs.server.namenode.NameNode -format </dev/null
daemon hdfs.server.namenode.NameNode
daemon hdfs.server.datanode.DataNode
daemon yarn.server.nodemanager.NodeManager
patiently() {{ timeout 180 sh -c "until $1; do sleep 0.5; done"; }}
patiently "grep -q 'Successfully sent block report' /tmp/*DataNode.log"
$hadoop fs -mkdir -p /people/{USER} /tmp/hadoop-yarn/staging/history/done_intermediate
$hadoop fs -chmod -R 1777 /tmp
$hadoop fs -chown {USER} /people/{USER}
daemon mapreduce.v2.hs.JobHistoryServer
patiently "grep -q 'Registered with ResourceManager' /tmp/*NodeManager.log"
patiently "ss -ltn | grep -q :10020"
"""


def build(host: Host) -> None:
    """Leaves it running, with a login that has no sudo and finds Hadoop only through its `.bashrc`."""
    jars = _fetch_jars()
    host.ssh(
        "sudo mkdir -p /usr/share/man/man1 && sudo apt-get -q update"
        " && sudo apt-get -qy install --no-install-recommends openjdk-17-jre-headless"
    )
    home, conf = host.root / HOME[1:], host.root / CONF[1:]
    for jar in jars:
        if jar.name.endswith("-tests.jar"):  # only for the daemons' web pages
            with zipfile.ZipFile(jar) as archive:
                pages = [name for name in archive.namelist() if name.startswith("webapps/")]
                archive.extractall(home / "share/hadoop/hdfs", pages)
        else:
            folder = home / "share/hadoop" / ("tools/lib" if "hadoop-streaming" in jar.name else "common")
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(jar, folder / jar.name)
    _write(home / "bin/hadoop", _LAUNCHER)
    os.chmod(home / "bin/hadoop", 0o755)
    _write(conf / "log4j.properties", _LOG4J)
    for name, properties in _SITES.items():
        _write(conf / f"{name}.xml", site_xml(properties))
    host.ssh(
        f"sudo useradd -m -s /bin/bash {USER} && sudo cp -r .ssh ~{USER} && sudo chown -R {USER}: ~{USER}"
        f" && sudo tee -a ~{USER}/.bashrc",
        input=f"echo Welcome\n{_JAVA_HOME}\nPATH=$PATH:{HOME}/bin\n",
    )
    host.ssh(_START)


def site_xml(properties: dict[str, str]) -> str:
    items = (f"<property><name>{k}</name><value>{v}</value></property>" for k, v in properties.items())
    return f"<configuration>{''.join(items)}</configuration>"


def _fetch_jars() -> list[Path]:
    repository = configured_repository(Path.home() / ".m2/settings.xml")
    folder = cache_dir() / "jars"
    folder.mkdir(exist_ok=True)
    pins = Path(__file__).with_name("jars.txt").read_text().splitlines()
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda pin: repository.fetch(Jar(*pin.split()), folder), pins))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
