"""Runs a streaming job from the gateway, with nothing between Hadoop and the user's scripts."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from mrctl.hadoop.access import Access
from mrctl.hadoop.follow import follow
from mrctl.hadoop.submit import Submitter, as_setting, site_settings
from mrctl.hadoop.trouble import explain_hadoop
from mrctl.hadoop.yarn import Application, Yarn
from mrctl.job.driver import close_parts, through_outages
from mrctl.job.events import FAILED, SUCCEEDED, Finished, Progress
from mrctl.job.output import SUCCESS
from mrctl.job.record import JobFolder
from mrctl.storage.local import LocalStore
from mrctl.streaming.cargo import ARCHIVE, FILE, Item
from mrctl.streaming.failures import explain_attempt, explain_refusal, in_own_terms
from mrctl.streaming.history import keeping_history
from mrctl.streaming.logs import Logs
from mrctl.streaming.observer import JobObserver
from mrctl.streaming.outcome import Outcome, final_history
from mrctl.streaming.shipped import CACHES, cache, on_gateway, unpacked
from mrctl.streaming.spec import StreamingSpec
from mrctl.streaming.tuning import Settings, check_room, current_names, small_input_bytes, tune
from mrctl_cluster.errors import MrctlError, UsageError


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
        staging = yarn.staging_dir()
        with unpacked(self.items, folder):
            application = self._submit(folder, yarn, self._given_settings(folder, access), staging)

        def is_committed() -> bool:
            """The mark of success appears well before YARN knows of it."""
            return bool(record.output and hdfs.stat(f"{record.parts_dir}/{SUCCESS}"))

        application = follow(yarn, application, folder, JobObserver(yarn, folder, is_committed))
        history = final_history(yarn, hdfs, application, staging)
        outcome = Outcome(folder, yarn, logs, application, history)
        self._so_far = Finished(FAILED, counters=history.counters, log_lines=outcome.record(logs.stderr))
        gave_up = application.ended and application.final_status != "SUCCEEDED"
        if gave_up and not through_outages(is_committed, folder):
            raise self._failure(application, outcome)
        folder.emit(Progress(1, 1 if history.reducers else None))
        # An output format need not write any file.
        if not (record.output and through_outages(lambda: hdfs.stat(record.parts_dir), folder)):
            return replace(self._so_far, state=SUCCEEDED)
        return close_parts(hdfs, folder, self._so_far, None)

    def _placed_by_us(self) -> list[Item]:
        """Hadoop's client uploads sooner than WebHDFS, but it refuses or confuses many names."""
        uses = Counter(os.path.basename(item.source) for item in self.items)
        return [
            item
            for item in self.items
            if item.option in CACHES
            and not (
                item.bundled and quote(item.link) == item.link and uses[os.path.basename(item.source)] == 1
            )
        ]

    def _given_settings(self, folder: JobFolder, access: Access) -> Settings:
        user: dict[str, str] = {}
        for item in self.items:
            path = os.path.join(folder.path, on_gateway(item))
            installed = item.option not in CACHES and item.source.startswith("/")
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
            **keeping_history(staging, settings),
            "mapreduce.job.name": as_setting(record.name),
        }
        defines = {**{k: v for k, v in ours.items() if k not in settings.user}, **spec.settings}
        check_room(yarn.nodes(), Settings(settings.site, {**settings.user, **current_names(defines)}))
        defines.update(cache(self._placed_by_us(), folder, access.hdfs(), settings))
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
                on_gateway(item) + (f"#{item.link}" if option in CACHES else "")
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

    def _failure(self, application: Application, outcome: Outcome) -> MrctlError:
        failed = outcome.failed_attempt()
        if not failed:
            said = application.diagnostics
            return explain_refusal(said, {}) or explain_hadoop(said, f"Hadoop gave up on {application.id}")
        return explain_attempt(
            *failed,
            commands=self.spec.commands,
            interpreters=self.interpreters,
            shipped=[item.link for item in self.items],
        )


def _client_log(folder: JobFolder) -> str:
    path = f"{folder.path}/submit.log"
    return b"".join(LocalStore().read(path)).decode(errors="replace") if os.path.exists(path) else ""
