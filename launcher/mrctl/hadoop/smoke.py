"""The job that ends `cluster up`: plain Hadoop Streaming with a shuffle, as the user, on the workers."""

from __future__ import annotations

import os

from mrctl.storage.session import Session
from mrctl_cluster.errors import MrctlError

_TIMEOUT_S = 600
_INPUT, _ANSWER = b"up\nis\nup\n", b"is\t1\nup\t2\n"
_COUNT = """awk '{ n[$1]++ } END { print "is\\t" n["is"]; print "up\\t" n["up"] }'"""


def run_smoke_job(session: Session, jvm_options: str) -> None:
    cluster, hdfs = session.cluster, session.hdfs
    folder = f"{hdfs.home}/.mrctl-smoke-{os.urandom(4).hex()}"
    settings = {
        "mapreduce.job.name": "mrctl: smoke test",
        "mapreduce.job.maps": 1,
        "mapreduce.client.progressmonitor.pollinterval": 100,
        "mapreduce.client.completion.pollinterval": 100,
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
        "yarn.app.mapreduce.am.command-opts": jvm_options,
        "mapreduce.map.java.opts": jvm_options,
        "mapreduce.reduce.java.opts": jvm_options,
    }
    argv = [
        *("env", f"HADOOP_CLIENT_OPTS={jvm_options}", "timeout", str(_TIMEOUT_S)),
        *(cluster.hadoop_command, "org.apache.hadoop.streaming.HadoopStreaming"),
        *(f"-D{name}={value}" for name, value in settings.items()),
        *("-input", f"{folder}/input", "-output", f"{folder}/output", "-mapper", "cat", "-reducer", _COUNT),
    ]
    try:
        hdfs.write(f"{folder}/input", [_INPUT])
        done = session.gateway.run(argv)
        if done.status or b"".join(hdfs.read(f"{folder}/output/part-00000")) != _ANSWER:
            raise MrctlError(
                "the services run, but the smoke job did not pass",
                detail="\n".join(done.stderr.splitlines()[-20:]),
                next_step="see `mrctl cluster status`, and `yarn logs -applicationId ID` on a node",
            )
    finally:
        hdfs.delete(folder)
