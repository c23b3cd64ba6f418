"""Looking after a cluster."""

from functools import partial

from benchmarks.bench import MRCTL, Bench
from benchmarks.row import Row, Sample

_BY_HAND = "sudo -u hdfs hdfs dfsadmin -report && sudo -u hdfs hdfs fsck / && yarn node -list"


def _doctor(stock: bool, bench: Bench) -> Sample:
    timed = bench.time(bench.ssh(_BY_HAND) if stock else f"{MRCTL} cluster doctor")
    verdict = b"is HEALTHY" if stock else b"blocks        ok"
    return Sample(timed.seconds, b"healthy" * (verdict in timed.stdout.read_bytes()), timed.peak_mb)


ROWS = [Row("doctor", partial(_doctor, True), partial(_doctor, False), 2, repeats=3)]
