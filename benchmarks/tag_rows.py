"""`mrctl data` against `gzip` and Hadoop's own upload."""

import gzip
import hashlib
from functools import partial

from benchmarks.bench import HDFS_DIR, MRCTL, STOCK, Bench
from benchmarks.row import Row, Sample

_TARGET = f"{HDFS_DIR}/gzipped"
_TAG = "mrctl-benchmark"


def _stock(name: str, bench: Bench) -> Sample:
    """A folder is on the master already, so only a single file's side pays for the way there."""
    bench.in_hdfs("tiny")  # so that the folder exists
    bench.remove(_TARGET)
    bench.settle()
    if (bench.folder / bench.local(name)).is_dir():
        bench.on_master(name)
        timed = bench.time_on_master(f"gzip -r {name} && hdfs dfs {STOCK} -put {name} {_TARGET}")
        bench.time_on_master(f"rm -r {name}")
    else:
        put = f"hdfs dfs {STOCK} -put - {_TARGET}/{name}.gz"
        timed = bench.time(f"gzip < {name} | {bench.ssh(put)}")
    return Sample(timed.seconds, hashlib.sha256(gzip.decompress(bench.read_parts(_TARGET))).digest())


def _mrctl(command: str, name: str, bench: Bench) -> Sample:
    bench.local(name)
    bench.settle()
    timed = bench.time(f"{MRCTL} data {command} {_TAG} {name} --replace")
    digest = hashlib.sha256(bench.time(f"{MRCTL} data cat {_TAG}").stdout.read_bytes()).digest()
    bench.time(f"{MRCTL} data rm {_TAG} && {MRCTL} data gc --grace 0")
    return Sample(timed.seconds, digest, timed.peak_mb)


ROWS = [
    Row("data-push", partial(_stock, "text"), partial(_mrctl, "push", "text"), 3),
    Row("data-chunk", partial(_stock, "text"), partial(_mrctl, "chunk", "text"), 3),
    Row("data-push-files", partial(_stock, "2000-files"), partial(_mrctl, "push", "2000-files"), 3),
]
