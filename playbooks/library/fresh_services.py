"""Restarts that follow from the node's state. A handler's are lost when a run is interrupted."""

import math
import os
import time
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: fresh_services
short_description: Keep systemd services enabled, running, and younger than the files that they read
description: The services start side by side.
author: mrctl
options:
  services:
    description: >-
      Each has a name, and as inputs the paths whose change calls for a restart. It may have reloads,
      each with inputs of its own and, as argv, the command that makes the running service read them.
    type: list
    elements: dict
    required: true
  restart:
    description: If false, running services are left alone. Those that need a restart are returned as stale.
    type: bool
    default: true
  absent: {description: Services to stop and to remove., type: list, elements: str, default: []}
  changing: {description: Paths that check mode would have changed., type: list, elements: str, default: []}
"""

PROPERTIES = "ActiveState,UnitFileState,NeedDaemonReload,ExecMainStartTimestampMonotonic"
STAMPS = Path("/run/hadoop-reloaded")


def run(module, what, argv):
    status, output, errors = module.run_command(argv, cwd="/")
    if status:
        module.fail_json(msg=f"{what} failed", stderr=errors)
    return output


def systemctl(module, *args):
    return run(module, f"systemctl {args[0]}", ["systemctl", *args])


def state_of(module, name):
    lines = systemctl(module, "show", f"--property={PROPERTIES}", name).splitlines()
    state = dict(line.split("=", 1) for line in lines)
    state["started"] = time.time() - time.monotonic() + int(state["ExecMainStartTimestampMonotonic"]) / 1e6
    return state


def last_change(module, paths):
    if set(paths) & set(module.params["changing"] if module.check_mode else []):
        return math.inf
    return max(os.lstat(path).st_ctime if os.path.lexists(path) else math.inf for path in paths)


def reload(module, name, started, entry):
    """Run one reload if it is due. Its stamp bears the time at which it began."""
    stamp, now = STAMPS / f"{name}{entry['argv'][-1]}", time.time()
    if last_change(module, entry["inputs"]) < max(started, stamp.stat().st_mtime if stamp.exists() else 0):
        return False
    if not module.check_mode:
        run(module, f"reloading {name}", entry["argv"])
        STAMPS.mkdir(exist_ok=True)
        stamp.touch()
        os.utime(stamp, (now, now))
    return True


def remove(module, names):
    units = [path for name in names if (path := Path(f"/etc/systemd/system/{name}.service")).exists()]
    for unit in [] if module.check_mode else units:
        systemctl(module, "disable", "--now", unit.name)
        unit.unlink()
        systemctl(module, "daemon-reload")
    return [unit.stem for unit in units]


def main():
    module = AnsibleModule(
        argument_spec={
            "services": {"type": "list", "elements": "dict", "required": True},
            "restart": {"type": "bool", "default": True},
            "absent": {"type": "list", "elements": "str", "default": []},
            "changing": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    services = {service["name"]: service for service in module.params["services"]}
    states = {name: state_of(module, name) for name in services}
    disabled = [name for name, state in states.items() if state["UnitFileState"] != "enabled"]
    down = [name for name, state in states.items() if state["ActiveState"] != "active"]
    stale = [
        name
        for name, service in services.items()
        if name not in down and last_change(module, service["inputs"]) >= states[name]["started"]
    ]
    restarted = stale if module.params["restart"] else []
    removed = remove(module, module.params["absent"])
    if not module.check_mode:
        if any(state["NeedDaemonReload"] == "yes" for state in states.values()):
            systemctl(module, "daemon-reload")
        if disabled:
            systemctl(module, "enable", *disabled)
        if down or restarted:
            systemctl(module, "restart", *down, *restarted)
    reloaded = {
        name
        for name, service in services.items()
        for entry in service.get("reloads", [])
        if name not in down + stale and reload(module, name, states[name]["started"], entry)
    }
    done = {
        "remove": removed,
        "enable": disabled,
        "start": down,
        "restart": restarted,
        "reload": sorted(reloaded),
    }
    story = "".join(f"{verb} {name}\n" for verb, names in done.items() for name in names)
    module.exit_json(changed=bool(story), started=down + restarted, stale=stale, diff={"prepared": story})


if __name__ == "__main__":
    main()
