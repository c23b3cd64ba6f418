"""The pages in Chromium, with jobs and data of this machine."""

import gzip
import shutil
import socket
from dataclasses import replace
from urllib.parse import urlsplit

from playwright.sync_api import expect

from mrctl.job.events import Note, TaskEnded, decode
from mrctl.job.output import stamp_of
from mrctl.job.record import JobFolder
from mrctl.storage.local import LocalStore
from tests.jobs.support import at_the_gate, failed, ok, report, write

MARKUP = '<img src=x onerror="document.title=1"> & é'


def next_update(ui):
    for _ in range(2):  # the second request leaves only once the first answer is on the page
        ui.page.wait_for_event("request")


def test_a_job_that_succeeded_and_one_that_failed(mrctl, open_ui, tmp_path):
    write(
        tmp_path,
        {
            "in/a": "b\t2\n<b>a</b>\t1\n",
            "count.sh": "echo reporter:counter:rows,seen,7 >&2; echo '<i>' >\"$MRCTL_OOB/a&b.txt\"; cat",
            "crash.sh": "printf '<script>alert(1)</script> \\033[2J \\377\\n' >&2; exit 3",
        },
    )
    good = ["--mapper", "count.sh", "--reducer", "cat", "--input", "in", "--env", "KEY=hush"]
    ok(mrctl("run", "--name", MARKUP, *good, "--output", "out", "--compress", "gzip"))
    failed(mrctl("run", "--name", "crash", "--mapper", "crash.sh", "--input", "in"))
    ui = open_ui(mrctl)
    assert "token" not in ui.page.url

    ui.click(MARKUP)
    assert ui.cells("#result") == [["<b>a</b>", "1"], ["b", "2"]]
    assert ui.page.title() == f"{MARKUP} · succeeded · mrctl"
    ui.sees("seen7", "#counters")
    ui.sees("KEY=(hidden)", "#spec")
    expect(ui.page.locator("#timeline rect.map.succeeded")).to_have_count(1)
    ui.click("a&b.txt")
    assert ui.cells("#preview") == [["<i>"]]
    ui.click("Result")
    ui.click("part-00000.gz")
    ui.sees("unpacked from .gz")
    ui.page.goto(ui.page.url.partition("?")[0] + "?path=../in/a")
    ui.sees("does not exist")

    ui.open()
    ui.click("crash")
    ui.sees("crash.sh exited with status 3", "#diagnosis")
    ui.sees("<script>alert(1)</script> \\x1b[2J \\xff", "#diagnosis")
    ui.page.set_viewport_size({"width": 360, "height": 700})
    assert ui.page.evaluate("document.documentElement.scrollWidth") == 360
    ui.click("All of the stderr of map-0")
    ui.sees("<script>alert(1)</script>", "#stderr")
    ui.click("Events")
    ui.sees("map-0 failed", "#events")
    ui.open("?url=any")
    ui.sees("crash", "#rows")

    shutil.rmtree(tmp_path / "out")
    fresh = open_ui(mrctl)
    fresh.click(MARKUP)
    fresh.sees("has since been changed or removed", "#result")
    fresh.open("jobs/local/00000000")
    fresh.sees("There is no job 00000000")


def test_live_updates_leave_the_user_alone_and_a_kill_asks_first(mrctl, open_ui, gate):
    ui = open_ui(mrctl)
    page = ui.page
    ui.sees("no jobs yet")
    job = (
        ok(mrctl("run", "--detach", "--name", "held", "--mapper", gate.mapper, input=b"a\n")).decode().strip()
    )
    at_the_gate(mrctl, job)
    ui.sees("at the gate", "#rows")

    page.keyboard.press("/")
    page.keyboard.type("hel")
    page.wait_for_url("**/?q=hel")
    ok(mrctl("run", "--name", "hello", "--mapper", "cat", input=b"a\n"))
    ui.sees("hello", "#rows")
    page.keyboard.type("d")
    expect(page.locator("#rows tbody tr")).to_have_count(1)
    page.keyboard.press("Enter")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    ui.sees("at the gate", "#progress")

    page.set_viewport_size({"width": 900, "height": 300})
    page.evaluate("scrollTo(0, 120); getSelection().selectAllChildren(document.querySelector('.figures'))")
    selected = page.evaluate("String(getSelection())")
    next_update(ui)
    assert page.evaluate("[scrollY, String(getSelection())]") == [120, selected]

    page.get_by_role("button", name="Kill job").click()
    next_update(ui)
    expect(page.get_by_role("button", name="Keep it running")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert report(mrctl, "jobs", "show", job)["state"] == "running"
    page.get_by_role("button", name="Kill job").click()
    page.get_by_role("button", name="Kill it").click()
    ui.sees("killed", "#heading")
    assert report(mrctl, "jobs", "show", job)["state"] == "killed"

    ui.open()
    ui.process.terminate()
    ui.process.wait()
    expect(page.get_by_role("alert")).to_contain_text("no longer updated", use_inner_text=True)
    expect(page.get_by_role("alert")).to_be_visible()


def test_a_thousand_jobs_and_ten_thousand_tasks_and_files(mrctl, open_ui):
    first = report(mrctl, "run", "--mapper", "cat", "--input", __file__)["id"]
    model = JobFolder(f"{mrctl.home}/jobs/{first}")
    for number in range(1000):
        folder = JobFolder(f"{mrctl.home}/jobs/{number:08x}")
        shutil.copytree(model.path, folder.path)
        created = model.record.created - 1 - number
        folder.save(replace(model.record, id=f"{number:08x}", name=f"job {number}.", created=created))
    result = mrctl.home / f"jobs/{first}/result"
    (mrctl.home / "jobs/000003e7/events.jsonl").unlink()
    folder.emit(Note("many"))
    for n in range(10_000):
        node, seconds = f"worker{n % 8}", 9 if n == 4321 else 2
        folder.emit(TaskEnded(f"map-{n}", node, model.record.created + n / 10, seconds, n == 77))
        (result / f"file-{n}").touch()
    ending = decode(model.latest_events()["finished"])
    folder.emit(replace(ending, stamp=stamp_of(LocalStore(), str(result))))
    ui = open_ui(mrctl)

    ui.sees("1–100 of 1,001", "#pager")
    row = ui.page.get_by_role("link", name="job 50.")
    row.focus()
    place = row.bounding_box()
    ok(mrctl("run", "--name", "newcomer", "--mapper", "cat", input=b"a\n"))
    ui.sees("newcomer", "#rows")
    expect(row).to_be_focused()
    assert abs(row.bounding_box()["y"] - place["y"]) < 1
    ui.page.get_by_role("searchbox").fill("JOB 999.")
    expect(ui.page.locator("#rows .row-link")).to_have_count(1)
    ui.click("job 999.")
    ui.sees("1,250 tasks", "#timeline")
    expect(ui.page.locator("#timeline rect.failed")).to_have_count(1)
    ui.click("Tasks")
    ui.sees("of 10,000", "#pager")
    ui.click("Time")
    expect(ui.page.locator("#rows .row-link").first).to_have_text("map-4321")
    ui.click("Result")
    ui.click("Last")
    ui.sees("10,001–10,002 of 10,002", "#pager")
    ui.page.get_by_role("searchbox").fill("file-999")
    expect(ui.page.locator("#rows .row-link")).to_have_count(11)


def test_a_python_program_of_two_steps(mrctl, open_ui, tmp_path):
    program = """\
import dumbo

def words(key, line):
    for word in line.split():
        yield word, 1

def by_count(word, count):
    yield count, 1

job = dumbo.Job()
job.additer(words, dumbo.sumreducer)
job.additer(by_count, dumbo.sumreducer)
job.run()
"""
    write(tmp_path, {"twice.py": program, "in": "a b a\nc\n"})
    job = report(mrctl, "run", "twice.py", "--input", "in", "--output", "tag://counts")["id"]
    ui = open_ui(mrctl)

    ui.open(f"jobs/local/{job}")
    assert ui.cells("#result") == [["1", "2"], ["2", "1"]]
    ui.sees("2 of 2", "#progress")
    ui.sees("mrctl step 1", "#counters")
    ui.sees("tag://counts", "#spec")
    ui.click("Tasks")
    expect(ui.page.locator("#rows .row-link")).to_have_text(["step1.map-0", "step2.map-0"])


def test_tags(mrctl, open_ui, tmp_path):
    write(tmp_path, {"<b>.csv": 'a,"b,c"\r\n1,2\r\n', "x.gz": gzip.compress(b"\0\1binary")})
    ok(mrctl("data", "push", "sales", "<b>.csv"))
    ok(mrctl("data", "push", "all", "x.gz"))
    ok(mrctl("data", "tag", "all", "tag://sales"))
    ui = open_ui(mrctl)

    ui.open("tags?q=nothing")
    ui.sees("Nothing matches the filter.")
    ui.click("Data")
    ui.sees("1 blob, 1 link", "#tags")
    ui.click("all")
    ui.click("x.gz")
    ui.sees("··binary", "#preview")
    ui.page.go_back()
    ui.click("sales")
    ui.sees("<b>.csv", "#blobs")
    assert ui.cells("#preview") == [["a", "b,c"], ["1", "2"]]
    ui.open(f"tags/local/blob?name=sales&path={tmp_path}/x.gz")
    ui.sees("holds no such blob")


def test_only_the_printed_address_opens_it(mrctl, open_ui, browser):
    ui = open_ui(mrctl)
    port = urlsplit(ui.url).port

    with browser.new_context() as stranger:
        assert stranger.new_page().goto(ui.home).status == 403
    assert ui.page.request.get(ui.home).status == 200
    assert ui.page.request.get(ui.home, headers={"Host": f"example.test:{port}"}).status == 403
    kill = f"{ui.home}jobs/local/00000000/kill"
    assert ui.page.request.post(kill, headers={"Origin": "http://example.test"}).status == 403
    socket.create_server(("127.0.0.2", port)).close()  # so it has not taken the port on every address
    assert f"cannot listen on port {port}" in failed(mrctl("ui", "--port", str(port)), 2)


def test_the_wheel_carries_the_pages(wheel_command, mrctl, open_ui):
    ui = open_ui(replace(mrctl, command=wheel_command))

    ui.click("Cluster")
    ui.sees("Cores", "#machine")
    expect(ui.page.locator("#machine")).to_have_css("border-radius", "10px")
    assert ui.page.request.get(f"{ui.home}static/live.js").ok
