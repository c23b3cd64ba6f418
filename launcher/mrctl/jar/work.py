"""Runs a jar from the gateway: its driver submits the jobs, and mrctl follows each and commits the result."""

from __future__ import annotations

import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from mrctl.hadoop.access import Access
from mrctl.hadoop.follow import follow
from mrctl.hadoop.submit import Submitter, as_setting, site_settings
from mrctl.hadoop.trouble import explain_hadoop
from mrctl.hadoop.yarn import Application, Yarn
from mrctl.jar.arguments import OUTPUT, filled
from mrctl.jar.classes import Program
from mrctl.jar.client import Client
from mrctl.jar.failures import explain_driver, explain_task
from mrctl.job.driver import check_not_killed, close_parts, through_outages
from mrctl.job.events import FAILED, Finished, Note, Progress, Submitted
from mrctl.job.output import PART, SUCCESS, is_litter
from mrctl.job.record import JobFolder
from mrctl.streaming.cargo import Item
from mrctl.streaming.history import History, keeping_history
from mrctl.streaming.logs import Container, Logs, without_noise
from mrctl.streaming.observer import JobObserver
from mrctl.streaming.outcome import Outcome, final_history
from mrctl.streaming.shipped import CACHES, cache, in_hdfs, on_gateway, unpacked
from mrctl.streaming.tuning import SMALL_BYTES, Settings, check_room, current_names, tune_jvms
from mrctl.task.monitor import OWN_GROUP
from mrctl_cluster.errors import MrctlError

_REDUCERS = "mapreduce.job.reduces"
_SHOWN_LINES = 20


@dataclass
class JarWork:
    program: Program
    arguments: list[str]  # with their {places}
    inputs: dict[str, str]  # a path for each place; empty where there are no files
    settings: dict[str, str]
    items: list[Item]  # the job's jar comes first
    small: bool
    _histories: list[History] = field(default_factory=list)
    _log_lines: int = 0

    def run(self, folder: JobFolder) -> Finished:
        record = folder.record
        access = Access(**record.access)
        hdfs, yarn, submitter = access.hdfs(), Yarn(access), Submitter(access, folder)
        client, staging = Client(access, folder), yarn.staging_dir()
        hdfs.mkdir(record.work_dir, 0o700)
        arguments = filled(self.arguments, lambda place: self._path_of(place, folder))
        with unpacked(self.items, folder):
            settings = submitter.tagged(self._settings(folder, yarn, submitter, staging))
            argv = [self.program.main_class, *arguments]
            with client.running(argv, self.items, settings, submitter.client_env()) as driver:
                try:
                    self._follow_jobs(folder, yarn, driver, staging)
                finally:
                    printed, logged = client.said("stdout"), client.said("stderr")
                    folder.save_log("driver", without_noise(logged) + printed)
        if driver.returncode:
            error = explain_driver(
                self.program.main_class, driver.returncode, printed + logged, self.arguments
            )
            if self._histories and not error.detail:
                error.next_step = "its jobs succeeded, so check the status that it exits with"
            raise error
        for line in printed.splitlines()[-_SHOWN_LINES:]:
            folder.emit(Note(line))
        through_outages(lambda: self._collect(folder), folder)
        return close_parts(hdfs, folder, self.so_far(), None)

    def so_far(self) -> Finished:
        """Summed over its jobs. Our own counters tell what entered the first and left the last."""
        groups: dict[str, Counter[str]] = {}
        for history in self._histories:
            for group, counters in history.counters.items():
                groups.setdefault(group, Counter()).update(counters)
        totals = {group: dict(counters) for group, counters in groups.items()}
        if own := [
            history.counters[OWN_GROUP] for history in self._histories if OWN_GROUP in history.counters
        ]:
            entered = {name: count for name, count in own[0].items() if name.startswith("map input")}
            totals[OWN_GROUP] = {**own[-1], **entered}
        return Finished(FAILED, counters=totals, log_lines=self._log_lines)

    def _path_of(self, place: str, folder: JobFolder) -> str:
        record = folder.record
        if place == OUTPUT:
            return _result_dir(folder)
        if place.startswith("file:"):
            return next(unquote(in_hdfs(item, folder)) for item in self.items if place == f"file:{item.link}")
        if not self.inputs[place]:
            Access(**record.access).hdfs().mkdir(f"{record.work_dir}/nothing")
        return self.inputs[place] or f"{record.work_dir}/nothing"

    def _settings(self, folder: JobFolder, yarn: Yarn, submitter: Submitter, staging: str) -> dict[str, str]:
        access = Access(**folder.record.access)
        site = current_names(site_settings(f"{access.hadoop_conf_dir}/mapred-site.xml"))
        given = Settings(site, current_names(self.settings))
        # What the driver may set counts as the user's own choice.
        foreseen = Settings(site, {**current_names(dict.fromkeys(self.program.properties, "")), **given.user})
        poll_ms = "50" if self.small else "250"
        jar, *libraries = (
            f"file://{quote(folder.path)}/{on_gateway(item)}" if item.bundled else item.source
            for item in self.items
            if item.option not in CACHES
        )
        ours = {
            **tune_jvms(
                foreseen, submitter.container_jvm, small=self.small, may_share=self.program.stateless
            ),
            **keeping_history(staging, given),
            "mapreduce.job.ubertask.maxbytes": str(2 * SMALL_BYTES),  # a later job's input may be larger
            "mapreduce.client.completion.pollinterval": poll_ms,
            "mapreduce.client.progressmonitor.pollinterval": poll_ms,
            "mapreduce.job.name": as_setting(folder.record.name),
            "mapreduce.job.jar": unquote(jar),  # for a driver that forgets setJarByClass
            **({"tmpjars": ",".join(libraries)} if libraries else {}),
        }
        settings = {**{key: value for key, value in ours.items() if key not in given.user}, **self.settings}
        check_room(yarn.nodes(), Settings(site, current_names(settings)))
        cached = [item for item in self.items if item.option in CACHES]
        return {**settings, **cache(cached, folder, access.hdfs(), given)}

    def _follow_jobs(
        self, folder: JobFolder, yarn: Yarn, driver: subprocess.Popen[bytes], staging: str
    ) -> None:
        """Until the driver and all of its jobs have ended. Those that run side by side are taken in turn."""
        seen: set[str] = set()
        began = time.monotonic()
        while True:
            check_not_killed(folder)
            has_exited = driver.poll() is not None
            found = through_outages(lambda: yarn.find(folder.record.id), folder)
            application = min((a for a in found if a.id not in seen), key=lambda a: a.number, default=None)
            if application:
                seen.add(application.id)
                folder.emit(Submitted(application.id))
                if not self._follow(folder, yarn, application, driver, staging):
                    return
            elif has_exited:
                return
            else:
                with suppress(subprocess.TimeoutExpired):
                    driver.wait(min(0.2 + (time.monotonic() - began) / 100, 2))

    def _follow(
        self,
        folder: JobFolder,
        yarn: Yarn,
        application: Application,
        driver: subprocess.Popen[bytes],
        staging: str,
    ) -> bool:
        """False if the driver failed while the job ran."""
        access, number = Access(**folder.record.access), len(self._histories) + 1
        if number > 1:
            folder.emit(Note(f"step {number}: {application.name}"))
        observer = JobObserver(yarn, folder, lambda: driver.poll() is not None)
        application = follow(yarn, application, folder, observer)
        if not application.ended:  # the driver knew first, or did not wait
            application = through_outages(lambda: yarn.refresh(application), folder)
            if driver.returncode and application.final_status == "UNDEFINED":
                return False
            observer.is_done = lambda: False
            application = follow(yarn, application, folder, observer)
        logs, prefix = Logs(access), f"step{number}." if number > 1 else ""

        def log_of(container: Container) -> str:
            return logs.tail(container, "stdout") + logs.stderr(container)

        history = final_history(yarn, access.hdfs(), application, staging)
        self._histories.append(history)
        outcome = Outcome(folder, yarn, logs, application, history)
        self._log_lines += outcome.record(log_of, prefix)
        if application.final_status != "SUCCEEDED":  # even if the driver overlooks it
            failed = outcome.failed_attempt(prefix)
            gave_up = f"Hadoop gave up on {application.id}"
            error = explain_task(failed) if failed else explain_hadoop(application.diagnostics, gave_up)
            error.where = ", ".join(filter(None, (f"step {number}" * (number > 1), error.where)))
            raise error
        folder.emit(Progress(1, 1 if history.reducers else None))
        asked = current_names(self.settings).get(_REDUCERS)
        if asked and history.complete and asked != str(history.reducers):
            folder.emit(
                Note(f"note: the jar chose its own number of reducers: {history.reducers}, not {asked}")
            )
        return True

    def _collect(self, folder: JobFolder) -> None:
        """Move what the driver wrote to where the job's parts belong."""
        record = folder.record
        hdfs, result = Access(**record.access).hdfs(), _result_dir(folder)
        beside = [
            e.name for e in hdfs.list(record.work_dir) if e.name.startswith(OUTPUT) and e.path != result
        ]
        if found := hdfs.stat(result):
            hdfs.mkdir(record.parts_dir.rpartition("/")[0] or "/" if found.is_dir else record.parts_dir)
            hdfs.rename(result, record.parts_dir if found.is_dir else f"{record.parts_dir}/part-00000")
        elif not hdfs.stat(record.parts_dir):
            raise MrctlError(
                f"{self.program.main_class} wrote nothing at the path that it was given for its output",
                next_step=f"it wrote {beside[0]} beside it; to keep that, pass it {{output}}/result, after --"
                if beside
                else "put {input} and {output} where it expects them, after --; see also: mrctl jobs logs @",
            )
        names = [entry.name for entry in hdfs.list(record.parts_dir)]
        if SUCCESS not in names:
            hdfs.write(f"{record.parts_dir}/{SUCCESS}", [])
        others = [name for name in names if not (PART.fullmatch(name) or is_litter(name))]
        if others and not (record.output or record.deliver_to):
            copy = f"mrctl jobs results {record.id} --output FOLDER"
            folder.emit(Note(f"note: only parts are printed; for {others[0]} and the rest: {copy}"))


def _result_dir(folder: JobFolder) -> str:
    """Inside the work folder, so that what a driver names after it is cleaned up too."""
    return f"{folder.record.work_dir}/{OUTPUT}"
