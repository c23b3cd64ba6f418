import json
import random
from dataclasses import dataclass

import pytest

from mrctl.storage.session import Session
from mrctl_cluster import registry
from mrctl_cluster.rest import CSRF_HEADERS


@dataclass
class Operator:
    """`mrctl cluster ...`, which must end with the given status."""

    mrctl: object

    def __call__(self, *args, status=0):
        done = self.mrctl("cluster", *args)
        assert done.returncode == status, f"{done.stdout.decode()}\n{done.stderr}"
        return done

    def refused(self, *args):
        return self(*args, status=2).stderr

    def problems(self):
        done = self.mrctl("cluster", "doctor", "--json")
        report = json.loads(done.stdout)
        assert done.returncode == bool(report["findings"]), done.stderr
        findings = [each for each in report["findings"] if each["check"] != "disks"]  # this machine's own
        return "\n".join(f"{each['problem']}: {each['fix']}" for each in findings)


@pytest.fixture
def operator(on_cluster):
    return Operator(on_cluster)


class Files:
    """Files in HDFS whose content is known."""

    def __init__(self, lab, folder):
        self._lab, self.folder, self.contents = lab, folder, {}

    def put(self, *names, copies=None, via="worker1"):
        """`via` gets the first copy. Each file has two blocks."""
        for name in names:
            self.contents[name] = content = random.Random(name).randbytes(600_000).hex()
            query = f"op=CREATE&user.name={self._lab.user}&blocksize=1048576&overwrite=true"
            query += f"&namenoderpcaddress=master:8020{f'&replication={copies}' if copies else ''}"
            self._lab.master.ssh(
                f"python3 - 'http://{via}:9864/webhdfs/v1/user/{self._lab.user}/{self.folder}/{name}?{query}'",
                input="import sys, urllib.request as u\n"
                f"u.urlopen(u.Request(sys.argv[1], b'{content}', {CSRF_HEADERS}, method='PUT'))",
            )

    def check(self, mrctl):
        names = sorted(self.contents)
        done = mrctl("fs", "cat", *(f"{self.folder}/{name}" for name in names))
        assert done.returncode == 0, done.stderr
        whole = done.stdout.decode() == "".join(self.contents[name] for name in names)
        assert whole

    def delete(self, *names):
        """For good, not into the trash. Without names, all."""
        cluster = registry.load()
        with Session(cluster) as session:
            for name in names or [""]:
                self.contents.pop(name, None)
                path = f"/webhdfs/v1/user/{cluster.user}/{self.folder}/{name}"
                query = {"op": "DELETE", "recursive": "true", "user.name": cluster.user}
                session.http.json("DELETE", cluster.namenode_http, path, query)


@pytest.fixture
def files(lab, operator, request):
    """In the end the hosts are on, the services run, and the files are gone."""
    files = Files(lab, request.node.name[:30])
    yield files
    off = [host for host in lab.nodes if not host.running]
    for host in off:
        host.boot()
    if off or operator.mrctl("cluster", "status").returncode:
        operator("start")
    files.delete()
