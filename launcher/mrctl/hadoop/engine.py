"""The engine for a cluster, as the user's machine sees it."""

from __future__ import annotations

import os
import tarfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mrctl.hadoop.access import Access
from mrctl.hadoop.remote import RemoteLedger
from mrctl.job.driver import Work
from mrctl.job.engine import Engine, Watcher
from mrctl.job.ledger import Document
from mrctl.job.record import Record
from mrctl.job.scratch import Scratch
from mrctl.job.steps import PlannedStep
from mrctl.storage.local import LocalStore
from mrctl.storage.session import Session
from mrctl.task.plan import Source
from mrctl.units import show_size
from mrctl_cluster.errors import UnreachableError


class HadoopEngine(Engine):
    def __init__(self, session: Session) -> None:
        cluster = session.cluster
        self.cluster = cluster.name
        self.store = session.hdfs
        self.hdfs_home = session.hdfs.home
        self.session = session
        self.access = Access(
            cluster.user,
            session.hdfs.home,
            cluster.namenode_http,
            cluster.resourcemanager_http,
            cluster.history_http,
            cluster.hadoop_command,
            cluster.hadoop_conf_dir,
            cluster.streaming_jar,
            cluster.hadoop_env,
        )
        self._ledger = RemoteLedger(session.gateway, self.access)

    def folders(self, job_id: str, scratch: Scratch) -> tuple[str, str]:
        return f"{self.hdfs_home}/.mrctl/work/{job_id}", f"{self.hdfs_home}/.mrctl/results/{job_id}"

    def stage(
        self, sources: Sequence[Source], watcher: Watcher, before_upload: Callable[[int], None]
    ) -> dict[Source, Source]:
        from mrctl.hadoop.staging import Staging

        staging = Staging(sources, self.store, self.access.inputs_dir)
        missing = staging.survey(partial(watcher.add_bytes, "read", total=staging.total_bytes))
        before_upload(missing)
        if staging.total_bytes and not missing:
            watcher.say(f"the input ({show_size(staging.total_bytes)}) is on the cluster already")
        return staging.upload(partial(watcher.add_bytes, "upload", total=missing))

    def start(
        self, record: Record, steps: Sequence[PlannedStep], scratch: Scratch, *, detached: bool
    ) -> None:
        from mrctl.hadoop.janitor import store_of
        from mrctl.hadoop.work import ClusterWork
        from mrctl.job.chain import work_of

        paths = {piece.source.path for step in steps for piece in step.plan.pieces}
        staged = sorted(path for path in paths if path.startswith(self.access.inputs_dir))
        self.start_work(replace(record, staged=staged), work_of(steps, ClusterWork, store_of), scratch)

    def start_work(self, record: Record, work: Work, scratch: Scratch) -> None:
        """The driver finds what is in the scratch's bundle as a tar file in the job's folder."""
        packed = f"{scratch.path}/bundle.tgz"
        with tarfile.open(packed, "w:gz", compresslevel=1) as archive:
            for name in sorted(os.listdir(scratch.bundle_dir)):
                archive.add(f"{scratch.bundle_dir}/{name}", name)
        record = replace(record, access=self.access._asdict(), holds=[hold.path for hold in scratch.holds])
        self._ledger.start(record, work, bundle=lambda: LocalStore().read(packed))
        scratch.pass_holds()

    def ask(self, question: str, *args: Any) -> Iterator[Document]:
        return self._ledger.ask(question, *args)

    def documents(self, job_id: str, *, follow: bool) -> Iterator[Document]:
        """After a dropped connection, it goes on with the next event."""
        seen = 0
        while True:
            try:
                for document in filter(None, self.ask("events", job_id, seen, follow)):
                    seen += 1
                    yield document
                return
            except UnreachableError:
                try:
                    self.session.gateway.connect()
                except UnreachableError as error:
                    error.next_step = (
                        f"the job goes on without you; pick it up with: mrctl jobs wait {job_id}"
                    )
                    raise
