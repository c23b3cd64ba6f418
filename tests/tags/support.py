from types import SimpleNamespace
from typing import NamedTuple

from mrctl.data.batch import Packing
from mrctl.data.choosing import Choice
from mrctl.data.push import push
from mrctl.data.reading import contents
from mrctl.job.launch import Silent
from mrctl.storage.tags.catalog import TagStore
from mrctl.storage.tags.gc import collect
from tests.conftest import Mrctl
from tests.jobs.support import fresh_name


class User(NamedTuple):
    """The command, and the library for the steps that a test only needs done."""

    name: str
    mrctl: Mrctl
    tags: TagStore

    def data(self, *args, **options):
        return self.mrctl("data", *args, **options)

    @property
    def engine(self):
        home = self.tags.home
        return SimpleNamespace(tags=self.tags, store=self.tags.store, cluster=home and "lab", hdfs_home=home)

    def push(self, tag, data, packing=Packing(), **options):  # noqa: B008
        (self.mrctl.cwd / (name := fresh_name())).write_bytes(data)
        return push(self.engine, tag, Choice(str(self.mrctl.cwd), [name]), packing, Silent(), **options)

    def read(self, tag):
        return b"".join(contents(self.tags.store, self.tags.resolve([tag]).check().blobs))

    def gc(self):
        return collect(self.tags.own, 0)

    def batches(self):
        return self.tags.own.listing(self.tags.own.blobs_dir)
