"""The user's machine fails: its link drops, or the command is killed."""

import os
import time
from dataclasses import replace

import pytest

from mrctl_cluster import registry
from mrctl_cluster.record import SshTarget
from tests.faults.support import assert_tidy
from tests.jobs.support import at_the_gate, eventually, fresh_name, ok, parts, report
from tests.ssh.relay import Relay

MB = 1 << 20


def test_the_link_drops_in_the_upload_the_job_and_the_download(on_cluster, cluster, lab, gate, tmp_path):
    text, name = os.urandom(12 * MB).hex("\n", 40).encode() + b"\n", fresh_name()
    (tmp_path / "in").write_bytes(text)
    with Relay(lab.master.address) as link:
        route = ("-o", "HostName=127.0.0.1", "-o", f"HostKeyAlias={lab.master.address}", "-p", str(link.port))
        far = SshTarget(cluster.gateway.host, (*route, *cluster.gateway.args))
        registry.save(replace(cluster, name="far", gateway=far))
        link.after(8 * MB, "cut")
        job = ["--mapper", gate.mapper, "--input", "in", "--output", "out", "--name", name]
        with on_cluster.start("run", *job, "--cluster", "far") as client:
            at_the_gate(on_cluster, name)
            link.cut()
            link.after(link.carried + 8 * MB, "cut")
            gate.open()
            stderr = client.communicate()[1].decode()

    assert (client.returncode, stderr.count("Reconnecting")) == (0, 3), stderr
    assert parts(tmp_path / "out") == [text]
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]


@pytest.mark.long
def test_a_client_killed_at_any_moment_leaves_a_job_that_can_be_found_or_none(either, counting, tmp_path):
    """Each try lives a little longer, until one is left to finish."""
    name, scratch = fresh_name(), tmp_path / "scratch"
    scratch.mkdir()
    job = ["run", "--mapper", "cat", "--reducer", "uniq -c", "--input", "words", "--name", name]
    job += ["--output", "out", "--overwrite"]
    life_s = 0.2
    while True:
        with either.start(*job, env={"TMPDIR": str(scratch)}) as client:
            time.sleep(life_s)
            client.kill()
        for found in report(either, "jobs", "list"):
            if found["name"] == name:
                eventually(lambda id=found["id"]: report(either, "jobs", "show", id)["state"] != "running")
        assert not (tmp_path / "out").exists() or parts(tmp_path / "out") == [counting.answer]
        if client.returncode == 0:
            break
        life_s *= 1.25

    time.sleep(2)  # so young a folder is taken to be in use
    ok(either(*job, env={"TMPDIR": str(scratch)}))
    assert parts(tmp_path / "out") == [counting.answer]
    eventually(
        lambda: sorted(os.listdir(tmp_path)) == ["out", "scratch", "words"] and not os.listdir(scratch)
    )
    for found in report(either, "jobs", "list"):
        if found["name"] == name and found["cluster"]:
            assert_tidy(either, found["id"])
