"""What a task is told. It travels one way, to code of the same version, so it needs no format of its own."""

from __future__ import annotations

from typing import NamedTuple

PLAN_FILE = "plan.pickle"  # in the bundle: the plan and its site


class Sequel(NamedTuple):
    path: str
    size: int  # its share of the source's
    unpacked: int


class Source(NamedTuple):
    """One input file: `size` bytes at `offset` in `path`, since small files are uploaded many to a file."""

    uri: str  # where the user keeps it
    shown: str  # as the user named it
    path: str
    size: int
    codec: str = ""  # the suffix of a compressed file
    in_hdfs: bool = False
    offset: int = 0
    records: str = ""  # the rule for records that span lines, as `--records` takes it
    verbatim: bool = False  # its mapper gets the unpacked bytes as they are
    origin: int = 0  # of a later chunk in a tag: where it starts in the unpacked file that it was cut from
    more: tuple[Sequel, ...] = ()  # further files that it goes on in
    unpacked: int = 0  # the length of `path` once unpacked, if it is known


class Piece(NamedTuple):
    """The input of one mapper call: the records that start from `start` and before `end`, once unpacked."""

    number: int
    source: Source
    start: int = 0
    end: int | None = None


class Program(NamedTuple):
    """The first of these that the machine has."""

    names: tuple[str, ...]


class Stage(NamedTuple):
    """One process of a pipeline. With `shell`, its words are fragments of a bash command."""

    label: str
    words: tuple[str | Program, ...]
    shell: bool = False


class Command(NamedTuple):
    role: str
    stages: tuple[Stage, ...]


class Layout(NamedTuple):
    """The folder in which a script runs: the user's own tree, reduced to what was shipped."""

    cwd: str
    folders: tuple[str, ...]  # made anew for each call, so that no call sees what another writes
    links: tuple[str, ...]  # to the shipped files and unpacked archives
    aliases: dict[str, str]  # a further name in `cwd` -> a path from there
    library_dirs: tuple[str, ...]  # relative to `cwd`


class Order(NamedTuple):
    """How lines travel from mappers to reducers."""

    reducers: int  # 0 is a map-only job
    separator: bytes = b"\t"
    key_fields: int = 1
    sort_args: tuple[str, ...] = ()  # none: whole lines, as bytes


class Plan(NamedTuple):
    """All that decides a job's result. It is the same on both engines."""

    mapper: Command
    combiner: Command | None
    reducer: Command | None
    pieces: tuple[Piece, ...]
    order: Order
    layout: Layout
    env: dict[str, str]
    skip_header: bool
    compress: str  # the suffix of the parts, if any
    timeout_s: float
    memory_limit: int | None  # bytes, for each script
    spread: bool  # the user cut the input, so even small pieces deserve tasks of their own

    @property
    def commands(self) -> list[Command]:
        return [command for command in (self.mapper, self.combiner, self.reducer) if command]

    @property
    def parts(self) -> int:
        return self.order.reducers or len(self.pieces)


class Site(NamedTuple):
    """Where and how one engine runs a plan."""

    job_id: str
    job_name: str
    user: str
    namenode: str | None  # None: paths are on this machine
    maps: tuple[range, ...]  # each map task's pieces
    whole: bool  # the only map task runs the reducers too
    parts_dir: str
    reports_dir: str
    side_results_dir: str
    sort_threads: int = 1
