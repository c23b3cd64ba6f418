"""A streaming job as the user wrote it."""

from __future__ import annotations

from dataclasses import dataclass, field

ROLES = ("mapper", "combiner", "reducer")


@dataclass(frozen=True)
class StreamingSpec:
    cwd: str
    inputs: list[str]
    output: str
    overwrite: bool = False
    mapper: str | None = None
    combiner: str | None = None
    reducer: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)  # in the order in which Hadoop must apply them
    shipped: dict[str, list[str]] = field(default_factory=dict)  # by option, such as "files" or "conf"
    options: dict[str, str] = field(default_factory=dict)  # the others, by name; a switch's value is empty

    @property
    def commands(self) -> dict[str, str]:
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}

    def setting(self, *names: str) -> str | None:
        """The last value given under any of a property's names."""
        return next((value for name, value in reversed(self.settings.items()) if name in names), None)
