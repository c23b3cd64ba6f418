"""What the preflight needs beyond Ansible's facts, and can learn without sudo."""

import os
import pwd
import shutil
import time
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: host_survey
short_description: Report the clock, the free space and the ports in use
description: Changes nothing.
author: mrctl
options:
  now: {description: "The controller's time, in seconds since 1970.", type: float, required: true}
  folders: {description: Where to measure the free space., type: list, elements: str, required: true}
  accounts: {description: Their ports do not count., type: list, elements: str, required: true}
"""

LISTENING = "0A"
FIRST_HUMAN_UID = 1000


def free_mb(folder):
    existing = next(path for path in (Path(folder), *Path(folder).parents) if os.path.exists(path))
    return shutil.disk_usage(existing).free >> 20


def ports_in_use(own_uids):
    tables = filter(Path.exists, map(Path, ("/proc/net/tcp", "/proc/net/tcp6")))
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    foreign = [row for row in rows if row[3] == LISTENING and int(row[7]) not in own_uids]
    return sorted({int(row[1].rpartition(":")[2], 16) for row in foreign})


def main():
    module = AnsibleModule(
        argument_spec={
            "now": {"type": "float", "required": True},
            "folders": {"type": "list", "elements": "str", "required": True},
            "accounts": {"type": "list", "elements": "str", "required": True},
        },
        supports_check_mode=True,
    )
    params, accounts = module.params, pwd.getpwall()
    module.exit_json(
        changed=False,
        clock_offset_s=time.time() - params["now"],
        free_mb={folder: free_mb(folder) for folder in params["folders"]},
        ports=ports_in_use({each.pw_uid for each in accounts if each.pw_name in params["accounts"]}),
        system_accounts=[each.pw_name for each in accounts if each.pw_uid < FIRST_HUMAN_UID],
    )


if __name__ == "__main__":
    main()
