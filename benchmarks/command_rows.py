"""The other commands: files, start-up and provisioning."""

import hashlib
import shlex
import sys
from functools import partial

from benchmarks.bench import HDFS_DIR, MRCTL, STOCK, Bench
from benchmarks.job_rows import SMALL, run_locally
from benchmarks.row import Row, Sample

_TARGET = f"{HDFS_DIR}/put"
_EMPTY_APP = 'import typer\n\n\ndef main() -> None:\n    """Nothing."""\n\n\ntyper.run(main)\n'


def _ls(stock: bool, bench: Bench) -> Sample:
    folder = bench.in_hdfs("100-files")
    timed = bench.time(bench.ssh(f"hdfs dfs -ls {folder}") if stock else f"{MRCTL} fs ls {folder}")
    names = [
        line.split()[-1].rpartition("/")[2]
        for line in timed.stdout.read_text().splitlines()
        if ".txt" in line
    ]
    return Sample(timed.seconds, " ".join(names).encode(), timed.peak_mb)


def _put(name: str, stock: bool, bench: Bench) -> Sample:
    bench.in_hdfs("tiny")  # so that the folder exists
    bench.remove(_TARGET)
    if not stock:
        command = f"{MRCTL} fs put {bench.local(name)} {_TARGET}"
    elif (bench.folder / bench.local(name)).is_dir():
        command = bench.ssh(f"hdfs dfs {STOCK} -put {bench.master_dir}/{bench.on_master(name)} {_TARGET}")
    else:
        command = bench.ssh(f"hdfs dfs {STOCK} -put - {_TARGET}") + f" < {name}"
    bench.settle()
    timed = bench.time(command)
    hdfs = bench.session.hdfs
    stored = hdfs.summary(f"{hdfs.home}/{_TARGET}")
    return Sample(timed.seconds, f"{stored['fileCount']} {stored['length']}".encode(), timed.peak_mb)


def _get(stock: bool, bench: Bench) -> Sample:
    source, copy = bench.in_hdfs("gigabyte"), bench.folder / "got"
    timed = bench.time(
        bench.ssh(f"hdfs dfs -cat {source}") + " > got" if stock else f"{MRCTL} fs get {source} got"
    )
    with copy.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    copy.unlink()
    return Sample(timed.seconds, digest, timed.peak_mb)


def _help(empty: bool, bench: Bench) -> Sample:
    (bench.folder / "empty.py").write_text(_EMPTY_APP)
    timed = bench.time(f"{shlex.quote(sys.executable)} empty.py --help" if empty else f"{MRCTL} --help")
    return Sample(timed.seconds, b"ran" * (b"Usage" in timed.stdout.read_bytes()), timed.peak_mb)


def _tiny_job(bench: Bench) -> Sample:
    sample = run_locally(SMALL._replace(data="tiny"), bench)
    return sample._replace(answer=b"ran" * bool(sample.answer))


def _up(first: bool, bench: Bench) -> Sample:
    if first:
        bench.bare_hosts()
    timed = bench.cluster_up()
    bench.settle()
    return Sample(timed.seconds, bench.session.cluster.namenode_http.encode(), timed.peak_mb)


ROWS = [
    Row("fs-ls", partial(_ls, True), partial(_ls, False), 2, repeats=3),
    Row("fs-put", partial(_put, "gigabyte", True), partial(_put, "gigabyte", False), 1),
    Row("fs-get", partial(_get, True), partial(_get, False), 1),
    Row("fs-put-files", partial(_put, "2000-files", True), partial(_put, "2000-files", False), 3),
    Row("help", partial(_help, True), partial(_help, False), 1 / 1.3, repeats=7),
    Row("tiny-local", partial(_help, True), _tiny_job, 1 / 2, repeats=7),
    Row("cluster-up", partial(_up, True), partial(_up, False), 5),
]
