"""The bench on which rows are measured: the lab, the inputs in all their places, and a stopwatch."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from benchmarks import data
from mrctl.storage.session import Session
from mrctl_cluster import registry
from tests.lab.lab import Lab

MRCTL = shlex.quote(str(Path(sys.executable).with_name("mrctl")))
# Hadoop's defaults for the one client setting that `cluster up` tunes for everybody.
_CLOSING = "dfs.client.block.write.locateFollowingBlock"
STOCK = f"-D {_CLOSING}.initial.delay.ms=400 -D {_CLOSING}.retries=5"
HDFS_DIR = "benchmark"
MASTER_DIR = "/var/tmp/benchmark"


class Timed(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process that the command waited for
    stdout: Path
    stderr: str


class Bench:
    def __init__(self, lab: Lab, folder: Path, scale: int) -> None:
        self.lab = lab
        self.folder = folder
        self.scale = scale
        self._in_hdfs: set[str] = set()
        os.environ["MRCTL_HOME"] = str(lab.mrctl_home)
        shutil.copytree(Path(__file__).with_name("scripts"), folder, dirs_exist_ok=True)

    def time(self, command: str, *, fails: bool = False) -> Timed:
        """A whole shell command on this machine, with nothing of an earlier one still at work."""
        stdout, stderr = self.folder / "stdout", self.folder / "stderr"
        # The system's interpreters, as on the nodes, and none of the settings of whoever runs this.
        kept = {name: os.environ[name] for name in ("HOME", "MRCTL_HOME")}
        env = {**kept, "PATH": os.defpath + ":/usr/sbin", "LANG": "C.UTF-8"}
        with stdout.open("wb") as out, stderr.open("wb") as err:
            os.sync()
            began = time.perf_counter()
            argv = ["/usr/bin/time", "-qf", "%M", "-o", "peak_kb", "bash", "-o", "pipefail", "-c", command]
            done = subprocess.run(
                argv, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )
            seconds = time.perf_counter() - began
        said = stderr.read_text(errors="replace")
        if bool(done.returncode) != fails:
            sys.exit(f"{command}\n{said[-3000:]}\nended with status {done.returncode}")
        return Timed(seconds, int((self.folder / "peak_kb").read_text()) / 1024, stdout, said)

    def ssh(self, command: str) -> str:
        return shlex.join(["ssh", "-F", str(self.lab.ssh_config), self.lab.master.name, command])

    def time_on_master(self, command: str, *, fails: bool = False) -> Timed:
        """By the master's own clock: stock Hadoop is not charged for the login."""
        timed = self.time(
            self.ssh(f"cd {self.master_dir}; TIMEFORMAT=%R; time {{ {command}; }}"), fails=fails
        )
        return timed._replace(seconds=float(timed.stderr.split()[-1]))

    def local(self, name: str) -> str:
        if not (self.folder / name).exists():
            data.make(name, self.folder / name, self.scale)
        return name

    def in_hdfs(self, name: str) -> str:
        if name not in self._in_hdfs:
            self.remove(f"{HDFS_DIR}/{name}")
            self.time(f"{MRCTL} fs put {self.local(name)} {HDFS_DIR}/{name}")
            self._in_hdfs.add(name)
        return f"{HDFS_DIR}/{name}"

    def on_master(self, name: str) -> str:
        self.time(f"tar -c {self.local(name)} | {self.ssh(f'tar -xC {self.master_dir}')}")
        return name

    def remove(self, path: str) -> None:
        self.session.hdfs.delete(f"{self.session.hdfs.home}/{path}")

    def read_parts(self, path: str) -> bytes:
        hdfs = self.session.hdfs
        return b"".join(chunk for part in hdfs.list(f"{hdfs.home}/{path}") for chunk in hdfs.read(part.path))

    def settle(self) -> None:
        """Wait until the last job's containers are gone."""
        cluster = self.session.cluster
        path, query = "/ws/v1/cluster/metrics", {"user.name": cluster.user}
        while self.session.http.json("GET", cluster.resourcemanager_http, path, query)["clusterMetrics"][
            "allocatedMB"
        ]:
            time.sleep(0.3)
        time.sleep(1.5)  # its logs are gathered now

    def bare_hosts(self) -> None:
        for name in ("session", "master_dir"):
            vars(self).pop(name, None)
        self._in_hdfs.clear()
        self.lab.up()

    def cluster_up(self) -> Timed:
        return self.time(f"{MRCTL} cluster up -i {self.lab.inventory} --name lab")

    @cached_property
    def session(self) -> Session:
        if not self.lab.hosts:
            self.bare_hosts()
        if not registry.current():
            self.cluster_up()
        return Session(registry.load())

    @cached_property
    def master_dir(self) -> str:
        self.session.gateway.connect()
        self.time(f"tar -c *_map.* *_reduce.* | {self.ssh(f'mkdir -p {MASTER_DIR}; tar -xC {MASTER_DIR}')}")
        return MASTER_DIR

    def clear(self) -> None:
        if "session" in vars(self):
            self.remove(HDFS_DIR)
            self.time(self.ssh(f"rm -rf {MASTER_DIR}"))


@contextmanager
def open_bench(scale: int) -> Iterator[Bench]:
    """On a lab of its own, unless `MRCTL_LAB` names one."""
    if not (data.DICTIONARY.exists() and os.path.exists("/usr/bin/time")):
        sys.exit("packages are missing; run `make benchmark`, which installs them")
    reused = os.environ.get("MRCTL_LAB")
    lab = Lab(reused or "pytest")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        bench = Bench(lab, Path(folder), scale)
        try:
            yield bench
        finally:
            bench.clear() if reused else lab.down()
