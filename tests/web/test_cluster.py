"""The pages in Chromium, against the lab."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mrctl.storage.session import Session
from mrctl_cluster import registry
from tests.jobs.support import fresh_name, ok, report, write
from tests.ssh.relay import Relay


@pytest.fixture
def folder(cluster):
    with Session(cluster) as session:
        path = f"{session.hdfs.home}/{fresh_name()}"
        yield path
        session.hdfs.delete(path)


def test_a_job_from_its_running_tasks_to_its_result(on_cluster, open_ui, gate, tmp_path, lab, cluster):
    write(tmp_path, {"in/a": "b\t2\na\t1\n"})
    name = fresh_name()
    job = ["--name", name, "--mapper", gate.mapper, "--reducer", "cat", "--input", "in"]
    job_id = ok(on_cluster("run", "--detach", *job)).decode().strip()
    ui = open_ui(on_cluster)

    ui.click("Cluster")
    for worker in cluster.workers:
        ui.sees("healthy", f"#node-{worker}")
        ui.sees(" used, ", f"#node-{worker}")
    expect(ui.page.locator(".slots .busy").first).to_be_visible()
    ui.click(name)
    expect(ui.page.locator("#timeline rect.running")).to_have_count(1)
    ui.sees("worker", "#timeline")
    gate.open()
    assert ui.cells("#result") == [["a", "1"], ["b", "2"]]
    expect(ui.page.locator("#timeline rect")).to_have_class(["map succeeded"])
    assert ok(on_cluster("jobs", "results", job_id)) == b"a\t1\nb\t2\n"


def test_a_streaming_job_shows_its_running_task_and_is_killed(on_cluster, open_ui, gate, tmp_path, folder):
    write(tmp_path, {"a": "a\n", "held.sh": f"#!/bin/sh\n{gate.mapper}\n"})
    ok(on_cluster("fs", "put", "a", f"{folder}/a"))
    job = ["-input", f"{folder}/a", "-output", f"{folder}/out", "-mapper", "held.sh", "-file", "held.sh"]
    job_id = ok(on_cluster("streaming", "--detach", *job)).decode().strip()
    ui = open_ui(on_cluster)

    ui.open(f"jobs/cluster/{job_id}/tasks")
    ui.sees("running", "#rows")
    ui.page.get_by_role("button", name="Kill job").click()
    ui.page.get_by_role("button", name="Kill it").click()
    ui.sees("killed", "#heading")
    assert report(on_cluster, "jobs", "show", job_id)["state"] == "killed"


def test_hdfs_and_tags_and_a_link_that_drops(on_cluster, open_ui, cluster, lab, tmp_path, folder):
    odd = "<b> é#?%&.txt"
    write(tmp_path, {f"up/{odd}": "".join(f"{n}\n" for n in range(100_000)), "up/part-00000": "k\tv\n"})
    ok(on_cluster("fs", "put", "up", folder))
    tag = fresh_name()
    ok(on_cluster("data", "push", tag, "up/part-00000"))
    ok(on_cluster("run", "--local", "--name", "nearby", "--mapper", "cat", input=b"a\n"))
    with Relay(lab.master.address) as relay:
        detour = (f"-oHostKeyAlias={lab.master.address}", "-oHostName=127.0.0.1", f"-p{relay.port}")
        gateway = replace(cluster.gateway, args=detour + cluster.gateway.args)
        registry.save(replace(cluster, gateway=gateway))
        relay.refusing = True
        ui = open_ui(on_cluster)
        ui.sees("does not answer", "#outages")
        ui.click("nearby")
        assert ui.cells("#result") == [["a"]]

        ui.open(f"hdfs?path={folder}")
        relay.refusing = False
        assert ui.cells("#preview") == [["k", "v"]]
        ui.click(odd)
        ui.click("End")
        ui.sees("99999", "#preview")
        ui.open(f"tags?q={tag}")
        ui.click(tag)
        assert ui.cells("#preview") == [["k", "v"]]

        ui.click("Cluster")
        ui.sees("healthy", "#heading")
        assert len(relay._sockets) == 2  # the two sides of one connection
        relay.refusing = True
        relay.cut()
        ui.sees("does not answer", "#outages")
        relay.refusing = False
        expect(ui.page.locator("#outages")).to_be_hidden()
        ui.sees("healthy", "#heading")
        ok(on_cluster("data", "rm", tag))
