"""Loads Hadoop's own nftables table, and lets the members through a firewall that the host already has."""

import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: firewall_rules
short_description: Load the table `inet hadoop`, and open the members' way through ufw and firewalld
description: >-
  ufw and firewalld get their rules if they are installed, even while they are off.
  Without members, all that this module has added is removed.
author: mrctl
options:
  file: {description: The table's definition., type: path, required: true}
  members: {description: The addresses that may connect., type: list, elements: str, default: []}
  ports: {description: TCP ports and ranges such as 100-199., type: list, elements: str, default: []}
"""

NOTICE = "Written by mrctl."
UFW_PROFILE = Path("/etc/ufw/applications.d/hadoop")
UFW_RULES = Path("/etc/ufw/user.rules")
# ufw reads only the comment of each rule there, and derives the lines below it.
UFW_RULE = re.compile(r"\n### tuple ### allow tcp \S+ 0\.0\.0\.0/0 any (\S+) Hadoop - in\n((?:-A .*\n)*)")
UFW_END = "\n### END RULES ###\n"
FIREWALLD = Path("/etc/firewalld")


def with_members(rules, members):
    """ufw's rules, with ours after the host's own. Those of a new installation have no end mark."""
    ours = "".join(f"\n### tuple ### allow tcp any 0.0.0.0/0 any {each} Hadoop - in\n" for each in members)
    others = UFW_RULE.sub("", rules)
    end = UFW_END if UFW_END in others else "COMMIT\n"
    return others.replace(end, ours + end, 1)


class Firewalls:
    def __init__(self, module):
        self.module, self.story = module, []
        self.members, self.ports = module.params["members"], module.params["ports"]

    def tool(self, name):
        return self.module.get_bin_path(name)  # also looks in the sbin folders

    def output(self, name, *args):
        status, output, _ = (
            self.module.run_command([self.tool(name), *args]) if self.tool(name) else (1, "", "")
        )
        return "" if status else output

    def change(self, name, *args):
        self.story.append(" ".join((name, *args)))
        if not self.module.check_mode:
            self.module.run_command([self.tool(name), *args], check_rc=True)

    def write(self, path, text):
        """Without members the file goes. True if anything changed."""
        text = text if self.members else ""
        if text == (path.read_text() if path.exists() else ""):
            return False
        self.story.append(f"{'write' if text else 'remove'} {path}")
        if self.module.check_mode:
            return True
        if text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        else:
            path.unlink()
        return True

    def nftables(self):
        """Each time, so that rules which someone flushed by hand come back too."""
        table = ("table", "inet", "hadoop")
        before = self.output("nft", "list", *table)
        if not self.members:
            if before:
                self.change("nft", "delete", *table)
            return
        self.change("nft", "--file", self.module.params["file"])
        if before and before == self.output("nft", "list", *table):
            self.story.pop()
        elif not self.module.check_mode:
            self.module.run_command(["systemctl", "daemon-reload"])  # for the drop-in of nftables.service

    def ufw(self):
        """`ufw allow` takes one address and rewrites all rules, so the members go straight into its file."""
        ports = "|".join(f"{port.replace('-', ':')}/tcp" for port in self.ports)
        profile = f"[Hadoop]\ntitle=Hadoop\ndescription={NOTICE}\nports={ports}\n"
        changed = self.write(UFW_PROFILE, profile)
        before = UFW_RULES.read_text()
        found = {(address, bool(lines)) for address, lines in UFW_RULE.findall(before)}
        if found != {(address, True) for address in self.members}:
            self.story.append(f"allow {len(self.members)} member(s) in {UFW_RULES}")
            changed = True
            if not self.module.check_mode:
                draft = UFW_RULES.with_suffix(".draft")
                draft.write_text(with_members(before, self.members))
                self.module.atomic_move(str(draft), str(UFW_RULES))
        if changed:
            if self.members:
                self.change("ufw", "app", "update", "Hadoop")
            self.change("ufw", "reload")  # it leaves a firewall that is off alone

    def firewalld(self):
        """A policy applies in whichever zone the members are, and leaves the zones as they were."""
        ports = "".join(f'  <port port="{port}" protocol="tcp"/>\n' for port in self.ports)
        rules = "".join(
            f'  <rule family="ipv4"><source address="{address}"/><service name="hadoop"/><accept/></rule>\n'
            for address in self.members
        )
        head = f"  <description>{NOTICE}</description>\n"
        zones = '  <ingress-zone name="ANY"/>\n  <egress-zone name="HOST"/>\n'
        changed = self.write(FIREWALLD / "services/hadoop.xml", f"<service>\n{head}{ports}</service>\n")
        changed |= self.write(
            FIREWALLD / "policies/hadoop.xml", f'<policy target="CONTINUE">\n{head}{zones}{rules}</policy>\n'
        )
        if self.output("firewall-cmd", "--state"):
            loaded = re.findall(r'address="([^"]+)"', self.output("firewall-cmd", "--info-policy=hadoop"))
            if changed or set(loaded) != set(self.members):
                self.change("firewall-cmd", "--reload")


def main():
    module = AnsibleModule(
        argument_spec={
            "file": {"type": "path", "required": True},
            "members": {"type": "list", "elements": "str", "default": []},
            "ports": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    firewalls = Firewalls(module)
    firewalls.nftables()
    if firewalls.tool("ufw"):
        firewalls.ufw()
    if firewalls.tool("firewall-cmd"):
        firewalls.firewalld()
    story = "".join(f"{line}\n" for line in firewalls.story)
    module.exit_json(changed=bool(story), diff={"prepared": story})


if __name__ == "__main__":
    main()
