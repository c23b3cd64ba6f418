"""`python -m benchmarks.growth`: how `cluster up` grows with the number of hosts."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from mrctl_cluster import distribution
from tests.lab.lab import Lab

HEADER = "| Hosts | Run | Seconds | Controller CPU, s | Tasks | Tasks for each host |\n" + "| --- " * 6 + "|"


def measure(lab: Lab, count: int) -> None:
    names = [f"grow{number}" for number in range(count)]
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: stack.enter_context(lab.extra_host(name)), names))
        variables = Path(home, "inventories", names[0], "group_vars/all.yml")
        variables.parent.mkdir(parents=True)
        variables.write_text("hadoop_node_memory_mb: 3072\n")  # each host sees all of this machine's
        command = [Path(sys.executable).with_name("mrctl"), "cluster", "up", "--json", "-F", lab.ssh_config]
        command += ["--master", names[0], "--workers", ",".join(names[1:])]
        for run in ("first", "unchanged"):
            before = _children_cpu_s()
            done = subprocess.run(command, env={**os.environ, "MRCTL_HOME": home}, stdout=subprocess.PIPE)
            cpu_s = _children_cpu_s() - before
            if done.returncode:
                raise typer.Exit(done.returncode)
            report = json.loads(done.stdout)
            if run == "unchanged" and report["changes"]:
                sys.exit(f"the second run made {report['changes']} changes")
            seconds, tasks = report["seconds"], report["tasks"]
            print(
                f"| {count} | {run} | {seconds} | {cpu_s:.1f} | {tasks} | {tasks / count:.0f} |", flush=True
            )


def _children_cpu_s() -> float:
    """Of mrctl and Ansible. The hosts are nobody's children."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(counts: Annotated[list[int] | None, typer.Argument(min=2, help="Default: 3 8")] = None) -> None:
    """Time a first and an unchanged `cluster up` on each number of bare hosts."""
    assert distribution.cached() or distribution.build()
    reused = os.environ.get("MRCTL_LAB")
    lab = Lab(reused or "pytest")
    with ExitStack() as stack:
        if not reused:
            stack.callback(lab.down)
            lab.up()
        print(HEADER)
        for count in counts or (3, 8):
            measure(lab, count)


typer.run(main)
