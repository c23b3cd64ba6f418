"""Where the copies of each block are, read from the NameNode's `fsck` as it streams."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ansible.module_utils.hadoop_http import live_datanodes, namenode_info, open_url

_QUERY = "/fsck?ugi=hdfs&path=/&files=1&blocks=1&replicadetails=1&openforwrite=1&includeSnapshots=true"
_FILE = re.compile(
    r"(.*) \d+ bytes, (?:replicated: replication=(\d+)|erasure-coded: policy=[^,]*), \d+ block"
)
_BLOCK = re.compile(r"\d+\. BP-\S+ len=")
_COPY = re.compile(r"DatanodeInfoWithStorage\[([^,]+),[^\]]*\]\((\w+)")
_VERDICT = re.compile(r"The filesystem under path '/' is (HEALTHY|CORRUPT)")


class Block(NamedTuple):
    path: str
    replication: int  # 0 for a file that is erasure-coded
    is_open: bool
    copies: dict  # the sound ones: each DataNode's transfer address, and the copy's state there


def blocks(namenode):
    with open_url(namenode, _QUERY, timeout_s=600) as reply:
        yield from parse_fsck(line.decode(errors="replace") for line in reply)


def parse_fsck(lines):
    path, replication, is_open, whole = "", 0, False, False
    for line in lines:
        if _BLOCK.match(line):
            copies = {
                node: state for node, state in _COPY.findall(line) if state not in ("CORRUPT", "EXCESS")
            }
            yield Block(path, replication, is_open, copies)
        if found := _FILE.match(line):
            path, replication, is_open = found[1], int(found[2] or 0), False
        is_open = is_open or "Under Construction Block:" in line
        if line.strip():
            whole = bool(_VERDICT.match(line))
    if not whole:
        raise ValueError("fsck broke off")


def answering(addresses):
    """Those of the `host:port` addresses that take a connection."""

    def answer(address):
        host, _, port = address.rpartition(":")
        try:
            socket.create_connection((host, int(port)), timeout=2).close()
        except OSError:
            return None
        return address

    with ThreadPoolExecutor(64) as pool:
        return set(pool.map(answer, addresses)) - {None}


def working_datanodes(namenode):
    """Names by transfer address. The NameNode itself takes minutes to call a silent DataNode dead."""
    names = live_datanodes(namenode_info(namenode))
    return {address: names[address] for address in answering(names)}


class Files:
    """Counts the files of some blocks, which come file by file, and keeps the first few names."""

    def __init__(self):
        self.count, self.examples, self._last = 0, [], None

    def add(self, block):
        if block.path != self._last:
            self.count, self._last = self.count + 1, block.path
            if len(self.examples) < 5:
                self.examples.append(block.path)

    def __str__(self):
        return (
            f"{self.count} file(s) ({', '.join(self.examples)}{', ...' * (self.count > len(self.examples))})"
        )
