"""Runs a streaming job from the gateway, with nothing between Hadoop and the user's scripts."""

from __future__ import annotations

import os
import re
import tarfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import quote

from mrctl.hadoop.access import Access
from mrctl.hadoop.capacity import no_workers
from mrctl.hadoop.follow import follow
from mrctl.hadoop.submit import Submitter, as_setting, site_settings
from mrctl.hadoop.trouble import explain_hadoop
from mrctl.hadoop.work import BUNDLE
from mrctl.hadoop.yarn import Application, Yarn
from mrctl.job.driver import check_not_killed, close_parts
from mrctl.job.events import FAILED, SUCCEEDED, Finished, Note, Progress, TaskEnded
from mrctl.job.output import SUCCESS
from mrctl.job.record import JobFolder
from mrctl.storage.local import LocalStore
from mrctl.storage.paths import is_within
from mrctl.storage.store import Store
from mrctl.streaming.cargo import ARCHIVE, FILE, Item
from mrctl.streaming.failures import explain_attempt, explain_refusal, in_own_terms
from mrctl.streaming.history import KEEP_HISTORY, Attempt, History, read_history
from mrctl.streaming.logs import Container, Logs
from mrctl.streaming.spec import StreamingSpec
from mrctl.streaming.tuning import Settings, current_names, small_input_bytes, tune
from mrctl.units import MB
from mrctl_cluster.errors import MrctlError, UsageError

_CACHES = {FILE: "mapreduce.job.cache.files", ARCHIVE: "mapreduce.job.cache.archives"}
_UNPACKED = "shipped"  # in the job's folder
_STAGING = "yarn.app.mapreduce.am.staging-dir"
_KEPT_LOGS = 200
_HISTORY_WAIT_S = 10
_THREADS = 8


@dataclass
class StreamingWork:
    spec: StreamingSpec  # with absolute inputs, and commands as a task must see them
    items: list[Item]
    interpreters: dict[str, str]  # by role
    also_local: dict[str, str]
    reads_identity: bool
    _so_far: Finished = field(default_factory=lambda: Finished(FAILED))

    def run(self, folder: JobFolder) -> Finished:
        try:
            return self._run(folder)
        except MrctlError as error:
            raise in_own_terms(error) from None

    def so_far(self) -> Finished:
        return self._so_far

    def _run(self, folder: JobFolder) -> Finished:
        record = folder.record
        access = Access(**record.access)
        hdfs, yarn, logs = access.hdfs(), Yarn(access), Logs(access)
        if not yarn.nodes():
            raise no_workers()
        staging = yarn.staging_dir()
        try:
            self._unpack(folder, hdfs)
            settings = self._given_settings(folder, access)
            application = self._submit(folder, yarn, settings, staging)
        finally:
            LocalStore().delete(f"{folder.path}/{_UNPACKED}")
        observer = _Observer(yarn, hdfs, folder)
        application = follow(yarn, application, folder, observer)
        succeeded = observer.committed or application.final_status == "SUCCEEDED"
        history = _final_history(yarn, hdfs, application, f"{staging}/{application.job_id}")
        self._record(folder, history, logs)
        if not succeeded:
            raise self._failure(folder, yarn, application, history, logs)
        folder.emit(Progress(1, 1 if history.reducers else None))
        # An output format need not write any file.
        if not (record.output and hdfs.stat(record.parts_dir)):
            return replace(self._so_far, state=SUCCEEDED)
        return close_parts(hdfs, folder, self._so_far, None)

    def _unpack(self, folder: JobFolder, hdfs: Store) -> None:
        disk, root = LocalStore(), f"{folder.path}/{_UNPACKED}"
        disk.mkdir(root)
        bundled = [item for item in self.items if item.bundled]
        with tarfile.open(f"{folder.path}/{BUNDLE}") as bundle:
            for item in bundled:
                if file := bundle.extractfile(item.source):
                    disk.write(f"{root}/{item.source}", iter(partial(file.read, MB), b""))
        names = [item.source for item in self._placed_by_us() if item.bundled]
        if not names:
            return

        def upload(name: str) -> None:
            check_not_killed(folder)
            hdfs.write(f"{folder.record.work_dir}/{name}", disk.read(f"{root}/{name}"))

        hdfs.mkdir(folder.record.work_dir)
        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(upload, names))

    def _placed_by_us(self) -> list[Item]:
        """Hadoop's client uploads sooner than WebHDFS, but it refuses or confuses many names."""
        uses = Counter(os.path.basename(item.source) for item in self.items)
        return [
            item
            for item in self.items
            if item.option in _CACHES
            and not (
                item.bundled and quote(item.link) == item.link and uses[os.path.basename(item.source)] == 1
            )
        ]

    def _given_settings(self, folder: JobFolder, access: Access) -> Settings:
        user: dict[str, str] = {}
        for item in self.items:
            path = os.path.join(folder.path, _on_gateway(item))
            installed = item.option not in _CACHES and item.source.startswith("/")
            if installed and not os.path.exists(path.removesuffix("*")):
                raise UsageError(
                    f"-{item.option} {path} is neither on this machine nor on the gateway",
                    next_step="check its name",
                )
            if item.option in ("conf", "additionalconfspec"):
                user.update(current_names(site_settings(path)))
        site = site_settings(f"{access.hadoop_conf_dir}/mapred-site.xml")
        return Settings(current_names(site), {**user, **current_names(self.spec.settings)})

    def _submit(self, folder: JobFolder, yarn: Yarn, settings: Settings, staging: str) -> Application:
        spec, record = self.spec, folder.record
        access = Access(**record.access)
        submitter = Submitter(access, folder)
        try:
            small_bytes = small_input_bytes(access.hdfs(), spec)
        except (MrctlError, OSError):  # Hadoop will say what is wrong with the input
            small_bytes = None
        ours = {
            **tune(spec, settings, small_bytes, self.reads_identity, submitter.container_jvm),
            # Kept anywhere else, the staging folder would never be found and removed.
            **(KEEP_HISTORY if is_within(staging, settings.get(_STAGING, "/")) else {}),
            "mapreduce.job.name": as_setting(record.name),
        }
        defines = {**{k: v for k, v in ours.items() if k not in settings.user}, **spec.settings}
        for option, name in _CACHES.items():
            uris = [
                _cache_uri(item, record.work_dir) for item in self._placed_by_us() if item.option == option
            ]
            if uris:
                defines[name] = ",".join(filter(None, (settings.get(name), *uris)))
        try:
            return submitter.submit(
                yarn, defines, self._args(record.parts_dir if record.output else spec.output)
            )
        except MrctlError as error:
            raise explain_refusal(_client_log(folder), self.also_local) or error from None
        finally:
            if "verbose" in spec.options:
                folder.save_log("client", _client_log(folder))

    def _args(self, output: str) -> list[str]:
        def paths(option: str) -> list[str]:
            return [
                _on_gateway(item) + (f"#{item.link}" if option in _CACHES else "")
                for item in self.items
                if item.option == option and item not in placed
            ]

        placed = set(self._placed_by_us())
        lists = {"files": FILE, "archives": ARCHIVE, "libjars": "libjars", "tokenCacheFile": "tokenCacheFile"}
        pairs = [
            *(("conf", path) for path in paths("conf")),
            *((name, ",".join(paths(option))) for name, option in lists.items() if paths(option)),
            *((name, path) for name in ("additionalconfspec", "file") for path in paths(name)),
            *(("input", path) for path in self.spec.inputs),
            ("output", output),
            *self.spec.commands.items(),
            *(("cmdenv", f"{name}={value}") for name, value in self.spec.env.items()),
            *self.spec.options.items(),
        ]
        return [word for name, value in pairs for word in (f"-{name}", value) if word]

    def _record(self, folder: JobFolder, history: History, logs: Logs) -> None:
        attempts = [
            attempt for attempt in history.attempts.values() if attempt.state in ("FINISHED", "FAILED")
        ]
        tasks: dict[Container, str] = {}
        # One attempt of each task: the others would repeat it. The failed ones come first.
        latest = {attempt.task: attempt for attempt in attempts}
        for attempt in sorted(latest.values(), key=lambda attempt: attempt.state != "FAILED")[:_KEPT_LOGS]:
            tasks[attempt.container] = "tasks" if attempt.container in tasks else attempt.task
        with ThreadPoolExecutor(_THREADS) as pool:
            texts = dict(zip(tasks.values(), pool.map(logs.stderr, tasks)))
        for attempt in attempts:
            seconds = round(attempt.ended - attempt.started, 3)
            failed = attempt.state == "FAILED"
            folder.emit(TaskEnded(attempt.task, attempt.container.node, attempt.started, seconds, failed))
        for task, text in texts.items():
            if text:
                folder.save_log(task, text)
        lines = sum(text.count("\n") for text in texts.values())
        self._so_far = Finished(FAILED, counters=history.counters, log_lines=lines)

    def _failure(
        self, folder: JobFolder, yarn: Yarn, application: Application, history: History, logs: Logs
    ) -> MrctlError:
        attempt = next(filter(None, map(history.attempts.get, history.failed_tasks)), None)
        master = None if attempt or application.final_status == "KILLED" else yarn.master_of(application)
        if master:
            attempt = _failed_in_master(Container(*master), logs)
            if attempt and not history.attempts and (text := logs.stderr(attempt.container)):
                folder.save_log(attempt.task, text)
        if not attempt:
            said = application.diagnostics
            return explain_refusal(said, {}) or explain_hadoop(said, f"Hadoop gave up on {application.id}")
        return explain_attempt(
            attempt,
            logs.stderr(attempt.container),
            logs.tail(attempt.container, "syslog").partition(f"Diagnostics report from {attempt.id}")[0],
            commands=self.spec.commands,
            interpreters=self.interpreters,
            shipped=[item.link for item in self.items],
        )


class _Observer:
    def __init__(self, yarn: Yarn, hdfs: Store, folder: JobFolder) -> None:
        self._yarn = yarn
        self._hdfs = hdfs
        self._folder = folder
        self._progress: Progress | None = None
        self._told_of_failure = False
        self.committed = False

    def is_done(self) -> bool:
        """The mark of success appears well before YARN knows of it."""
        record = self._folder.record
        self.committed = bool(record.output and self._hdfs.stat(f"{record.parts_dir}/{SUCCESS}"))
        return self.committed

    def look(self, application: Application) -> None:
        job = self._yarn.job(application).get("job")
        if not job:
            return
        mapped, reduced = (round(float(job[f"{kind}Progress"]) / 100, 2) for kind in ("map", "reduce"))
        progress = Progress(mapped, reduced if int(job["reducesTotal"]) else None)
        if progress != self._progress:
            self._progress = progress
            self._folder.emit(progress)
        failures = int(job.get("failedMapAttempts", 0)) + int(job.get("failedReduceAttempts", 0))
        if failures and not self._told_of_failure and str(job.get("uberized")).lower() != "true":
            self._told_of_failure = True
            self._folder.emit(Note("a task failed; Hadoop tries it again"))


def _final_history(yarn: Yarn, hdfs: Store, application: Application, staging_dir: str) -> History:
    """Nothing that goes wrong here may fail a job whose output is whole."""
    history = read_history(hdfs, staging_dir)
    deadline = time.monotonic() + _HISTORY_WAIT_S
    with suppress(MrctlError):
        while not (history.complete or application.ended) and time.monotonic() < deadline:
            time.sleep(0.01)
            application = yarn.refresh(application)
            history = read_history(hdfs, staging_dir)
        if not history.complete:
            history.counters = yarn.counters(application)
    return history


def _failed_in_master(master: Container, logs: Logs) -> Attempt | None:
    """A master that runs the tasks itself may exit over a failed one before it has written its history."""
    pattern = r"(?s)(?:Diagnostics report from|Task:) (attempt_\w+)(?::| - exited :) (.*?)(?=\n\d{4}-|\Z)"
    found = re.search(pattern, logs.tail(master, "syslog"))
    return Attempt(found[1], master, error=found[2]) if found else None


def _on_gateway(item: Item) -> str:
    return f"{_UNPACKED}/{item.source}" if item.bundled else item.source


def _cache_uri(item: Item, work_dir: str) -> str:
    source = quote(f"{work_dir}/{item.source}") if item.bundled else item.source
    return f"{source}#{quote(item.link)}"


def _client_log(folder: JobFolder) -> str:
    path = f"{folder.path}/submit.log"
    return b"".join(LocalStore().read(path)).decode(errors="replace") if os.path.exists(path) else ""
