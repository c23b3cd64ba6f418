"""What a Python program names with `-cachefile` or `-cachearchive`. It is shipped like any local file."""

from __future__ import annotations

import os

from mrctl.job.engine import Engine
from mrctl.job.places import parse_place
from mrctl.job.shipment import check_shipped_size
from mrctl.storage.local import LocalStore
from mrctl.storage.walk import walk
from mrctl_cluster.errors import UsageError


class Cache:
    def __init__(self, engine: Engine, cwd: str, folder: str) -> None:
        self._engine = engine
        self._cwd = cwd
        self._folder = folder

    def fetched(self, uri: str) -> str:
        """From `PLACE#NAME` to `PATH#NAME` on this machine. All steps that name one place share its copy."""
        text, mark, name = uri.partition("#")
        place = parse_place(text, self._cwd, self._engine.hdfs_home)
        path = self._folder + place.path if place.in_hdfs else place.path
        if place.in_hdfs and not os.path.isfile(path):
            hdfs = self._engine.store
            named = hdfs.stat(place.path)
            if not named:
                raise UsageError(
                    f"the shipped file {place} does not exist", next_step="see what does with `mrctl fs ls`"
                )
            files = list(walk(hdfs, named))
            check_shipped_size(sum(file.size for file in files))
            for file in files:
                LocalStore().write(self._folder + file.path, hdfs.read(file.path))
        return path + mark + name
