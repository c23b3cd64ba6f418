"""Hadoop's way of naming files: a plain path is in HDFS, and a URI may lead anywhere."""

from __future__ import annotations

import re
from typing import NamedTuple

from mrctl.storage.paths import hdfs_path

_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*)|(?=/))")
_TUTORIAL_HOSTS = ("", "localhost", "127.0.0.1", "0.0.0.0")  # where a one-machine cluster has its services


class Site(NamedTuple):
    """The chosen cluster."""

    home: str
    namenode_http: str
    resourcemanager_http: str

    def path_of(self, text: str) -> str | None:
        """The absolute path in this cluster's HDFS. None if only Hadoop can tell where it leads."""
        uri = _URI.match(text)
        if "${" in text or (uri and not (uri[1] == "hdfs" and is_at(uri[2] or "", self.namenode_http))):
            return None
        return hdfs_path((text[uri.end() :] or "/") if uri else text, self.home)


def scheme_of(text: str) -> str:
    uri = _URI.match(text)
    return uri[1] if uri else ""


def is_at(address: str, service: str) -> bool:
    """Whether `HOST[:PORT]` means the host of that service."""
    host = re.sub(r":\d*$", "", address).lower()
    return host in (*_TUTORIAL_HOSTS, service.rpartition(":")[0].lower())


def split_inputs(text: str) -> list[str]:
    """At the commas outside braces."""
    paths, depth = [""], 0
    for letter in text:
        depth += (letter == "{") - (letter == "}")
        if letter == "," and depth <= 0:
            paths.append("")
        else:
            paths[-1] += letter
    return paths
