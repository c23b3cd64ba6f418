"""A backup on the controller."""

import os

from ansible.module_utils import namenode_archive
from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: backup_file
short_description: Verify a backup of the NameNode, and return its manifest
description: Every byte is checked.
author: mrctl
options:
  path: {description: The backup., type: str, required: true}
  keep_as: {description: A sound backup is moved here. Only its owner may read it., type: str}
"""


def keep(path, target):
    os.chmod(path, 0o600)
    with open(path, "rb") as file:
        os.fsync(file.fileno())
    os.close(os.open(target, os.O_CREAT | os.O_EXCL, 0o600))  # never over an earlier backup
    os.replace(path, target)


def main():
    module = AnsibleModule(
        argument_spec={"path": {"type": "str", "required": True}, "keep_as": {"type": "str"}},
        supports_check_mode=True,
    )
    path, target = module.params["path"], module.params["keep_as"]
    try:
        manifest = namenode_archive.verify(path)
        if target:
            keep(path, target)
    except namenode_archive.NewerFormatError as error:
        module.fail_json(msg=f"the backup was written by a newer mrctl (format {error})\nupgrade mrctl")
    except ValueError as error:
        module.fail_json(
            msg=f"the file is damaged, or is no backup ({' '.join(str(error).split())})\n"
            "use another file that `mrctl cluster backup` wrote"
        )
    except OSError as error:
        module.fail_json(msg=f"{error.filename}: {error.strerror}\ncheck the path")
    module.exit_json(changed=bool(target), manifest=manifest)


if __name__ == "__main__":
    main()
