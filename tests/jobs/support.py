"""The shell pipeline that every job is held to, and small helpers around the command."""

import json
import os
import re
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def clean(data):
    """A file as the promise has it: no BOM, and LF at the end of every line."""
    data = re.sub(rb"\r\n?", b"\n", data.removeprefix(b"\xef\xbb\xbf"))
    return data if data.endswith(b"\n") or not data else data + b"\n"


def shell(command, data=b"", cwd=None):
    env = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "LANG": "C.UTF-8"}
    return subprocess.run(
        ["bash", "-c", command], input=data, cwd=cwd, env=env, stdout=subprocess.PIPE
    ).stdout


def pipeline(files, mapper, reducer=None, sort="", cwd=None):
    mapped = b"".join(shell(mapper, clean(data), cwd) for data in files)
    return mapped if reducer is None else shell(f"LC_ALL=C sort {sort} | {reducer}", mapped, cwd)


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def ok(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def failed(result, code=1):
    """Returns what the user reads."""
    assert (result.returncode, result.stdout) == (code, b""), result.stderr
    assert "\n  next:  " in result.stderr
    assert "mrctl/" not in re.sub(r"\.mrctl/|cache/mrctl/", "", result.stderr), (
        result.stderr
    )  # no traceback of ours
    return result.stderr


def report(mrctl, *args):
    return json.loads(ok(mrctl(*args, "--json")))


def parts(folder):
    assert (folder / "_SUCCESS").read_bytes() == b""
    assert all(re.fullmatch(r"part-\d{5}(\.\w+)?|_SUCCESS", path.name) for path in folder.iterdir())
    return [path.read_bytes() for path in sorted(folder.glob("part-*"))]


def fresh_name():
    return f"t{uuid.uuid4().hex[:10]}"


def eventually(condition):
    """Its first true value. The deadline is there only so that a fault ends the test."""
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def signal_driver(job_folder, number):
    log = (job_folder / "driver.log").stat()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has ended since
            if os.path.samestat(os.stat(f"/proc/{pid}/fd/2"), log):
                os.kill(int(pid), number)


def at_the_gate(mrctl, job):
    """Returns the job's report, once its script runs."""

    def waiting():
        result = mrctl("jobs", "show", job, "--json")
        shown = json.loads(result.stdout or "{}")
        assert shown.get("state", "running") == "running", shown
        return shown.get("status") == "at the gate" and shown

    return eventually(waiting)


def hdfs_names(mrctl, folder):
    result = mrctl("fs", "ls", folder, "--json")
    return [entry["path"].rpartition("/")[2] for entry in json.loads(result.stdout or "[]")]
