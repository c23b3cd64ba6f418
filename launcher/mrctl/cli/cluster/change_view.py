"""What `cluster up --check` found: each step and each difference once, with the hosts that share it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from mrctl.cli.output import say, show_json, show_lines
from mrctl.units import plural
from mrctl_cluster.playbook import Change


def show_changes(name: str, changes: Sequence[Change], *, as_json: bool) -> None:
    if as_json:
        show_json({"name": name, "changes": [asdict(change) for change in changes]})
    else:
        show_lines(describe(changes))
    if changes:
        hosts = plural(len({change.host for change in changes}), "host")
        say(f"`up` would make {plural(len(changes), 'change')} on {hosts}. Nothing was changed.")
    else:
        say(f"Cluster {name} is as its inventory says: `up` would change nothing.")


def describe(changes: Sequence[Change]) -> list[str]:
    steps: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        steps[change.task].append(change)
    lines = []
    for task, made in steps.items():
        everywhere = {change.host for change in made}
        lines.append(f"{task}: {', '.join(sorted(everywhere))}")
        details: dict[tuple[str, str], set[str]] = defaultdict(set)
        for change in made:
            for detail in change.details.items():
                details[detail].add(change.host)
        for (subject, diff), hosts in details.items():
            lines.append(f"  {subject}" + (f" ({', '.join(sorted(hosts))})" if hosts != everywhere else ""))
            lines += [f"    {line}" for line in diff.splitlines()]
    return lines
