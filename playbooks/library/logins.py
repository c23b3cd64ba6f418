"""All the users' logins in one round trip."""

import json
import os
import pwd
import re
import subprocess
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: logins
short_description: Open the listed logins, and close those that an earlier run listed
description: >-
  No file of a user is ever deleted. An account that this module did not create only gains and loses its block
  of keys.
author: mrctl
options:
  users: {description: Each has a name and a list of public keys., type: list, elements: dict, required: true}
  record: {description: Where to note the accounts., type: path, required: true}
"""

BEGIN, END = "# BEGIN keys from the cluster's inventory\n", "# END keys from the cluster's inventory\n"
BLOCK = re.compile(f"{re.escape(BEGIN)}.*?{re.escape(END)}", re.DOTALL)
READ = "test ! -e .ssh/authorized_keys || cat .ssh/authorized_keys"
WRITE = "umask 077 && mkdir -p .ssh && cd .ssh && cat > .new && sync .new && mv -f .new authorized_keys"


def account(name):
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None


def as_user(entry, script, text=""):
    """Not as root, who would follow any link that the user has laid."""
    return subprocess.run(
        ["sh", "-c", f'cd "$0" && {{ {script}; }}', entry.pw_dir],
        user=entry.pw_uid,
        group=entry.pw_gid,
        extra_groups=[],
        cwd="/",
        input=text,
        capture_output=True,
        check=True,
        timeout=30,  # the file may be a pipe, or on a file server that hangs
        encoding="utf-8",
        errors="surrogateescape",
    ).stdout


class Logins:
    def __init__(self, module):
        self.module, self.story = module, []
        self.path = Path(module.params["record"])
        self.created = json.loads(self.path.read_text())["created"] if self.path.exists() else {}
        rows = [line.split(":") for line in Path("/etc/shadow").read_text().splitlines()]
        self.expired = {row[0] for row in rows if row[7:8] == ["1"]}

    def does(self, what):
        self.story.append(f"{what}\n")
        return not self.module.check_mode

    def run(self, *argv):
        self.module.run_command(list(argv), check_rc=True)

    def note(self, names):
        """Before any account is made, so that an interrupted run loses track of none."""
        created = {**{name: not account(name) for name in names}, **self.created}
        if created != self.created and not self.module.check_mode:
            draft = self.path.with_suffix(".new")
            draft.write_text(json.dumps({"created": created}, indent=2) + "\n")
            draft.replace(self.path)
        self.created = created

    def open(self, name, keys):
        if not account(name):
            if not self.does(f"create the login {name}"):
                return
            # No password matches `*`. With useradd's own `!`, some sshd setups would refuse keys too.
            self.run(
                "useradd", "--create-home", "--shell=/bin/bash", "--password=*", "--key=HOME_MODE=0700", name
            )
        elif self.created[name] and name in self.expired and self.does(f"reopen the login {name}"):
            self.run("usermod", "--expiredate=", name)
        self.set_keys(name, keys)

    def close(self, name):
        if name == os.environ.get("SUDO_USER"):
            self.module.warn(f"the login {name} stays open, since it runs this play")
            return
        if self.created[name] and name not in self.expired and self.does(f"close the login {name}"):
            self.run("usermod", "--expiredate=1970-01-02", name)
            self.module.run_command(["pkill", "--signal=KILL", "--uid", name])  # sessions that are still open
        try:
            self.set_keys(name, [])
        except subprocess.SubprocessError:
            if os.path.isdir(account(name).pw_dir) and not self.created[name]:
                raise

    def set_keys(self, name, keys):
        before = as_user(account(name), READ)
        block = BEGIN + "".join(f"{key}\n" for key in keys) + END if keys else ""
        if (BLOCK.findall(before) or [""]) != [block] and self.does(f"give {name} {len(keys)} key(s)"):
            as_user(account(name), WRITE, block + BLOCK.sub("", before))


def main():
    module = AnsibleModule(
        argument_spec={
            "users": {"type": "list", "elements": "dict", "required": True},
            "record": {"type": "path", "required": True},
        },
        supports_check_mode=True,
    )
    keys = {user["name"]: user["keys"] for user in module.params["users"]}
    logins = Logins(module)
    logins.note(keys)
    failed = []
    for name in sorted(logins.created, key=keys.__contains__):  # closing comes first
        try:
            if name in keys:
                logins.open(name, keys[name])
            elif account(name):
                logins.close(name)
        except subprocess.SubprocessError:
            failed.append(name)
    if failed:
        module.fail_json(msg=f"{', '.join(failed)} cannot read or write their own ~/.ssh/authorized_keys")
    module.exit_json(changed=bool(logins.story), diff={"prepared": "".join(logins.story)})


if __name__ == "__main__":
    main()
