"""A job as the user asked for it. Every way to start one builds this value."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from mrctl.task.compression import OUTPUT_SUFFIXES
from mrctl.task.shuffle import MAX_REDUCERS
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

DEFAULT_TIMEOUT_S = 600.0
MIN_MEMORY = 128 * MB


@dataclass(frozen=True)
class JobSpec:
    cwd: str  # relative paths start here
    mapper: str | None = None  # a job has this, a `program` or a `jar`
    reducer: str | None = None  # None is a map-only job
    combiner: str | None = None
    inputs: tuple[str, ...] = ("-",)
    output: str | None = None  # None is stdout
    overwrite: bool = False
    files: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    reducers: int | str | None = None  # a number or "auto"; None is one, if there is a reducer
    key_fields: int = 1
    separator: str = "\t"
    sort: str | None = None
    skip_header: bool = False
    no_split: bool = False
    split_size: int | None = None
    lines_per_map: int | None = None
    compress: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)  # Hadoop's properties
    memory: int | None = None
    queue: str | None = None
    name: str | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S
    trial: bool = True
    sample: int | None = None  # bytes of the input to run on, in place of all
    records: str | None = None  # the rule for records that span lines
    verbatim: bool = False  # the mapper gets the unpacked bytes as they are, line ends and BOM included
    program: str | None = None  # written to the Python API
    params: dict[str, str] = field(default_factory=dict)
    profile: bool = False
    outline: dict[str, Any] | None = None  # the program's steps and options, where `dumbo start` ran it
    maps: int | None = None  # the least number of mapper calls to aim for
    jar: str | None = None
    main_class: str | None = None
    arguments: tuple[str, ...] = ()  # for the jar's main class

    def __post_init__(self) -> None:
        self._check_kind()
        self._check_reduce_side()
        _require(self.sample is None or self.sample > 0, "--sample is empty", "give a size, such as 20MB")
        cuts = {
            "--no-split": self.no_split,
            "--split-size": self.split_size,
            "--lines-per-map": self.lines_per_map,
        }
        chosen = [option for option, value in cuts.items() if value]
        _require(len(chosen) < 2, f"{' and '.join(chosen)} contradict each other", "keep one of them")
        _require(
            self.lines_per_map is None or 0 < self.lines_per_map < 1 << 60,
            f"--lines-per-map {self.lines_per_map} is not possible",
            "give the number of lines for each mapper call",
        )
        _require(
            self.compress is None or self.compress in OUTPUT_SUFFIXES,
            f"--compress {self.compress} is not known",
            f"choose {' or '.join(OUTPUT_SUFFIXES)}",
        )
        for option, value in (("--compress", self.compress), ("--overwrite", self.overwrite)):
            _require(
                not value or bool(self.output), f"{option} has no output to act on", "add --output FOLDER"
            )
        _require(self.timeout_s >= 1, "--timeout is below one second", "raise it; 7d is as good as never")
        _require(
            self.memory is None or self.memory >= MIN_MEMORY,
            "--memory is below 128 MB",
            "give it with its unit, such as --memory 2GB",
        )
        for name in self.env:
            _require(
                bool(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)),
                f"--env {name!r} is not a variable's name",
                "use letters, digits and _, and no digit first",
            )
        for text in (self.name or "", self.queue or "", *self.settings, *self.settings.values()):
            _require(
                not re.search(r"[\0-\x08\x0a-\x1f\ud800-\udfff\ufffe\uffff]", text),
                f"{text!r} holds a character that Hadoop's settings cannot carry",
                "leave it out; --env takes any value",
            )

    def _check_kind(self) -> None:
        kinds = {"--mapper": self.mapper, "a Python program": self.program, "--jar": self.jar}
        chosen = [kind for kind, value in kinds.items() if value is not None]
        program = next((name for name in self.inputs if name.endswith(".py")), None)
        advice = f"if {program} is the program, name it before --input" if program else None
        _require(
            bool(chosen),
            "the job has no mapper",
            advice or "add --mapper SCRIPT, or name a Python program or a --jar",
        )
        _require(
            len(chosen) == 1,
            f"{' and '.join(chosen)} contradict each other",
            "keep one of them; a command of several words needs quotes: --mapper 'cut -f2'",
        )
        needs = {
            "--reducer": (self.reducer is not None, "--mapper"),
            "--combiner": (self.combiner is not None, "--mapper"),
            "--param": (self.params, "a Python program"),
            "--profile": (self.profile, "a Python program"),
            "--class": (self.main_class, "--jar"),
        }
        for option, (given, kind) in needs.items():
            _require(not given or kind in chosen, f"{option} goes only with {kind}", "leave it out")

    def _check_reduce_side(self) -> None:
        _require(
            self.reducers in (None, "auto")
            or (isinstance(self.reducers, int) and 0 <= self.reducers <= MAX_REDUCERS),
            f"--reducers {self.reducers} is not possible",
            f"give a number up to {MAX_REDUCERS:,}, or auto",
        )
        _require(
            1 <= self.key_fields <= 100, f"--key-fields {self.key_fields} is not possible", "give 1 to 100"
        )
        _require(
            bool(self.separator) and "\n" not in self.separator,
            "--separator cannot be empty or a newline",
            "give the text between two fields, such as --separator ,",
        )
        if self.mapper is None:  # the program or the jar knows whether it reduces
            return
        if self.reducer is not None:
            _require(self.reducers != 0, "--reducers 0 would never run the reducer", "drop it, or --reducer")
            return
        needs = {
            "--combiner": self.combiner,
            "--reducers": self.reducers,
            "--sort": self.sort,
            "--key-fields": self.key_fields > 1,
        }
        for option, value in needs.items():
            _require(
                not value,
                f"{option} needs a reducer: without one, nothing is sorted or grouped",
                "add --reducer (`--reducer cat` keeps the sorted lines as they are)",
            )


def _require(holds: bool, what: str, next_step: str) -> None:
    if not holds:
        raise UsageError(what, next_step=next_step)
