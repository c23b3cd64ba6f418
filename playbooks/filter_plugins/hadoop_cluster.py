"""From what each host reported to one description of the cluster. It runs once, whatever their number."""

import ipaddress
import json
import re
import secrets
import statistics
from collections import Counter, defaultdict

# What Java accepts as the host of a URI, less addresses and `localhost`.
NAME = re.compile(r"(?!localhost(\.|$))([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)*[a-z]([a-z0-9-]*[a-z0-9])?")
LOOPBACK = "127.0.0.1"
SKEW_LIMIT_S = 60
# Unlike a refused key or login, these say that the host is off.
SILENCE = re.compile(
    r"ssh failed: .*(timed out|Connection (refused|reset|closed)|No route|unreachable|is down|not resolve)"
)
REMEDIES = {
    "ssh": "check that the host is on, and that `ssh` logs in to it without a question",
    "sudo": "give the login a NOPASSWD rule in sudoers, or pass its password with -K",
    "Python": "install python3 there, version 3.9 or later",
}


def networks(facts):
    """The IPv4 addresses in the result of `setup`, with their networks. The default route's comes first."""
    found = [facts.get("ansible_default_ipv4") or {}]
    for name in sorted(facts.get("ansible_interfaces", [])):
        interface = facts.get("ansible_" + name.replace("-", "_")) or {}
        found += [interface.get("ipv4") or {}, *interface.get("ipv4_secondaries", [])]
    return {
        each["address"]: f"{each.get('network')}/{each.get('prefix')}"
        for each in found
        if "address" in each and not ipaddress.ip_address(each["address"]).is_loopback
    }


def first_failure(as_login, as_root):
    """Why a host could not be inspected, in one line, given the results of a task without and with sudo."""
    for result, cause in ((as_login, "Python"), (as_root, "sudo")):
        if result.get("unreachable") or result.get("failed"):
            words = f"{result.get('module_stderr') or ''} {result.get('msg', '')}".rpartition("via ssh: ")[2]
            words = " ".join(words.replace("@", " ").split() if "@@@" in words else words.split())
            return f"{'ssh' if result.get('unreachable') else cause} failed: {words[:800]}"
    return ""


class Plan:
    """`surveys` has an entry for each host of the play; `groups` lists those outside --limit too."""

    def __init__(self, surveys, groups, *, joining=(), retire=(), restoring=False):
        self.problems = defaultdict(list)
        self.master = groups["master"][0]
        self.gateway = (groups.get("gateway") or groups["master"])[0]
        self.joining, self.retire, self.restoring = set(joining), set(retire), restoring
        surveys = {survey["host"]: survey for survey in surveys}
        self.roster = next((each["roster"] for each in surveys.values() if each.get("roster")), [])
        self.by_key = {each[key]: each for key in ("address", "name", "host") for each in self.roster}
        self.listed_workers = [surveys.get(host, {"host": host}) for host in groups["workers"]]
        self.workers = {survey["host"] for survey in self.listed_workers if not self.is_retired(survey)}
        self.absent, self.present, self.members = {}, {}, {}
        for host in sorted({self.master, self.gateway, *self.workers}):
            self.admit(host, surveys.get(host) or {"host": host, "failure": "--limit leaves the host out"})
        self.name_members()

    def refuse(self, host, problem, remedy):
        self.problems[host] += [" ".join(text.split()) for text in (problem, remedy)]

    def earlier(self, survey):
        """The host's entry in the roster, even if the inventory has another name for it by now."""
        keys = (
            survey.get("host"),
            survey.get("name"),
            survey.get("host", "").lower(),
            survey.get("address"),
            survey.get("ssh_host"),
        )
        return next((self.by_key[key] for key in keys if key in self.by_key), {})

    def is_retired(self, survey):
        earlier = self.earlier(survey)
        return bool(self.retire & {survey["host"], earlier.get("host"), earlier.get("name")})

    def admit(self, host, survey):
        failure, earlier = survey["failure"], self.earlier(survey)
        cause = failure.partition(" ")[0]
        is_off = cause not in REMEDIES or SILENCE.match(failure)
        if failure and is_off and earlier and host not in {self.master, self.gateway, *self.joining}:
            self.absent[host] = failure
            self.members[host] = {**earlier, "host": host, "master": False}  # a lost master may stay a worker
        elif failure and cause not in REMEDIES:
            self.refuse(
                self.master, f"--limit leaves out {host}", "add it: only known workers can be left out"
            )
        elif failure:
            self.refuse(host, failure, REMEDIES[cause])
        if "networks" in survey:
            self.present[host] = survey

    def name_members(self):
        surveys = self.present.values()
        owners = Counter(address for survey in surveys for address in survey["networks"])
        # An address that several hosts have, as behind VirtualBox's NAT or on Docker's bridge, leads nowhere.
        usable = {
            host: {address: net for address, net in survey["networks"].items() if owners[address] == 1}
            for host, survey in self.present.items()
        }
        reach = Counter(net for addresses in usable.values() for net in set(addresses.values()))
        alone = {self.master} == self.workers == {self.gateway}
        chosen_net = None
        for host in sorted(self.present, key=lambda host: host != self.master):
            survey = self.present[host]
            address = survey["address"] or (LOOPBACK if alone and survey["local"] else "")
            if not address:
                known = (survey["ssh_host"], self.earlier(survey).get("address"))
                ranks = {
                    each: (each != known[0], each != known[1], net != chosen_net, reach[net] < len(usable))
                    for each, net in (usable[host] or survey["networks"]).items()
                }
                address = min(ranks, key=ranks.get, default="")
            if host == self.master:
                chosen_net = survey["networks"].get(address)
            if not address:
                self.refuse(host, "the host shows no IPv4 address", "give it one, and install iproute2")
            elif address not in survey["networks"] and not (alone and address == LOOPBACK):
                self.refuse(
                    host,
                    f"the host does not have the IPv4 address '{address}'",
                    f"set hadoop_address to the one that the others reach: {', '.join(survey['networks'])}",
                )
            fallback = host.lower() if NAME.fullmatch(host.lower()) else f"node-{address.replace('.', '-')}"
            self.members[host] = {
                "host": host,
                "name": "localhost" if address == LOOPBACK else survey["name"].lower() or fallback,
                "address": address,
                "rack": "/" + (survey["rack"].strip("/") or "default-rack"),
                "master": host == self.master,
                "worker": host in self.workers,
                "container_mb": survey["container_mb"] if host in self.workers else 0,
            }

    def check_names(self):
        taken = Counter(each[key] for each in self.members.values() for key in ("address", "name"))
        for host, survey in self.present.items():
            name, address = self.members[host]["name"], self.members[host]["address"]
            if address and taken[address] > 1:
                self.refuse(
                    host,
                    f"two hosts in the inventory have the address {address}",
                    "list each host under one name (it may be in both groups), or set each hadoop_address",
                )
            elif address not in ("", LOOPBACK) and (taken[name] > 1 or not NAME.fullmatch(name)):
                fault = "used twice" if taken[name] > 1 else "not a legal host name"
                self.refuse(
                    host,
                    f"the name '{name}' is {fault}",
                    "set hadoop_hostname to a name of its own, made of letters, digits, dashes and dots",
                )
            # A job's master tells its tasks the address that the host's own name has.
            own = survey["nodename"]
            misleads = own == "localhost" or (own != name and own in taken)
            if misleads and host in self.workers and len(self.members) > 1:
                self.refuse(
                    host,
                    f"the host calls itself '{own}', which in the cluster means another",
                    f"run `hostnamectl set-hostname {name}` there",
                )

    def check_clocks(self):
        offsets = {host: survey["clock_offset_s"] for host, survey in self.present.items()}
        if not offsets or max(offsets.values()) - min(offsets.values()) <= SKEW_LIMIT_S:
            return
        usual = statistics.median_low([*offsets.values(), 0])  # the controller's clock has a vote too
        for host, offset in offsets.items():
            if abs(offset - usual) > SKEW_LIMIT_S / 2:
                side = "ahead of" if offset > usual else "behind"
                self.refuse(
                    host,
                    f"the host's clock is {abs(offset - usual):.0f} s {side} the others",
                    "run a time service there, such as chrony or systemd-timesyncd",
                )

    def check_data(self):
        """Changes to the inventory that would lose files."""
        inspected = {host: survey for host, survey in self.present.items() if not survey["failure"]}
        if self.master not in inspected:
            return
        holders = [host for host, survey in inspected.items() if survey["has_other_state"]]
        holders += [host for host in self.absent if self.members[host]["worker"]]
        if holders and not inspected[self.master]["has_namenode_state"] and not self.restoring:
            self.refuse(
                self.master,
                f"the NameNode has no metadata, but there is HDFS data on {', '.join(sorted(holders))}",
                "name the earlier master in the inventory, or run `mrctl cluster restore`; "
                "to give up the data, run `mrctl cluster destroy`",
            )
            return
        for host, survey in inspected.items():
            if survey["has_namenode_state"] and host != self.master:
                self.refuse(
                    host,
                    "the host holds a NameNode's metadata, but is not the master",
                    "list it under `master` again; if that metadata is outdated, move its hdfs/name away",
                )
        self.check_workers(inspected)

    def check_workers(self, inspected):
        kept = set()
        for survey in self.listed_workers:
            host = survey["host"]
            earlier = self.earlier(self.members.get(host, survey))
            is_bare = host in inspected and not survey["cluster_id"]
            if not (is_bare and earlier.get("address") not in survey["networks"]):  # else another machine
                kept.add(earlier.get("name"))
        for each in self.roster:
            meant = self.retire & {each["host"], each["name"]} or (self.restoring and each.get("master"))
            if each["worker"] and each["name"] not in kept and not meant:
                self.refuse(
                    self.master,
                    f"the worker {each['host']} ({each['address']}) may hold the only copy of some files, "
                    "and is not under `workers` any more",
                    f"list it again, and then retire it with `mrctl cluster remove-node {each['host']}`",
                )
        for host in sorted(self.workers.intersection(inspected[self.master]["retired"]) - self.joining):
            self.refuse(
                self.master,
                f"the worker {host} was removed from the cluster, and is still under `workers`",
                f"take it out of the inventory, or bring it back with `mrctl cluster add-node {host}`",
            )
        if not self.workers - set(self.absent):
            self.refuse(self.master, "no worker answers", "switch one on, or add one to the inventory")

    def identity(self, expected):
        found = sorted({survey["cluster_id"] for survey in self.present.values()} - {""})
        if len(found) > 1:
            self.refuse(
                self.master,
                f"the hosts belong to {len(found)} different clusters",
                "compare /etc/hadoop/node.json on the hosts, and take the strangers out of the inventory",
            )
        elif expected and found != [expected] and not self.problems:
            self.refuse(
                self.master, "another cluster already has this name", "choose a name for this one with --name"
            )
        return found[0] if found else secrets.token_hex(8)


def describe_cluster(surveys, groups, expected_id="", **intent):
    plan = Plan(surveys, groups, **intent)
    plan.check_names()
    plan.check_clocks()
    plan.check_data()
    cluster_id = plan.identity(expected_id)
    members = [plan.members[host] for host in sorted(plan.members)]
    workers = [each for each in members if each["worker"]]
    master, gateway = (plan.present.get(host, {}) for host in (plan.master, plan.gateway))
    replication = master.get("replication") or min(3, len(workers))
    # The masters keep the rack that they first learnt for a node, so a move has to restart them.
    moved = any(plan.earlier(each).get("rack", each["rack"]) != each["rack"] for each in workers)
    rack_moves = master.get("rack_moves", 0) + moved
    return {
        "id": cluster_id,
        "master": plan.members.get(plan.master, {}).get("name", ""),
        "master_address": plan.members.get(plan.master, {}).get("address", ""),
        "user": gateway.get("login", ""),
        "users": gateway.get("users") or master.get("users") or [],
        "members": members,
        "nodes": {host: plan.members[host] for host in plan.present},
        "absent": plan.absent,
        "workers": len(workers),
        "worker_names": [each["name"] for each in workers],
        "expected_workers": [each["name"] for each in workers if each["host"] not in plan.absent],
        "largest_mb": max((each["container_mb"] for each in workers), default=0),
        "replication": replication,
        "batch": master.get("restart_batch")
        or max(1, min(replication - 1 - len(plan.absent), len(workers) // 4)),
        "rack_moves": rack_moves,
        # Every node gets these. In a template, each would loop over all the others.
        "addresses": [each["address"] for each in members],
        "roster_text": json.dumps({"members": members, "rack_moves": rack_moves}, indent=2, sort_keys=True)
        + "\n",
        "hosts_text": "".join(f"{each['address']} {each['name']}\n" for each in members),
        "racks_text": "".join(f"{each['address']} {each['name']} {each['rack']}\n" for each in workers),
        "problems": {host: "\n".join(problems) for host, problems in plan.problems.items()},
    }


class FilterModule:
    def filters(self):
        return {
            "hadoop_networks": networks,
            "hadoop_first_failure": first_failure,
            "hadoop_is_silence": lambda failure: bool(SILENCE.match(failure)),
            "hadoop_describe_cluster": describe_cluster,
        }
