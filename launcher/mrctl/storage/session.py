"""Everything that is reached on a cluster, over one SSH connection."""

from __future__ import annotations

from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.record import Cluster
from mrctl_cluster.rest import Http
from mrctl_cluster.ssh import Prompts, gateway_to


class Session:
    """It connects on first use."""

    def __init__(self, cluster: Cluster, prompts: Prompts | None = None) -> None:
        self.cluster = cluster
        self.gateway = gateway_to(cluster.gateway, prompts)
        self.http = Http(self.gateway.open_socket)
        self.hdfs = WebHdfs(cluster.namenode_http, cluster.user, self.http, cluster.hdfs_home)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.gateway.close()  # and with it every channel
