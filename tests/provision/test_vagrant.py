"""The Vagrantfile, run for real with Vagrant's Docker provider."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from mrctl_cluster import distribution, registry
from tests.lab import docker
from tests.lab.vagrant import VagrantLab
from tests.provision.support import CHECKOUT, COUNTS, WORD_COUNT, WORDS, passed


@pytest.fixture(scope="module")
def engine():
    assert distribution.cached() or distribution.build()  # there is no way out from where Docker runs
    try:
        docker.up()
        yield
    finally:
        docker.down()


@pytest.mark.long
def test_mrctl_makes_grows_and_removes_the_machines(own_cluster, engine, mrctl, wheel_command):
    mrctl = replace(mrctl, command=docker.wrapped(wheel_command))
    passed(mrctl("cluster", "up", "--vagrant", "--nodes", "1", "--provider", "docker"))
    passed(mrctl("fs", "put", "-", "words", input=WORDS))

    assert b"worker1" in passed(mrctl("cluster", "up", "--vagrant", "--nodes", "2", "--check")).stdout
    assert len(docker.containers()) == 1
    grown = passed(mrctl("cluster", "up", "--vagrant", "--nodes", "2", "--json"))
    assert json.loads(grown.stdout)["workers"] == ["master", "worker1"]
    assert passed(mrctl(*WORD_COUNT, "--input", "hdfs:words")).stdout == COUNTS
    assert "may lose data" in mrctl("cluster", "up", "--vagrant", "--nodes", "1").stderr
    assert "run on docker" in mrctl("cluster", "up", "--vagrant", "--provider", "libvirt").stderr

    passed(mrctl("cluster", "stop"))
    passed(mrctl("cluster", "start"))
    relieved = passed(mrctl("cluster", "remove-node", "master", "--fewer-copies", "--json"))
    assert json.loads(relieved.stdout)["workers"] == ["worker1"]
    assert passed(mrctl(*WORD_COUNT, "--input", "hdfs:words")).stdout == COUNTS

    gone = passed(mrctl("cluster", "destroy", "--yes", "--json"))
    assert json.loads(gone.stdout) == {"name": "vagrant", "hosts": ["master", "worker1"]}
    assert (docker.containers(), registry.names()) == ([], [])
    assert list((mrctl.home / "inventories").iterdir()) == []


@pytest.mark.long
def test_plain_vagrant_gives_a_cluster_that_the_tests_run_on(own_cluster, engine, tmp_path, monkeypatch):
    folder = tmp_path / "my vagrant"
    shutil.copytree(CHECKOUT / "vagrant/docker", folder / "docker")
    shutil.copy(CHECKOUT / "vagrant/Vagrantfile", folder)

    monkeypatch.setenv("MRCTL_HOME", str(VagrantLab(folder).mrctl_home))  # so the tests find it built

    def run(*argv, cwd=folder):
        path = f"PATH={os.path.dirname(sys.executable)}:$PATH"
        script = docker.inside("sh", "-c", f'{path} exec "$@"', "sh", *argv)
        done = subprocess.run(script, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr
        return done.stdout

    run("vagrant", "up", "--provider", "docker")
    assert (registry.current_name(), len(docker.containers())) == ("vagrantfile", 3)
    some = ["provision/test_lifecycle.py", "provision/test_nodes.py", "storage/test_fs.py"]
    said = run(
        "env",
        "--unset=MRCTL_LAB_DISRUPT",
        f"MRCTL_LAB={folder}",
        "pytest",
        "-q",
        *some,
        cwd=CHECKOUT / "tests",
    )
    assert int(re.search(r"(\d+) passed", said)[1]) > 30, said

    run("vagrant", "destroy", "--force")
    assert (docker.containers(), registry.names()) == ([], [])


def test_a_missing_vagrant_is_named(mrctl):
    done = mrctl("cluster", "up", "--vagrant", env={"PATH": "/nowhere"})
    assert (done.returncode, "Vagrant is not installed" in done.stderr) == (2, True), done.stderr
    assert not (mrctl.home / "inventories").exists()


def test_a_check_names_the_machines_and_makes_none(mrctl):
    done = passed(mrctl("cluster", "up", "--vagrant", "--nodes", "2", "--check"))
    assert done.stdout == b"Create the machine, and install all on it: master, worker1\n"
    assert list(mrctl.home.iterdir()) == []
