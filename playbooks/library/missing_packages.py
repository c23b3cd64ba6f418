"""Asking first spares a complete node the seconds that each installer takes to start."""

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: missing_packages
short_description: Find the system packages, Python packages and gems that are not installed
description: Changes nothing. In check mode it reports the change that installing them would be.
author: mrctl
options:
  manager: {description: The system's package database., type: str, choices: [dpkg, rpm], required: true}
  system: {description: Names of packages., type: list, elements: str, default: []}
  pip: {description: Requirements such as `numpy==2.1.0`., type: list, elements: str, default: []}
  gems: {description: "Names, or the like of `nokogiri:1.16.7`.", type: list, elements: str, default: []}
"""

# Each prints those of its arguments that are missing. A URL or a file always counts as missing.
PIP = """
import sys
from importlib.metadata import version
from packaging.requirements import Requirement
for text in sys.argv[1:]:
    try:
        wanted = Requirement(text)
        found = not wanted.url and wanted.specifier.contains(version(wanted.name), prereleases=True)
    except (ImportError, ValueError):
        found = False
    if not found:
        print(text)
"""
GEMS = """
puts(ARGV.reject { |text| name, versions = text.split(":", 2)
                          Gem::Specification.find_all_by_name(name, *versions.to_s.split(",")).any? })
"""


def from_dpkg(module, names):
    fields = "${db:Status-Status} ${Package} ${Package}=${Version} ${binary:Package} ${Provides}\n"
    lines = module.run_command(["dpkg-query", "--show", f"--showformat={fields}"])[1].splitlines()
    known = {
        word for line in lines if line.startswith("installed ") for word in line.replace(",", " ").split()
    }
    return [name for name in names if name not in known]


def from_rpm(module, names):
    return [name for name in names if module.run_command(["rpm", "--query", "--whatprovides", name])[0]]


def from_script(module, argv, names):
    if not names or not module.get_bin_path(argv[0]):
        return names
    status, output, _ = module.run_command([*argv, *names], cwd="/", expand_user_and_vars=False)
    return names if status else list(filter(None, output.splitlines()))


def main():
    module = AnsibleModule(
        argument_spec={
            "manager": {"choices": ["dpkg", "rpm"], "required": True},
            **{
                name: {"type": "list", "elements": "str", "default": []} for name in ("system", "pip", "gems")
            },
        },
        supports_check_mode=True,
    )
    params = module.params
    missing = {
        "system": (from_dpkg if params["manager"] == "dpkg" else from_rpm)(module, params["system"]),
        "pip": from_script(module, ["python3", "-c", PIP], params["pip"]),
        "gems": from_script(module, ["ruby", "-e", GEMS, "--"], params["gems"]),
    }
    story = "".join(f"install ({kind}) {' '.join(names)}\n" for kind, names in missing.items() if names)
    module.exit_json(changed=module.check_mode and bool(story), diff={"prepared": story}, **missing)


if __name__ == "__main__":
    main()
