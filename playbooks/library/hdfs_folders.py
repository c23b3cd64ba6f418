"""Folders in HDFS, over WebHDFS."""

from urllib.error import HTTPError

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.hadoop_http import namenode_info, wait_for, webhdfs

DOCUMENTATION = """
module: hdfs_folders
short_description: Create folders in HDFS, as soon as it takes writes
description: A folder that has its owner is left alone, so a mode that the owner chose stays.
author: mrctl
options:
  namenode: {description: The NameNode's web address as host and port., type: str, required: true}
  folders:
    description: Path, owner, group and mode of each. It may have quota_bytes, where -1 is none.
    type: list
    elements: dict
    required: true
  timeout_s: {description: How long to wait for HDFS., type: int, default: 300}
"""

FOLDER = {
    "path": {"required": True},
    "owner": {"required": True},
    "group": {"default": "hadoop"},
    "mode": {"required": True},
    "quota_bytes": {"type": "int"},
}


def owner_of(namenode, path):
    try:
        return webhdfs(namenode, "GET", path, op="GETFILESTATUS")["FileStatus"]["owner"]
    except HTTPError as error:
        if error.code == 404:
            return None
        raise


def changes(namenode, folder):
    owner, quota = owner_of(namenode, folder["path"]), folder["quota_bytes"]
    if owner != folder["owner"]:
        requests = [
            {"op": "MKDIRS", "permission": "700"},
            {"op": "SETPERMISSION", "permission": folder["mode"]},
            {"op": "SETOWNER", "owner": folder["owner"], "group": folder["group"]},
        ]
        yield "create", requests
    if quota is not None and quota != (quota_of(namenode, folder["path"]) if owner else -1):
        yield "set the quota of", [{"op": "SETQUOTA", "storagespacequota": quota}]


def quota_of(namenode, path):
    return webhdfs(namenode, "GET", path, op="GETQUOTAUSAGE")["QuotaUsage"]["spaceQuota"]


def safe_mode_problem(namenode):
    reason = " ".join(namenode_info(namenode)["Safemode"].split())
    webhdfs(namenode, "GET", "/", op="GETFILESTATUS")  # refused until the NameNode has started in full
    return reason and f"HDFS takes no writes: {reason}\nsee `hdfs dfsadmin -report` there"


def answers(namenode):
    try:
        return bool(owner_of(namenode, "/"))
    except OSError:
        return False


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
    if not module.check_mode:
        wait_for(module, "hadoop-namenode", lambda: safe_mode_problem(namenode))
    elif not answers(namenode):
        module.exit_json(changed=True, diff={"prepared": "create those that are missing, once HDFS runs\n"})
    story = ""
    for folder in module.params["folders"]:
        for what, requests in changes(namenode, folder):
            story += f"{what} hdfs:{folder['path']}\n"
            for query in [] if module.check_mode else requests:
                webhdfs(namenode, "PUT", folder["path"], **query)
    module.exit_json(changed=bool(story), diff={"prepared": story})


if __name__ == "__main__":
    main()
