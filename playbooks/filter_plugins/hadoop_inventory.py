"""Mistakes in an inventory that Ansible passes over in silence. Each is a pair: what is wrong, what to do."""

import re
from collections import defaultdict
from pathlib import Path

ROLES = ("master", "workers", "gateway")
OURS = {
    name
    for defaults in Path(__file__).parents[1].glob("roles/*/defaults/main.yml")
    for name in re.findall(r"^(\w+):", defaults.read_text(), re.MULTILINE)
}
# Ours are checked by their types and patterns.
LOGIN = ("ansible_host", "ansible_port", "ansible_user", "ansible_ssh_private_key_file")
SUFFIXES = ("", ".yml", ".yaml", ".json")


def of_groups(groups):
    for name in groups:
        if name.lower() in ROLES and name not in ROLES and not groups.get(name.lower()):
            yield f"the group `{name}` counts for nothing", f"write it as `{name.lower()}`"
    master, workers, gateway = (len(groups.get(name, [])) for name in ROLES)
    if master != 1 or not workers or gateway > 1:
        yield (
            f"the inventory has {master} host(s) in the group `master`, {workers} in `workers` "
            f"and {gateway} in `gateway`",
            "list one host under `master`, one or more under `workers`, and at most one under `gateway`",
        )
    for name in ROLES:
        if name in groups["all"] and groups.get(name) != [name]:  # Ansible would take it for the group
            yield (
                f"the host `{name}` has the name of a group, and is not its only member",
                "give it another name in the inventory, and its address as ansible_host",
            )


def of_hosts(hosts):
    spellings = defaultdict(list)
    for host in hosts:
        spellings[host.lower()].append(host)
    for names in spellings.values():
        if len(names) > 1:
            yield f"`{'` and `'.join(names)}` are different hosts to Ansible", "write the name one way"


def of_variables(variables):
    facts = variables.get("ansible_facts", {})  # cached ones, such as an interface enX0, are variables too
    for name in variables:
        if name.removeprefix("ansible_") in facts and name not in LOGIN:
            continue
        if name != name.lower() and (name.lower() in OURS or name.lower().startswith("ansible_")):
            yield f"the variable `{name}` counts for nothing", f"write it as `{name.lower()}`"
        elif name in LOGIN and re.search(r"\s[#;]", str(variables[name])):
            yield (
                f"{name} is {str(variables[name])!r}",
                "move the comment to a line of its own: under [...:vars], a value runs to the line's end",
            )


def of_files(folder, owners):
    """`folder` is a `group_vars` or a `host_vars`."""
    meant = {f"{owner}{suffix}".lower(): f"{owner}{suffix}" for owner in owners for suffix in SUFFIXES}
    for path in sorted(folder.glob("*")):
        name = meant.get(path.name.lower().removesuffix(".txt"))
        is_read = path.stem in owners and path.suffix in SUFFIXES
        if name and not is_read and not path.with_name(name).exists():
            yield f"Ansible does not read {folder.name}/{path.name}", f"rename it to {name}"


def problems(groups, hostvars, sources):
    groups = {name: list(hosts) for name, hosts in groups.items()}
    members = sorted({host for name in ROLES for host in groups.get(name, [])})
    found = [*of_groups(groups), *of_hosts(members)]
    for host in members:
        found += of_variables(hostvars[host])
    for source in map(Path, sources):
        folder = source if source.is_dir() else source.parent
        found += [*of_files(folder / "group_vars", groups), *of_files(folder / "host_vars", set(members))]
    return "\n".join(line for problem in dict.fromkeys(found) for line in problem)


class FilterModule:
    def filters(self):
        return {"hadoop_inventory_problems": problems}
