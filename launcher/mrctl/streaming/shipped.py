"""A job's cargo once it has reached the gateway."""

from __future__ import annotations

import tarfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from urllib.parse import quote

from mrctl.hadoop.work import BUNDLE, UNPACKED
from mrctl.job.driver import check_not_killed
from mrctl.job.record import JobFolder
from mrctl.storage.local import LocalStore
from mrctl.storage.store import Store
from mrctl.streaming.cargo import ARCHIVE, FILE, Item
from mrctl.streaming.tuning import Settings
from mrctl.units import MB

CACHES = {FILE: "mapreduce.job.cache.files", ARCHIVE: "mapreduce.job.cache.archives"}
_THREADS = 8


@contextmanager
def unpacked(items: Sequence[Item], folder: JobFolder) -> Iterator[None]:
    disk = LocalStore()
    try:
        disk.mkdir(f"{folder.path}/{UNPACKED}")
        with tarfile.open(f"{folder.path}/{BUNDLE}") as bundle:
            for item in items:
                if item.bundled and (file := bundle.extractfile(item.source)):
                    disk.write(f"{folder.path}/{on_gateway(item)}", iter(partial(file.read, MB), b""))
        yield
    finally:
        disk.delete(f"{folder.path}/{UNPACKED}")


def on_gateway(item: Item) -> str:
    """From the job's folder."""
    return f"{UNPACKED}/{item.source}" if item.bundled else item.source


def in_hdfs(item: Item, folder: JobFolder) -> str:
    """The URI of an item that `cache` has placed."""
    return quote(f"{folder.record.work_dir}/{item.source}") if item.bundled else item.source


def cache(items: Sequence[Item], folder: JobFolder, hdfs: Store, settings: Settings) -> dict[str, str]:
    """Upload unpacked items. Returns the settings that bring them to the tasks."""
    work_dir = folder.record.work_dir

    def upload(item: Item) -> None:
        check_not_killed(folder)
        hdfs.write(f"{work_dir}/{item.source}", LocalStore().read(f"{folder.path}/{on_gateway(item)}"))

    if bundled := [item for item in items if item.bundled]:
        hdfs.mkdir(work_dir)
        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(upload, bundled))
    defines = {}
    for option, name in CACHES.items():
        if uris := [f"{in_hdfs(item, folder)}#{quote(item.link)}" for item in items if item.option == option]:
            defines[name] = ",".join(filter(None, (settings.get(name), *uris)))
    return defines
