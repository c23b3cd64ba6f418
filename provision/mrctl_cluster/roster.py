"""The workers that `add-node` and `remove-node` have changed.

An inventory is the user's own file, so mrctl never edits it. The changes go into a second inventory source,
which the plugin `mrctl_roster` lays over the first.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mrctl_cluster.errors import UsageError
from mrctl_cluster.folders import write_whole
from mrctl_cluster.registry import roster_path

FORMAT = 1


@dataclass(frozen=True)
class Roster:
    added: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # each host with its variables
    removed: list[str] = field(default_factory=list)

    @property
    def joined(self) -> list[str]:
        return [host for host in self.added if host not in self.removed]

    def adding(self, hosts: Mapping[str, Mapping[str, Any]]) -> Roster:
        added = {
            name: {**self.added.get(name, {}), **hosts.get(name, {})} for name in {**self.added, **hosts}
        }
        return Roster(added, [name for name in self.removed if name not in hosts])

    def removing(self, names: Sequence[str]) -> Roster:
        """An added host keeps its variables, for the day when it comes back."""
        return Roster(self.added, sorted({*self.removed, *names}))

    def beside(self, listed: Sequence[str]) -> Roster:
        """Without what an inventory that lists these workers says by itself."""
        added = {
            name: each for name, each in self.added.items() if each or name not in (*listed, *self.removed)
        }
        return Roster(added, [name for name in self.removed if name in listed or name in added])


def load(name: str) -> Roster:
    try:
        document = json.loads(roster_path(name).read_bytes())
        if document["format"] > FORMAT:
            raise UsageError(
                f"the roster of cluster {name} was written by a newer mrctl", next_step="upgrade mrctl"
            )
        return Roster(dict(document["added"]), list(document["removed"]))
    except FileNotFoundError:
        return Roster()
    except (ValueError, TypeError, KeyError) as error:
        raise UsageError(
            f"the roster of cluster {name} is damaged ({error})",
            where=str(roster_path(name)),
            next_step="delete that file, and list the cluster's present workers in the inventory",
        ) from error


def save(name: str, roster: Roster) -> None:
    document = {"plugin": "mrctl_roster", "format": FORMAT, "added": roster.added, "removed": roster.removed}
    write_whole(roster_path(name), json.dumps(document, indent=2, ensure_ascii=False))


def notes(name: str) -> list[str]:
    """What a reader of the inventory alone would not expect."""
    roster = load(name)
    lines = {
        "Workers by `cluster add-node`, whatever the inventory says": roster.joined,
        "Left out since `cluster remove-node`, until `cluster add-node`": roster.removed,
    }
    return [f"{text}: {', '.join(hosts)}" for text, hosts in lines.items() if hosts]
