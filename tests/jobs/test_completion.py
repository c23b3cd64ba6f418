"""Completion as a user meets it: in an interactive bash, at a TAB."""

import os
import pty
import subprocess

import pytest

from tests.jobs.support import ok, report, write


def completed(mrctl, typed):
    """The command line after one TAB."""
    line = mrctl.cwd / "line"
    setup = (
        f"""eval "$(mrctl --show-completion bash)"; bind -x '"\\C-t": echo "$READLINE_LINE" >{line}; exit'"""
    )
    write(mrctl.cwd, {"rc": setup})
    env = {**os.environ, "MRCTL_HOME": str(mrctl.home), "PATH": f"{mrctl.command.parent}:/usr/bin:/bin"}
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        ["bash", "--rcfile", "rc", "-i"], stdin=terminal, stderr=terminal, cwd=mrctl.cwd,
        env={**env, "HISTFILE": ""}, start_new_session=True,
    ):  # fmt: skip
        while (
            b"\x1b[?2004h" not in (shown := os.read(keyboard, 4096))
            and b"# " not in shown
            and b"$ " not in shown
        ):
            pass
        os.write(keyboard, typed.encode() + b"\t\x14")
    os.close(keyboard)
    os.close(terminal)
    return line.read_text().strip()


def test_job_ids_and_tags(either):
    write(either.cwd, {"notes.txt": "a\n"})
    job_id = report(either, "run", "--mapper", "cat", "--input", "notes.txt")["id"]
    tag = f"log:{job_id}"
    ok(either("data", "push", tag, "notes.txt"))

    for line in (f"mrctl jobs show {job_id}", f"mrctl data cat {tag}", f"mrctl run --input tag://{tag}"):
        assert completed(either, line[:-3]) == line
    assert completed(either, "mrctl run --input not") == "mrctl run --input notes.txt"


@pytest.mark.parametrize("line", ["mrctl cluster use lab", "mrctl fs ls --cluster lab"])
def test_cluster_names(on_cluster, line):
    assert completed(on_cluster, line[:-2]) == line
