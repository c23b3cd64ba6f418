"""What an earlier run, or someone else's Hadoop, has left on a node."""

import grp
import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: hadoop_facts
short_description: Gather the fact `hadoop`
description: Changes nothing.
author: mrctl
options:
  marker: {description: The file that marks a node as ours., type: path, required: true}
  roster: {description: The file that lists the members. It is read only if it is given., type: path}
  owned: {description: Paths that the role would overwrite., type: list, elements: str, required: true}
  home: {description: The link to the distribution in use., type: path, required: true}
  dist_root: {description: The folder of the distributions., type: path, required: true}
  data_dir: {description: The folder of the metadata., type: path, required: true}
  disks: {description: A folder on each data disk., type: list, elements: str, required: true}
  block_dirs: {description: What dfs.datanode.data.dir is to be., type: list, elements: str, required: true}
  exclude_file: {description: The list of workers that are being drained., type: path, required: true}
  retired_file: {description: The list of workers that were removed., type: path, required: true}
  logins_file: {description: The record of the users' logins., type: path, required: true}
"""


def has_state(folder):
    """Any trace counts, so that a damaged folder is never taken for a new one."""
    return any(path.name != "in_use.lock" and not path.is_dir() for path in Path(folder).rglob("*"))


def text_of(path):
    return Path(path).read_text("utf-8", "replace") if os.path.exists(path) else ""


def group_members():
    try:
        return grp.getgrnam("hadoop").gr_mem
    except KeyError:
        return []


def folders_in(entries):
    """Hadoop takes a path or a URI, each with an optional storage type such as [SSD]."""
    return {
        os.path.normpath(unquote(re.sub(r"^(\[\w+\])?(file:(//)?)?", "", each.strip()))) for each in entries
    }


def present_block_dirs():
    site = text_of("/etc/hadoop/conf/hdfs-site.xml")
    found = re.search(r"<name>dfs\.datanode\.data\.dir</name>\s*<value>([^<]+)", site)
    return folders_in(found[1].split(",")) if found and has_worker_units() else set()


def lies_in(folder, parents):
    return any(
        Path(path).is_relative_to(each) for path in (folder, os.path.realpath(folder)) for each in parents
    )


def mount_of(folder):
    path = Path(os.path.realpath(folder))
    return str(next(each for each in (path, *path.parents) if os.path.ismount(each)))


def has_worker_units():
    return os.path.exists("/etc/systemd/system/hadoop-datanode.service")


def roster_from_hosts_file(marker):
    """A cluster that was built before there were rosters lists its members only in /etc/hosts."""
    block = re.search(
        r"^# BEGIN Hadoop cluster.*?\n(.*?)^# END", text_of("/etc/hosts"), re.MULTILINE | re.DOTALL
    )
    lines = [line.split() for line in block[1].splitlines()[1:]] if block and marker else []
    master = re.search(r"hdfs://([^:<]+)", text_of("/etc/hadoop/conf/core-site.xml"))
    return [
        {
            "host": name,
            "name": name,
            "address": address,
            "rack": "/default-rack",
            "worker": has_worker_units() or name != master[1],
            "container_mb": 0,
        }
        for address, name, *_ in (lines if master else [])
    ]


def distributions(root):
    """The whole ones, each with the place of its streaming jar."""
    return {
        mark.parent.name: str(jar.relative_to(mark.parent))
        for mark in Path(root).glob("*/.complete")
        for jar in mark.parent.glob("share/hadoop/tools/lib/hadoop-streaming-*.jar")
    }


def main():
    paths = ("marker", "home", "dist_root", "data_dir", "exclude_file", "retired_file", "logins_file")
    lists = ("owned", "disks", "block_dirs")
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "path", "required": True} for name in paths},
            **{name: {"type": "list", "elements": "str", "required": True} for name in lists},
            "roster": {"type": "path"},
        },
        supports_check_mode=True,
    )
    params, data_dir = module.params, module.params["data_dir"]
    marker = json.loads(text_of(params["marker"]) or "{}")
    earlier = marker.get("mounts", {marker["data_dir"]: "/"} if marker else {})
    wanted = folders_in(params["block_dirs"])
    in_use = set(filter(has_state, present_block_dirs()))
    others = {*wanted, f"{data_dir}/hdfs/checkpoint", *(f"{disk}/hdfs/data" for disk in earlier)}
    folders = {data_dir, *params["disks"]}
    new_disks = [
        disk for disk in folders - set(map(os.path.normpath, earlier)) if f"{disk}/hdfs/data" not in in_use
    ]
    roster = json.loads(text_of(params["roster"]) or "{}") if params["roster"] else {"members": []}
    facts = {
        "marker": marker,
        "members": roster["members"] if roster else roster_from_hosts_file(marker),
        "rack_moves": roster.get("rack_moves", 0),
        "excluded": text_of(params["exclude_file"]).split(),
        "retired": text_of(params["retired_file"]).split(),
        "present": [path for path in params["owned"] if os.path.lexists(path)],
        "distributions": distributions(params["dist_root"]),
        "distribution_folders": [path.name for path in Path(params["dist_root"]).glob("*/") if path.is_dir()],
        "sha256": text_of(f"{params['home']}/.complete").strip(),
        "has_namenode_state": has_state(f"{marker.get('data_dir', data_dir)}/hdfs/name"),
        "has_other_state": bool(in_use) or any(map(has_state, others)),
        "dropped_block_dirs": sorted(in_use - wanted),
        "on_new_disks": [
            path for path in params["owned"] if os.path.dirname(path) in new_disks and os.path.lexists(path)
        ],
        "doomed_folders": sorted(
            {each for each in folders | wanted if lies_in(each, (params["home"], params["dist_root"]))}
            | {each for each in new_disks if lies_in(each, ("/tmp", "/run", "/dev/shm"))}
        ),
        "mounts": {folder: mount_of(folder) for folder in (data_dir, *params["disks"])},
        "unmounted": {
            folder: mount
            for folder, mount in earlier.items()
            if not os.path.ismount(mount) and not has_state(f"{folder}/hdfs")
        },
        "has_worker_units": has_worker_units(),
        "group_members": group_members(),
        "has_logins": os.path.exists(params["logins_file"]),
    }
    module.exit_json(changed=False, ansible_facts={"hadoop": facts})


if __name__ == "__main__":
    main()
