"""From WebHDFS's Java exceptions to the errors that a `Store` promises."""

from __future__ import annotations

import errno
import json
import os
import re

from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError
from mrctl_cluster.rest import CHECK_CLUSTER, HttpError

_ERRNOS = {
    "FileNotFoundException": errno.ENOENT,
    "FileAlreadyExistsException": errno.EEXIST,
    "ParentNotDirectoryException": errno.ENOTDIR,
    "PathIsNotEmptyDirectoryException": errno.ENOTEMPTY,
    "PathComponentTooLongException": errno.ENAMETOOLONG,
    "AlreadyBeingCreatedException": errno.EBUSY,
    "RecoveryInProgressException": errno.EBUSY,
    "LeaseExpiredException": errno.EBUSY,
}
# A DataNode passes some exceptions on as a plain IOException, so the words count as well as the class.
_WORDS = (
    ("Path is not a file", errno.EISDIR),
    ("already exists as a directory", errno.EISDIR),
    ("is not a directory", errno.ENOTDIR),
)


class OffsetError(MrctlError):
    """A read starts at or after the end of its file."""


class SafeModeError(MrctlError):
    """HDFS takes no changes for now."""


class NoAclsError(MrctlError):
    """This HDFS keeps no access lists."""


class DataNodeError(UnreachableError):
    """The DataNodes could not read or store a block."""


def check_path(path: str) -> None:
    """Refuse a name that HDFS cannot hold, before it is asked to."""
    if ":" in path:
        problem = "a colon"
    elif re.search("[\0\ud800-\udfff]", path):
        problem = "bytes that are not UTF-8 text"
    elif re.search(r"/\.\.?(/|\Z)", path):
        problem = "just . or .."
    else:
        return
    raise UsageError(f"a name in HDFS cannot hold {problem}", where=path, next_step="choose another name")


def path_error(code: int, shown: str) -> OSError:
    return OSError(code, os.strerror(code), shown)


def translate(error: HttpError, shown: str) -> Exception:
    try:
        remote = json.loads(error.body)["RemoteException"]
        kind, message = str(remote["exception"]), str(remote["message"]).partition("\n\tat ")[0].strip()
    except (ValueError, KeyError, TypeError):
        return error
    said = message.replace(shown.removeprefix("hdfs:"), "")  # a file's name is no evidence
    if kind == "SafeModeException" or "in safe mode" in said:
        return SafeModeError(
            "HDFS is in safe mode and takes no changes",
            where=shown,
            detail=message.partition("\n")[2],
            next_step="it leaves safe mode by itself soon after a start; if it stays, " + CHECK_CLUSTER,
        )
    if kind == "AclException" and "dfs.namenode.acls.enabled" in said:
        return NoAclsError(
            "this cluster's HDFS has access lists turned off",
            next_step="ask its administrator to set dfs.namenode.acls.enabled",
        )
    if "QuotaExceeded" in kind or re.search("quota .*is exceeded", said):
        return OSError(errno.EDQUOT, f"HDFS quota exceeded ({message.splitlines()[0]})", shown)
    for words, code in _WORDS:
        if words in said:
            return path_error(code, shown)
    if kind in _ERRNOS:
        return path_error(_ERRNOS[kind], shown)
    if kind == "AccessControlException" or said.startswith("Permission denied"):
        return OSError(errno.EACCES, message.partition("\n")[0], shown)
    if re.search(r"Offset=\d+ out of the range", said):
        return OffsetError(message, where=shown, next_step="read from an earlier offset")
    if "Failed to find datanode" in said or "There are 0 datanode(s) running" in said:
        return DataNodeError(
            "HDFS has no working DataNode for this file", where=shown, next_step=CHECK_CLUSTER
        )
    if "could only be written to 0" in said and "no node(s) are excluded" in said.replace(" 0 ", " no "):
        return OSError(errno.ENOSPC, "No DataNode has room for another block", shown)
    if re.search("could only be written|Could not obtain block|All datanodes .* are bad|bad datanode", said):
        return DataNodeError("too few DataNodes answer", where=shown, detail=message, next_step=CHECK_CLUSTER)
    if kind in ("StandbyException", "RetriableException"):
        return UnreachableError(
            "the NameNode is starting or on standby",
            detail=message,
            next_step="try again in a moment; if another NameNode has taken over, attach the cluster again",
        )
    if kind == "InvalidPathException" or "Invalid path name" in said:
        return UsageError("HDFS does not allow this name", where=shown, next_step="choose another name")
    return MrctlError(f"HDFS refused: {message}", where=shown, next_step=CHECK_CLUSTER)
