"""A job after it has started: detached, interrupted, looked up, run again and forgotten."""

import json
import os
import signal
import subprocess
from dataclasses import replace

import pytest

from mrctl.storage.session import Session
from mrctl_cluster import registry
from tests.jobs.support import (
    at_the_gate,
    eventually,
    failed,
    fresh_name,
    hdfs_names,
    ok,
    parts,
    report,
    signal_driver,
    write,
)


def ask_hadoop(cluster, address, path):
    with Session(cluster) as session:
        return session.http.text("GET", address, path, {"user.name": cluster.user})


def test_a_detached_job_from_start_to_purge(either, gate, tmp_path):
    write(tmp_path, {"in": "b\na\n"})
    name, secret = fresh_name(), fresh_name()
    job = [
        "--mapper",
        gate.mapper,
        "--reducer",
        "cat",
        "--input",
        "in",
        "--output",
        "out",
        "--env",
        f"KEY={secret}",
    ]

    job_id = ok(either("run", *job, "--name", name, "--detach")).decode().strip()

    assert at_the_gate(either, name)["id"] == job_id
    assert b"running (map" in ok(either("jobs", "list"))
    assert "still running" in failed(either("jobs", "results", job_id))
    assert "still running" in failed(either("jobs", "purge", job_id), 2)
    assert secret not in subprocess.check_output(["ps", "-Aww", "-o", "args"], text=True, errors="replace")
    assert secret.encode() not in ok(either("jobs", "show", job_id[:6], "--json"))
    assert not (tmp_path / "out").exists()
    gate.open()
    ok(either("jobs", "wait", job_id, cwd="/"))
    assert parts(tmp_path / "out") == [b"a\nb\n"]
    events = [json.loads(line) for line in ok(either("jobs", "events", name, "--json")).splitlines()]
    assert (events[-1]["event"], events[-1]["state"]) == ("finished", "succeeded")
    assert "had already ended: succeeded" in either("jobs", "kill", name).stderr

    write(tmp_path, {"in": "c\na\n"})
    assert "already exists" in failed(either("jobs", "rerun", name), 2)
    ok(either("jobs", "rerun", name, "--overwrite", cwd="/"))
    assert parts(tmp_path / "out") == [b"a\nc\n"]

    ok(either("jobs", "purge", job_id, name))
    assert f"there is no job {name}" in failed(either("jobs", "show", name), 2)
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]


def test_ctrl_c_kills_the_job_and_cleans_up(either, gate, tmp_path, tmp_path_factory, request):
    write(tmp_path, {"in": "x\n"})
    name, spills = fresh_name(), tmp_path_factory.mktemp("spills")
    job = ["run", "--mapper", gate.mapper, "--input", "in", "--output", "out", "--name", name]
    with either.start(*job, env={"TMPDIR": str(spills)}) as client:
        shown = at_the_gate(either, name)

        os.killpg(client.pid, signal.SIGINT)

        assert f"job {shown['id']} was killed" in client.communicate()[1].decode()
    assert client.returncode == 130
    assert report(either, "jobs", "show", name)["state"] == "killed"
    assert (os.listdir(tmp_path), os.listdir(spills)) == (["in"], [])
    eventually(lambda: not gate.has_waiters())
    if shown["cluster"]:
        cluster = request.getfixturevalue("cluster")
        path = f"/ws/v1/cluster/apps/{shown['application_id']}/state"
        assert "KILLED" in ask_hadoop(cluster, cluster.resourcemanager_http, path)
        assert shown["id"] not in hdfs_names(either, ".mrctl/work") + hdfs_names(either, ".mrctl/results")
        staged_by_hadoop = hdfs_names(either, f"/tmp/hadoop-yarn/staging/{cluster.user}/.staging")
        assert shown["application_id"].replace("application", "job") not in staged_by_hadoop


def test_a_cluster_job_outlives_its_client_and_another_machine_sees_it(on_cluster, cluster, gate, tmp_path):
    write(tmp_path, {"in": "x\n"})
    name = fresh_name()
    job = ["run", "--mapper", f'{gate.wait}; echo "$KEY"', "--input", "in", "--env", f"KEY=secret-{name}"]
    with on_cluster.start(*job, "--output", f"hdfs:{name}/out", "--name", name) as client:
        shown = at_the_gate(on_cluster, name)
        client.kill()
    gate.open()

    eventually(lambda: hdfs_names(on_cluster, name) == ["out"])

    eventually(lambda: shown["id"] not in hdfs_names(on_cluster, ".mrctl/work"))
    other = replace(on_cluster, home=tmp_path / "other machine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRCTL_HOME", str(other.home))
        registry.save(replace(cluster, name="theirs"))
    assert ok(other("jobs", "results", name, "--cluster", "theirs")) == f"secret-{name}\n".encode()
    job_id = shown["application_id"].replace("application", "job")
    history = ask_hadoop(cluster, cluster.history_http, f"/ws/v1/history/mapreduce/jobs/{job_id}/conf")
    assert name in history
    assert f"secret-{name}" not in history


def test_a_dropped_connection_is_mended(on_cluster, gate, lab):
    name = fresh_name()
    with on_cluster.start("run", "--mapper", f"{gate.wait}; echo whole", "--name", name) as client:
        at_the_gate(on_cluster, name)
        (connection,) = (
            line for line in subprocess.check_output(["ss", "-tnpH"], text=True).splitlines()
            if f"pid={client.pid}," in line
        )  # fmt: skip
        port = connection.split()[3].rpartition(":")[2]

        lab.master.ssh(f"sudo kill $(sudo ss -tnpH dport = :{port} | grep -oP 'pid=\\K\\d+')")

        gate.open()
        stdout, stderr = client.communicate()
    assert (client.returncode, stdout) == (0, b"whole\n"), stderr
    assert b"Reconnecting" in stderr


def test_what_a_killed_driver_left_is_swept_by_the_next_job(either, gate, tmp_path, request):
    name = fresh_name()
    output = f"hdfs:{name}/out" if registry.current() else "out"
    ok(either("run", "--mapper", gate.mapper, "--output", output, "--name", name, "--detach"))
    shown = at_the_gate(either, name)
    if shown["cluster"]:
        master, user = request.getfixturevalue("lab").master, request.getfixturevalue("cluster").user
        folder = master.root / "home" / user / ".mrctl/jobs" / shown["id"]
    else:
        folder = either.home / "jobs" / shown["id"]
    signal_driver(folder, signal.SIGKILL)

    def left():
        return hdfs_names(either, name) if shown["cluster"] else os.listdir(tmp_path)

    assert left() == [f"_mrctl-{shown['id']}"]
    eventually(lambda: shown["cluster"] or not gate.has_waiters())  # local tasks end with their driver

    ok(either("run", "--mapper", "cat"))

    eventually(lambda: not left())
    assert "the process that drove the job was killed" in failed(either("jobs", "wait", name))
    eventually(lambda: not gate.has_waiters())


def test_a_local_job_ends_with_its_client(mrctl, gate):
    with mrctl.start("run", "--mapper", gate.mapper, "--name", "x") as client:
        at_the_gate(mrctl, "x")
        client.kill()

    assert "was killed" in failed(mrctl("jobs", "wait", "x"))


def test_a_script_ends_with_its_task(mrctl, gate, tmp_path):
    ok(mrctl("run", "--mapper", f"echo $PPID >{tmp_path}/task; {gate.mapper}", "--name", "x", "--detach"))
    at_the_gate(mrctl, "x")

    os.kill(int((tmp_path / "task").read_text()), signal.SIGKILL)

    assert "task map-0 was killed by signal 9" in failed(mrctl("jobs", "wait", "x"))
    eventually(lambda: not gate.has_waiters())


def test_kill_by_name(mrctl, gate):
    ok(mrctl("run", "--mapper", gate.mapper, "--name", "x", "--detach"))

    assert "was killed" in mrctl("jobs", "kill", "x").stderr
    assert "has no result" in failed(mrctl("jobs", "results", "x"))


def test_the_latest_job_may_be_local_or_on_the_cluster(cluster, on_cluster):
    here = report(on_cluster, "run", "--local", "--mapper", "echo here")

    assert ok(on_cluster("jobs", "results", "@")) == b"here\n"
    assert report(on_cluster, "jobs", "list")[0]["id"] == here["id"]
    assert here["id"] not in [
        job["id"] for job in report(on_cluster, "jobs", "list", "--cluster", cluster.name)
    ]


def test_a_printed_result_can_be_had_again_and_a_pipe_cannot(mrctl, tmp_path):
    ok(mrctl("run", "--mapper", "cat", input=b"x\n"))

    ok(mrctl("jobs", "results", "--output", "copy"))

    assert parts(tmp_path / "copy") == [b"x\n"] == [ok(mrctl("jobs", "results"))]
    assert "from a pipe" in failed(mrctl("jobs", "rerun"), 2)
    assert "--yes" in failed(mrctl("jobs", "purge", "--all"), 2)
    ok(mrctl("jobs", "purge", "--all", "--yes"))
    assert os.listdir(mrctl.home / "jobs") == []


def test_a_reader_that_leaves_early_is_no_error(mrctl):
    with mrctl.start("run", "--mapper", "seq 1000000") as client:
        assert client.stdout.readline() == b"1\n"
        client.stdout.close()
        stderr = client.stderr.read()

    assert client.returncode == 0, stderr


def test_a_rerun_takes_an_output_as_run_does(mrctl, tmp_path):
    write(tmp_path, {"in": "x\n"})
    ok(mrctl("run", "--mapper", "cat", "--input", "in", "--output", "out"))

    assert ok(mrctl("jobs", "rerun", "--output", "-")) == b"x\n"
    ok(mrctl("jobs", "rerun", "--output", f"file://{tmp_path}/again"))
    assert sorted(os.listdir(tmp_path)) == ["again", "in", "out"]


def test_a_rerun_fetches_a_programs_cache_file_as_it_is_now(on_cluster, tmp_path):
    name = fresh_name()
    program = f"""import dumbo
dumbo.run(lambda key, line: [(line, open("word").read())], opts=[("cachefile", "hdfs:{name}#word")])"""
    write(tmp_path, {"p.py": program, "in": "a\n", "old": "old", "new": "new"})
    ok(on_cluster("fs", "put", "old", name))
    assert ok(on_cluster("run", "p.py", "--input", "in", "--name", name)) == b"a\told\n"

    ok(on_cluster("fs", "put", "--overwrite", "new", name))

    assert ok(on_cluster("jobs", "rerun", name)) == b"a\tnew\n"
