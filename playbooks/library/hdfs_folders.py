"""Folders in HDFS, over WebHDFS."""

from urllib.error import HTTPError
from urllib.parse import quote, urlencode

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import call, namenode_info, wait_for

DOCUMENTATION = """
module: hdfs_folders
short_description: Create folders in HDFS, as soon as it takes writes
description: A folder that has its owner is left alone, so a mode that the owner chose stays.
author: mrctl
options:
  namenode: {description: The NameNode's web address as host and port., type: str, required: true}
  folders: {description: "Path, owner, group and mode of each.", type: list, elements: dict, required: true}
  timeout_s: {description: How long to wait for HDFS., type: int, default: 300}
"""

FOLDER = {
    "path": {"required": True},
    "owner": {"required": True},
    "group": {"default": "hadoop"},
    "mode": {"required": True},
}


def webhdfs(namenode, method, path, **query):
    return call(namenode, f"/webhdfs/v1{quote(path)}?{urlencode({**query, 'user.name': 'hdfs'})}", method)


def owner_of(namenode, path):
    try:
        return webhdfs(namenode, "GET", path, op="GETFILESTATUS")["FileStatus"]["owner"]
    except HTTPError as error:
        if error.code == 404:
            return None
        raise


def safe_mode_problem(namenode):
    reason = " ".join(namenode_info(namenode)["Safemode"].split())
    webhdfs(namenode, "GET", "/", op="GETFILESTATUS")  # refused until the NameNode has started in full
    return reason and f"HDFS takes no writes: {reason}\nsee `hdfs dfsadmin -report` there"


def main():
    module = AnsibleModule(
        argument_spec={
            "namenode": {"required": True},
            "folders": {"type": "list", "elements": "dict", "options": FOLDER, "required": True},
            "timeout_s": {"type": "int", "default": 300},
        },
        supports_check_mode=True,
    )
    namenode = module.params["namenode"]
    wait_for(module, "hadoop-namenode", lambda: safe_mode_problem(namenode))
    missing = [each for each in module.params["folders"] if owner_of(namenode, each["path"]) != each["owner"]]
    for folder in [] if module.check_mode else missing:
        webhdfs(namenode, "PUT", folder["path"], op="MKDIRS")
        webhdfs(namenode, "PUT", folder["path"], op="SETPERMISSION", permission=folder["mode"])
        webhdfs(namenode, "PUT", folder["path"], op="SETOWNER", owner=folder["owner"], group=folder["group"])
    module.exit_json(changed=bool(missing), paths=[folder["path"] for folder in missing])


if __name__ == "__main__":
    main()
