"""Where a node keeps data, now and as the inventory wants it.

Below a data disk, each account has a folder that is all ours. A folder that a property names may hold other
things too, so only what Hadoop puts there counts as ours.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ansible.module_utils.hadoop_site import has_service, settings

ACCOUNTS = ("hdfs", "yarn", "mapred")
NAMES, EDITS, BLOCKS = "dfs.namenode.name.dir", "dfs.namenode.edits.dir", "dfs.datanode.data.dir"
_STORAGE = "current previous previous.checkpoint in_use.lock " + " ".join(
    f"{stage}.tmp" for stage in ("previous", "removed", "finalized", "lastcheckpoint")
)
_FLEETING = ("/tmp", "/run", "/dev/shm")


class Use(NamedTuple):
    service: str
    account: str
    contents: str  # patterns


USES = {
    NAMES: Use("namenode", "hdfs", _STORAGE),
    EDITS: Use("namenode", "hdfs", _STORAGE),
    "dfs.namenode.checkpoint.dir": Use("secondarynamenode", "hdfs", _STORAGE),
    "dfs.namenode.checkpoint.edits.dir": Use("secondarynamenode", "hdfs", _STORAGE),
    "yarn.resourcemanager.fs.state-store.uri": Use("resourcemanager", "yarn", "FSRMStateRoot"),
    BLOCKS: Use("datanode", "hdfs", _STORAGE),
    "yarn.nodemanager.local-dirs": Use(
        "nodemanager", "yarn", "usercache filecache nmPrivate usercache_DEL_* filecache_DEL_* nmPrivate_DEL_*"
    ),
    "yarn.nodemanager.log-dirs": Use("nodemanager", "yarn", "application_[0-9]*_[0-9]*"),
    "yarn.nodemanager.recovery.dir": Use("nodemanager", "yarn", "yarn-nm-state nm-aux-services"),
}


class Named(NamedTuple):
    property: str
    folder: str


def text_of(value):
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def resolved(value, properties):
    text = text_of(value)
    for _ in range(20):  # Hadoop's own limit on nested ${references}
        text = re.sub(r"\$\{([^${}]+)}", lambda found: text_of(properties.get(found[1]) or found[0]), text)
    return text


def named_in(properties, is_used):
    """Hadoop takes a path or a URI, each with an optional storage type such as [SSD]."""
    found = set()
    for name, use in USES.items():
        value = (properties.get(name) if is_used(use.service) else None) or []
        for entry in resolved(value, {**properties, "user.name": use.account}).split(","):
            path = re.sub(r"^(\[\w+\])?\s*(file:(//)?)?", "", entry.strip())
            if path and not re.match(r"\w+://", path):  # else it is in another file system
                found.add(Named(name, os.path.normpath(unquote(path))))
    return found


def folders_of(named, name):
    return {each.folder for each in named if each.property == name}


def contents(named):
    patterns = ((each.folder, pattern) for each in named for pattern in USES[each.property].contents.split())
    return sorted({str(path) for folder, pattern in patterns for path in Path(folder).glob(pattern)})


def account_folders(disks):
    return [f"{disk}/{account}" for disk in sorted(disks) for account in ACCOUNTS]


def existing(paths):
    return list(filter(os.path.lexists, paths))


def has_state(folder):
    """Any trace counts, so that a damaged folder is never taken for a new one."""
    return any(path.name != "in_use.lock" and not path.is_dir() for path in Path(folder).rglob("*"))


def holds_state(named):
    return any(map(has_state, contents([named])))


def lies_in(folder, parents):
    return any(
        Path(path).is_relative_to(each) for path in (folder, os.path.realpath(folder)) for each in parents
    )


def mount_of(folder):
    path = Path(os.path.realpath(folder))
    return str(next(each for each in (path, *path.parents) if os.path.ismount(each)))


def is_unclaimed(folder):
    """Missing, or as bare as a new file system."""
    if not os.path.isdir(folder):
        return not os.path.lexists(folder)
    return os.stat(folder).st_uid == 0 and set(os.listdir(folder)) <= {"lost+found"}


class DataFolders:
    """`marker` says what the last run chose, and is empty on a host that is not ours."""

    def __init__(self, marker, data_dir, disks, properties, services):
        self.marker, self.data_dir, self.disks = marker, data_dir, {data_dir, *disks}
        self.is_master, self.name_dir = "namenode" in services, f"{data_dir}/hdfs/name"
        ours = {NAMES: self.name_dir, "dfs.namenode.checkpoint.dir": f"{data_dir}/hdfs/checkpoint"}
        given = named_in({**ours, **properties}, services.__contains__)
        self.unusable = {each for each in given if not re.fullmatch(r"/[^$]+", each.folder)}
        self.given = given = given - self.unusable
        self.block_dirs = folders_of(given, BLOCKS) or {f"{disk}/hdfs/data" for disk in disks}
        self.named = {each for each in given if not lies_in(each.folder, account_folders(self.disks))}

        mounts = marker.get("mounts", {marker["data_dir"]: "/"} if marker else {})
        self.disk_mounts = {os.path.normpath(disk): mount for disk, mount in mounts.items()}
        self.named_mounts = {
            Named(each["property"], each["folder"]): each["mount"] for each in marker.get("named", [])
        }
        in_force = named_in(settings(), has_service) if marker else set()
        self.earlier = {each for each in in_force if each.folder.startswith("/")} | set(self.named_mounts)
        self.blocks_in_use = {
            each.folder for each in self.earlier if each.property == BLOCKS and holds_state(each)
        }

    def state(self):
        name_dir = f"{self.marker.get('data_dir', self.data_dir)}/hdfs/name"
        others = [f"{self.data_dir}/hdfs/checkpoint", *(f"{disk}/hdfs/data" for disk in self.disk_mounts)]
        others += contents(Named(BLOCKS, folder) for folder in self.block_dirs)
        mirrors = sorted(
            {
                each.folder
                for each in self.named
                if USES[each.property].service == "namenode" and holds_state(each)
            }
        )
        return {
            "block_dirs": sorted(self.block_dirs),
            "has_namenode_state": has_state(name_dir),
            "metadata_mirrors": mirrors,
            "has_other_state": bool(self.blocks_in_use or mirrors) or any(map(has_state, others)),
        }

    def plan(self):
        """What `up` notes in the marker, and what it creates."""
        return {
            "mounts": {disk: mount_of(disk) for disk in sorted(self.disks)},
            "named": [{**each._asdict(), "mount": mount_of(each.folder)} for each in sorted(self.named)],
            "unclaimed_folders": {
                each.folder: USES[each.property].account
                for each in sorted(self.named)
                if is_unclaimed(each.folder)
            },
        }

    def risks(self, replaced):
        """`replaced` are the folders that the next distribution wipes out."""
        new_disks = {
            disk
            for disk in self.disks - set(self.disk_mounts)
            if f"{disk}/hdfs/data" not in self.blocks_in_use
        }
        new_named = {each for each in self.named if each.folder not in {old.folder for old in self.earlier}}
        lasting = new_disks | {each.folder for each in new_named if USES[each.property].account == "hdfs"}
        in_use = self.disks | self.block_dirs | {each.folder for each in self.named}
        empty = {
            disk: mount
            for disk, mount in self.disk_mounts.items()
            if disk in self.disks and not os.path.ismount(mount) and not has_state(f"{disk}/hdfs")
        } | {
            each.folder: mount
            for each, mount in self.named_mounts.items()
            if each in self.named and not os.path.ismount(mount) and not holds_state(each)
        }
        logs, new_logs = folders_of(self.earlier, EDITS), folders_of(self.given, EDITS)
        kept_in = [NAMES] * self.is_master + [EDITS] * bool(new_logs)
        return {
            # A backup and a restore take the image and the edit log from that one folder.
            "without_name_dir": [
                name for name in kept_in if self.name_dir not in folders_of(self.given, name)
            ],
            "dropped_edit_logs": [] if logs & {self.name_dir, *new_logs} else sorted(logs),
            "unusable_folders": sorted(map(list, self.unusable)),
            "dropped_block_dirs": sorted(self.blocks_in_use - self.block_dirs),
            "on_new_disks": existing(account_folders(new_disks)) + contents(new_named),
            "doomed_folders": sorted(
                {each for each in in_use if lies_in(each, replaced)}
                | {each for each in lasting if lies_in(each, _FLEETING)}
            ),
            "unmounted": empty,
        }

    def belongings(self):
        """What goes with the whole node, and what goes with its worker role alone."""
        of_worker = {
            each for each in self.earlier if USES[each.property].service in ("datanode", "nodemanager")
        }
        kept = account_folders([self.marker.get("data_dir", self.data_dir)])
        kept += [each.folder for each in self.earlier - of_worker]
        everything = account_folders(self.disk_mounts)
        spare = [
            folder
            for folder in everything
            if not any(lies_in(each, (folder, os.path.realpath(folder))) for each in kept)
        ]
        return {"data": contents(self.earlier) + everything, "worker_data": contents(of_worker) + spare}
