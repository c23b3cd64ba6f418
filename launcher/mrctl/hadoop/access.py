"""How a driver on the gateway reaches Hadoop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from mrctl.storage.webhdfs import WebHdfs


class Access(NamedTuple):
    user: str
    home: str  # in HDFS
    namenode_http: str
    resourcemanager_http: str
    history_http: str | None
    hadoop_command: str
    hadoop_conf_dir: str
    streaming_jar: str
    hadoop_env: Sequence[str]  # NAME=value

    @property
    def inputs_dir(self) -> str:
        return f"{self.home}/.mrctl/inputs"

    def hdfs(self) -> WebHdfs:
        return WebHdfs(self.namenode_http, self.user, home=self.home)
