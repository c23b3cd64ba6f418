"""Hands a streaming job to YARN, through Hadoop's own client on the gateway."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from xml.etree import ElementTree

from mrctl.hadoop.access import Access
from mrctl.hadoop.trouble import explain_submission
from mrctl.hadoop.yarn import Application, Yarn, tag_of
from mrctl.job.driver import check_not_killed, patient_once_begun, through_outages
from mrctl.job.events import Note, Submitted
from mrctl.job.record import JobFolder

_STREAMING = "org.apache.hadoop.streaming.HadoopStreaming"
_SLOW_S = 15
# For a JVM that lives for seconds or moves few records. The optimising compiler would only compete with it.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
# Waits that Hadoop's defaults spend asleep. None of them changes what a job computes.
SHORT_WAITS = {
    "yarn.client.application-client-protocol.poll-interval-ms": "20",
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": "10",
    "dfs.client.block.write.locateFollowingBlock.retries": "14",
    "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": "50",
    "mapreduce.task.progress-report.interval": "1000",
    # The master runs a lost worker's tasks again only once it has given up on stopping them there.
    "yarn.client.nodemanager-connect.max-wait-ms": "3000",
    "yarn.client.nodemanager-connect.retry-interval-ms": "1000",
    "ipc.client.connect.timeout": "4000",
    "ipc.client.connect.max.retries.on.timeouts": "1",
}


class Submitter:
    def __init__(self, access: Access, folder: JobFolder) -> None:
        self._access = access
        self._folder = folder
        site = site_settings(f"{access.hadoop_conf_dir}/mapred-site.xml")
        self._archive = site.get("mrctl.jvm.archive")
        self._class_path = site.get("mrctl.jvm.classpath")

    def container_jvm(self, options: str) -> str:
        """With the nodes' class-data archive, if any, and the class path that it was made with."""
        if not (self._archive and self._class_path):
            return options
        return f"{options} {self._sharing()} -cp '{self._class_path}':$CLASSPATH"

    def tagged(self, settings: Mapping[str, str]) -> dict[str, str]:
        """With those by which the job's applications are found."""
        tags = ",".join(filter(None, (tag_of(self._folder.record.id), settings.get("mapreduce.job.tags"))))
        return {"mapreduce.framework.name": "yarn", **settings, "mapreduce.job.tags": tags}

    def client_env(self) -> dict[str, str]:
        access = self._access
        return {
            **os.environ,
            **dict(pair.split("=", 1) for pair in access.hadoop_env),
            "LC_ALL": "C.UTF-8",
            "HADOOP_CONF_DIR": access.hadoop_conf_dir,
            "HADOOP_CLASSPATH": os.pathsep.join(
                filter(None, (access.streaming_jar, os.getenv("HADOOP_CLASSPATH")))
            ),
            "HADOOP_CLIENT_OPTS": f"{QUICK_JVM} {self._sharing()}",
        }

    def submit(self, yarn: Yarn, settings: Mapping[str, str], args: Sequence[str]) -> Application:
        """`args` starts with the generic options other than -D. Relative paths are in the job's folder."""
        return patient_once_begun(lambda: self._submit(yarn, settings, args), self._folder)

    def _submit(self, yarn: Yarn, settings: Mapping[str, str], args: Sequence[str]) -> Application:
        folder, env = self._folder, self.client_env()
        defines = (f"-D{key}={value}" for key, value in self.tagged(settings).items())
        argv = [self._access.hadoop_command, _STREAMING, *defines, *args, "-background"]
        with open(f"{folder.path}/submit.log", "w+", encoding="utf-8", errors="replace") as log:
            client = subprocess.Popen(argv, cwd=folder.path, env=env, stdout=log, stderr=log)
            status = self._wait(client)
            earlier = {event.get("application_id") for event, _ in folder.events()}
            tagged = through_outages(lambda: yarn.find(folder.record.id), folder)
            found = [found for found in tagged if found.id not in earlier]
            if not found or (status and found[0].ended):
                log.seek(0)
                raise explain_submission(log.read(), status)
        folder.emit(Submitted(found[0].id))
        return found[0]

    def _sharing(self) -> str:
        return f"-XX:SharedArchiveFile={self._archive} -Xshare:auto -Xlog:disable" if self._archive else ""

    def _wait(self, client: subprocess.Popen[bytes]) -> int:
        ticks = 0
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return client.wait(0.25)
                check_not_killed(self._folder)
                ticks += 1
                if ticks == 4 * _SLOW_S:
                    self._folder.emit(
                        Note("Hadoop is slow to take the job; `mrctl cluster status` may say why")
                    )
        finally:
            client.kill()
            client.wait()


def as_setting(text: str) -> str:
    """Hadoop expands `${name}` in a value, and has no way to quote it."""
    return re.sub(r"\$\{", "$ {", text)


def site_settings(path: str) -> dict[str, str]:
    try:
        properties = ElementTree.parse(path).iter("property")
        return {p.findtext("name", "").strip(): p.findtext("value", "") for p in properties}
    except (OSError, ElementTree.ParseError):
        return {}
