"""Restarts that follow from the node's state. A handler's are lost when a run is interrupted."""

import os
import time

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: fresh_services
short_description: Keep systemd services enabled, running, and younger than the files that they read
description: The services start side by side.
author: mrctl
options:
  services:
    description: Each has a name, and as inputs the paths whose change calls for a restart.
    type: list
    elements: dict
    required: true
"""

PROPERTIES = "ActiveState,UnitFileState,NeedDaemonReload,ExecMainStartTimestampMonotonic"


def systemctl(module, *args):
    status, output, errors = module.run_command(["systemctl", *args])
    if status:
        module.fail_json(msg=f"systemctl {args[0]} failed", stderr=errors)
    return output


def state_of(module, name):
    lines = systemctl(module, "show", f"--property={PROPERTIES}", name).splitlines()
    return dict(line.split("=", 1) for line in lines)


def is_fresh(state, inputs):
    started = time.time() - time.monotonic() + int(state["ExecMainStartTimestampMonotonic"]) / 1e6
    return state["ActiveState"] == "active" and all(os.lstat(path).st_ctime < started for path in inputs)


def main():
    module = AnsibleModule(
        argument_spec={"services": {"type": "list", "elements": "dict", "required": True}},
        supports_check_mode=True,
    )
    inputs = {service["name"]: service["inputs"] for service in module.params["services"]}
    states = {name: state_of(module, name) for name in inputs}
    disabled = [name for name, state in states.items() if state["UnitFileState"] != "enabled"]
    stale = [name for name, state in states.items() if not is_fresh(state, inputs[name])]
    if not module.check_mode:
        if any(state["NeedDaemonReload"] == "yes" for state in states.values()):
            systemctl(module, "daemon-reload")
        if disabled:
            systemctl(module, "enable", *disabled)
        if stale:
            systemctl(module, "restart", *stale)
    module.exit_json(changed=bool(disabled or stale), enabled=disabled, started=stale)


if __name__ == "__main__":
    main()
