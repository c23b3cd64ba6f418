"""What a cluster's `*-site.xml` properties say about reaching it."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from mrctl_cluster.errors import UsageError

_DEFAULTS = {"yarn.resourcemanager.hostname": "0.0.0.0"}
_HTTP_POLICIES = ("dfs.http.policy", "yarn.http.policy")


class Site:
    """Each service comes as a list of `host:port` to try: one, or several under high availability."""

    def __init__(self, properties: Mapping[str, str]) -> None:
        self._properties = {**_DEFAULTS, **properties}

    def get(self, name: str) -> str:
        value = self._properties.get(name, "")
        for _ in range(20):  # Hadoop's own limit on nested ${references}
            value = re.sub(r"\$\{([^${}]+)\}", lambda found: self._properties.get(found[1], found[0]), value)
        return value

    def check_supported(self) -> None:
        elsewhere = "attach another cluster, or build one with `mrctl cluster up`"
        if self.get("hadoop.security.authentication").lower() == "kerberos":
            raise UsageError("this cluster uses Kerberos, which mrctl does not support", next_step=elsewhere)
        for name in _HTTP_POLICIES:
            if self.get(name).upper() == "HTTPS_ONLY":
                raise UsageError(
                    f"this cluster serves HTTPS only ({name}), which mrctl does not support",
                    next_step="ask its administrator for HTTP_AND_HTTPS; mrctl's HTTP travels inside SSH",
                )
        if not self._file_system.startswith("hdfs://"):
            raise UsageError(
                f"this Hadoop's default file system is {self._file_system}, not HDFS",
                next_step="if the cluster's configuration is in another folder, pass --conf-dir",
            )

    def namenodes(self) -> list[str]:
        service = urlsplit(self._file_system).netloc
        suffixes = [f".{service}.{node}" for node in self._list(f"dfs.ha.namenodes.{service}")]
        return [
            _address(
                self.get(f"dfs.namenode.http-address{suffix}") or self.get("dfs.namenode.http-address"),
                self.get(f"dfs.namenode.rpc-address{suffix}") or service,
                9870,
            )
            for suffix in suffixes or [f".{service}"]
        ]

    def resourcemanagers(self) -> list[str]:
        ha = self.get("yarn.resourcemanager.ha.enabled").lower() == "true"
        return [
            _address(
                self.get(f"yarn.resourcemanager.webapp.address{suffix}"),
                self.get(f"yarn.resourcemanager.address{suffix}")
                or self.get(f"yarn.resourcemanager.hostname{suffix}"),
                8088,
            )
            for suffix in (
                [f".{node}" for node in self._list("yarn.resourcemanager.ha.rm-ids")] if ha else [""]
            )
        ]

    def history_servers(self) -> list[str]:
        web, rpc = self.get("mapreduce.jobhistory.webapp.address"), self.get("mapreduce.jobhistory.address")
        return [_address(web, rpc, 19888)]

    @property
    def _file_system(self) -> str:
        return self.get("fs.defaultFS") or self.get("fs.default.name") or "file:///"

    def _list(self, name: str) -> list[str]:
        return self.get(name).replace(",", " ").split()


def _address(web: str, rpc: str, default_port: int) -> str:
    """A web address that is unset or listens everywhere is on the host of the service's RPC address."""
    host, _, port = web.partition(":")
    named = (name for name in (host, rpc.partition(":")[0]) if name not in ("", "0.0.0.0"))
    return f"{next(named, 'localhost')}:{port if port.isdigit() else default_port}"
