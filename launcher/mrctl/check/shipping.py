"""Does a script read a file of this machine that a task will not have?

Scripts often shrug off a missing file, so the job is run with and without it, and the results compared.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice

from mrctl.check.case import fewest
from mrctl.check.contrast import Contrast
from mrctl.check.findings import Finding
from mrctl.check.rig import Packed, Setup
from mrctl.check.subject import Subject, scripts_in, words_of
from mrctl.job.commands import is_system
from mrctl.job.scratch import Scratch
from mrctl.job.shipment import Shipment
from mrctl.job.steps import Step
from mrctl.storage.paths import is_within
from mrctl.task.plan import Command
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

_QUOTED = re.compile(rb"""(?=["']([^"'\n\0]{1,300})["'])""")
_WORD = re.compile(rb"(?:~|\$HOME|\$\{HOME\})?[\w./@+\x80-\xff-]{1,300}")
_FROM_HOME = re.compile(r"^(~|\$HOME|\$\{HOME\})(?=/)")
_NAMED_BYTES, _UNNAMED_BYTES = 512 * MB, 32 * MB
_MAX_LISTED, _MAX_UNNAMED, _MAX_TRIED_PATHS = 2000, 200, 8
_NODES_OWN = ("/usr/local/bin/", "/usr/local/lib/", "/usr/lib64/", "/lib64/", "/usr/share/zoneinfo")


def check_shipping(subject: Subject) -> Iterator[Finding]:
    failure = subject.baseline.failure
    texts = [*subject.texts, *([failure.stderr.encode()] if failure else [])]
    names = dict.fromkeys(
        os.fsdecode(name) for text in texts for pattern in (_QUOTED, _WORD) for name in pattern.findall(text)
    )
    yield from _left_behind(subject, [name for name in names if not _is_absolute(name)])
    if not failure:
        yield from _only_here(subject, list(filter(_is_absolute, names)))


def _left_behind(subject: Subject, names: list[str]) -> Iterator[Finding]:
    """Files that the script would find in the user's folder."""
    contrast, usual = Contrast(subject), subject.usual
    named, unnamed = _candidates(subject, names)
    for files in [named] * bool(named) + [[*named, *unnamed]] * bool(unnamed):
        # Some stranger in the folder may be unfit to ship, or in the way of a file that the script writes.
        with suppress(UsageError), _shipping(subject, files) as setup:
            found = contrast.find(subject.case, usual, setup)
            if found and not found.second.failure:
                break
    else:
        return

    def suffice(few: list[str]) -> bool:
        with _shipping(subject, few) as setup:
            return contrast.agree(wanted, subject.rig.run(subject.case, setup))

    wanted = found.second
    files = fewest(files, suffice, 24)
    with _shipping(subject, files) as setup:
        small = contrast.shrink(found, usual, setup)
    option = f"--file {shlex.join(files)}"
    yield Finding(
        "unshipped",
        f"the job reads {', '.join(files)}, which will not be shipped",
        "a task sees only the scripts and the files that the command names, not the rest of your folder",
        f"add {option}",
        option,
        *contrast.show(small, ("as the job is", f"with {option}"), cut=usual.cut),
    )


def _candidates(subject: Subject, names: list[str]) -> tuple[list[str], list[str]]:
    """Files that the scripts name, and then the small ones nearby, since a script may work a name out."""
    cwd = subject.spec.cwd
    shipped = [os.path.normpath(os.path.join(cwd, name)) for name in subject.job.shipped]
    own = [path for path in shipped if is_within(path, cwd) or not subject.spec.program]
    homes = list(dict.fromkeys([cwd, *map(os.path.dirname, own)]))
    spelt = (
        os.path.normpath(f"{home}/{name}{suffix}")
        for name in names
        for home in homes
        for suffix in ("", ".py")
    )
    inputs = {source.path for source in subject.job.sources}
    nearby = [path for path in islice(_files_in(homes), _MAX_LISTED) if path not in inputs]
    basenames = set(map(os.path.basename, names))
    seen: set[str] = set()

    def within(paths: Iterator[str], room: int) -> Iterator[str]:
        for path in paths:
            if path in seen or not (os.path.isfile(path) and os.access(path, os.R_OK)):
                continue
            size = os.path.getsize(path)
            fits = size <= (min(room, _UNNAMED_BYTES) if path in inputs else room)
            if fits and not any(is_within(path, item) for item in shipped):
                room -= size
                seen.add(path)
                yield os.path.relpath(path, cwd)

    named = list(
        within(iter([*spelt, *(p for p in nearby if os.path.basename(p) in basenames)]), _NAMED_BYTES)
    )
    return named, list(islice(within(iter(nearby), _UNNAMED_BYTES), _MAX_UNNAMED))


def _files_in(folders: Sequence[str]) -> Iterator[str]:
    """The nearest first, to three levels down."""
    for _ in range(3):
        deeper = []
        for folder in folders[:100]:
            names = sorted(os.listdir(folder)) if os.access(folder, os.R_OK | os.X_OK) else []
            for path in (os.path.join(folder, name) for name in names if not name.startswith((".", "__"))):
                if os.path.isdir(path):
                    deeper.append(path)
                else:
                    yield path
        folders = deeper


def _is_absolute(name: str) -> bool:
    return name.startswith("/") or bool(_FROM_HOME.match(name))


def _only_here(subject: Subject, names: list[str]) -> Iterator[Finding]:
    """Paths that lead somewhere on this machine, even from a task, but not on a node."""
    contrast, usual = Contrast(subject), subject.usual
    paths = {name: os.path.expanduser(_FROM_HOME.sub("~", name)) for name in names}
    suspects = [
        name
        for name, path in paths.items()
        if os.path.exists(path)
        and (os.path.isfile(path) or path.strip("/").count("/") > 0)
        and not (is_system(path, f"{path}/") or f"{path}/".startswith((*_NODES_OWN, "/var/tmp/")))
    ]
    longest = [n for n in suspects if not any(other.startswith(n) and other != n for other in suspects)]
    for name in longest[:_MAX_TRIED_PATHS]:
        with _shipping(subject, ()) as setup:
            without = replace(setup, steps=[_misled(packed, name) for packed in setup.steps or ()])
            found = contrast.find(subject.case, usual, without)
            small = found and contrast.shrink(found, usual, without)
        if small:
            if failure := small.second.failure:
                stand_in = rf"(\./)?{re.escape(_nowhere(name).removeprefix('./'))}"  # pathlib drops the ./
                said = name.join(re.split(stand_in, failure.stderr)[::2])
                small.second.failure = failure._replace(stderr=said)
            option, base = f"--file {shlex.quote(paths[name])}", os.path.basename(name.rstrip("/"))
            yield Finding(
                "unshipped",
                f"the job reads {name}, which will not be shipped",
                "that path leads to a file on this machine, and the nodes may not have it",
                f"add {option}, and have the script open it as {base}",
                option,
                *contrast.show(small, ("on this machine", "where the file is missing"), cut=usual.cut),
            )


def _nowhere(name: str) -> str:
    """A path that can be written to, but not read. It is as long, for the sake of compiled programs."""
    return "./".ljust(len(os.fsencode(name)), "_")


def _misled(packed: Packed, name: str) -> Packed:
    new, plan = _nowhere(name), packed.step.plan
    for path in scripts_in(packed, words_of(plan)):
        os.chmod(path, 0o700)
        with open(path, "r+b") as file:
            text = file.read()
            file.seek(0)
            file.write(text.replace(os.fsencode(name), new.encode()))

    def mended(command: Command) -> Command:
        stages = (
            stage._replace(
                words=tuple(w.replace(name, new) if isinstance(w, str) else w for w in stage.words)
            )
            for stage in command.stages
        )
        return command._replace(stages=tuple(stages))

    step = packed.step.changed(
        mapper=mended(plan.mapper),
        combiner=plan.combiner and mended(plan.combiner),
        reducer=plan.reducer and mended(plan.reducer),
        env={key: value.replace(name, new) for key, value in plan.env.items()},
    )
    return replace(packed, step=step)


@contextmanager
def _shipping(subject: Subject, files: Sequence[str]) -> Iterator[Setup]:
    """The job with these files too, in a bundle that is its own."""
    shipment = Shipment(subject.spec.cwd)
    for spec, *_ in subject.job.steps:
        shipment.add_named((*spec.files, *files), spec.archives)
        for role in () if subject.spec.program else ("mapper", "combiner", "reducer"):
            Step(spec).command(role, shipment)  # ships what it names; a program's files are all in its spec
    with Scratch() as scratch:
        layout = shipment.pack(scratch.bundle_dir)
        steps = []
        for packed in subject.rig.steps:
            own = layout._replace(library_dirs=packed.step.plan.layout.library_dirs)
            steps.append(replace(packed, step=packed.step.changed(layout=own), bundle_dir=scratch.bundle_dir))
        yield replace(subject.usual, steps=steps)
