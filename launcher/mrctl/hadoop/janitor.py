"""Cleaning up on a cluster: a job's application, Hadoop's files for it, and stale staged input."""

from __future__ import annotations

import time
from contextlib import suppress

from mrctl.hadoop.access import Access
from mrctl.hadoop.runtime import sweep_archives
from mrctl.hadoop.work import BUNDLE, UNPACKED
from mrctl.hadoop.yarn import Yarn
from mrctl.job.record import JobFolder, Record
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.units import GB
from mrctl_cluster.rest import Http, HttpError

STAGED_HOURS = 24
STAGED_BYTES = 100 * GB
_STAGED_SHARE = 0.1  # of all the space in HDFS
_SPARED_S = 3600  # a job that is still uploading has no record yet to speak for its files
_WIND_UP_S = 30


def store_of(record: Record) -> Store:
    return Access(**record.access).hdfs()


class ClusterJanitor:
    def __init__(self, access: Access) -> None:
        self._access = access

    def store(self, record: Record) -> Store:
        return store_of(record)

    def stop(self, folder: JobFolder, succeeded: bool) -> None:
        record = folder.record
        access = Access(**record.access)
        yarn = Yarn(access)
        for name in (BUNDLE, UNPACKED):
            LocalStore().delete(f"{folder.path}/{name}")
        for application in yarn.find(folder.record.id):
            began = time.monotonic()
            while not application.ended and time.monotonic() - began < 2 * _WIND_UP_S:
                if not succeeded or time.monotonic() - began > _WIND_UP_S:
                    yarn.kill(application)
                time.sleep(0.5 if succeeded else 0.1)
                application = yarn.refresh(application)
            # Only a master that ends by itself removes these, and not if mrctl reads its history there.
            if application.state != "FINISHED" or record.kind == "streaming" or record.spec.get("jar"):
                access.hdfs().delete(f"{yarn.staging_dir()}/{application.job_id}")

    def sweep(self, running: list[Record], everything: bool) -> None:
        """Staged input goes when it has not been used for a day, or when newer input needs its room."""
        sweep_archives()
        hdfs, now = self._access.hdfs(), time.time()
        if not hdfs.stat(self._access.inputs_dir):
            return
        in_use = {path for record in running for path in record.staged}
        room = 0 if everything else self._room()
        for entry in sorted(hdfs.list(self._access.inputs_dir), key=lambda entry: -entry.mtime):
            room -= int(hdfs.summary(entry.path)["length"]) if entry.is_dir else entry.size
            age_s = now - entry.mtime
            unwanted = everything or age_s > STAGED_HOURS * 3600 or (room < 0 and age_s > _SPARED_S)
            if unwanted and entry.path not in in_use:
                hdfs.delete(entry.path)

    def _room(self) -> float:
        query = {"get": "Hadoop:service=NameNode,name=FSNamesystemState::CapacityTotal"}
        with suppress(HttpError, LookupError):
            beans = Http().json("GET", self._access.namenode_http, "/jmx", query)["beans"]
            return min(STAGED_BYTES, int(beans[0]["CapacityTotal"]) * _STAGED_SHARE)
        return STAGED_BYTES
