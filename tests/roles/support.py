"""What the tests of the roles share."""

import json
import os
import re
import runpy
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from types import SimpleNamespace

from mrctl_cluster.bundled import bundled

PLAYBOOKS = bundled("playbooks")
INDEX_PORT = 7010
_PIDS = "cd /etc/systemd/system; for f in hadoop-*.service; do echo $f $(systemctl show -P MainPID $f); done"
_GEM_SERVER = """
require "rubygems/package"; require "zlib"; require "fileutils"
FileUtils.mkdir_p %w[lib gems quick/Marshal.4.8]
File.write "lib/labgem.rb", "LABGEM = 'from a gem'"
spec = Gem::Specification.new("labgem", "1.2")
spec.summary, spec.authors, spec.files = "-", ["lab"], ["lib/labgem.rb"]
FileUtils.mv Gem::Package.build(spec), "gems"
File.binwrite "quick/Marshal.4.8/labgem-1.2.gemspec.rz", Zlib.deflate(Marshal.dump(spec))
{"" => 1, "latest_" => 1, "prerelease_" => 0}.each do |kind, count|
  File.binwrite "#{kind}specs.4.8.gz", Zlib.gzip(Marshal.dump([["labgem", spec.version, "ruby"]] * count))
end
"""


def load(path):
    """A plugin or module of the playbooks, which are no package."""
    return SimpleNamespace(**runpy.run_path(str(PLAYBOOKS / path)))


def write_inventory(lab, path, groups, variables=None, host_variables=None):
    """With the sizes that the lab's own inventory gives."""
    sizes = re.findall(r"^(hadoop_\w+)=(\d+)$", lab.inventory.read_text(), re.MULTILINE)
    common = {"ansible_ssh_common_args": f"-F {lab.ssh_config}", **{name: int(size) for name, size in sizes}}
    inventory = {"all": {"vars": {**common, **(variables or {})}}}
    for group, names in groups.items():
        inventory[group] = {"hosts": {name: (host_variables or {}).get(name) for name in names}}
    path.write_text(json.dumps(inventory))
    return path


def groups_of(lab):
    return {"master": [lab.master.name], "workers": [host.name for host in lab.workers]}


def ansible_playbook(inventory, *args, playbook=PLAYBOOKS / "site.yml", status=0):
    """Plain Ansible, with none of mrctl's settings but the one for speed. Returns its output."""
    done = subprocess.run(
        [sys.executable, "-m", "ansible.cli.playbook", "-i", inventory, playbook, *args],
        env={**os.environ, "ANSIBLE_PIPELINING": "true"},
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


def changes_in(output):
    return sum(
        int(word[8:]) for word in output.partition("PLAY RECAP")[2].split() if word.startswith("changed=")
    )


def service_pids(hosts):
    lines = ((host.name, *line.split()) for host in hosts for line in host.ssh(_PIDS).stdout.splitlines())
    return {(name, unit[len("hadoop-") : -len(".service")]): pid for name, unit, pid in lines}


def restarted(before, hosts):
    return {service for service, pid in service_pids(hosts).items() if before.get(service, pid) != pid}


def eventually(find, tries=240):
    for _ in range(tries):
        if found := find():
            return found
        time.sleep(1)
    raise AssertionError("it never came about")


def apt_install(host, packages):
    apt = "sudo DEBIAN_FRONTEND=noninteractive apt-get -qq"
    host.ssh(f"{apt} update && {apt} install --no-install-recommends {packages}")


@contextmanager
def package_index(host):
    """Serves the Python package `labpkg` and the gem `labgem` from a host that has Ruby."""
    folder = host.root / "srv/index"
    (folder / "simple/labpkg").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / "simple/labpkg/labpkg-1.2-py3-none-any.whl", "w") as wheel:
        wheel.writestr("labpkg.py", "WORDS = 'from a wheel'\n")
        wheel.writestr("labpkg-1.2.dist-info/METADATA", "Metadata-Version: 2.1\nName: labpkg\nVersion: 1.2\n")
        wheel.writestr(
            "labpkg-1.2.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("labpkg-1.2.dist-info/RECORD", "")
    host.ssh("cd /srv/index && sudo ruby", input=_GEM_SERVER)
    host.ssh(f"sudo systemd-run --collect --unit=lab-index python3 -m http.server -d /srv/index {INDEX_PORT}")
    try:
        yield f"http://{host.address}:{INDEX_PORT}"
    finally:
        host.ssh("sudo systemctl stop lab-index && sudo rm -r /srv/index")
