"""From `--job NAME=...` to the spec of each implementation."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from mrctl.job.places import local_path
from mrctl.job.spec import JobSpec
from mrctl.units import MB
from mrctl_cluster.errors import UsageError

_FORMS = "write NAME=MAPPER[,REDUCER[,COMBINER]], NAME=program.py or NAME=job.jar[:CLASS]"
_COMMAND = re.compile(r"""((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^,])*),""", re.S)
_JAR = re.compile(r"(?!\S*java\s)(.+\.jar)(?::([\w.$]+))?", re.I)  # `java -jar m.jar` is a mapper
_IMPORTS_DUMBO = re.compile(rb"(?:^|[;:\xbf])\s*(?:import\s+(?:[\w.]+\s*,\s*)*|from\s+)dumbo\b", re.M)


def parse_entrants(texts: Sequence[str], shared: JobSpec, params: dict[str, str]) -> dict[str, JobSpec]:
    """`shared` has the options that apply to all, and scripts that stand in for each one's own."""
    specs: dict[str, JobSpec] = {}
    for text in texts:
        name, equals, job = text.partition("=")
        if not (equals and job.strip() and re.fullmatch(r"[\w .+#-]*\w[\w .+#-]*", name)):
            raise UsageError(f"--job {text} lacks its name or its scripts", next_step=_FORMS)
        if name in specs:
            raise UsageError(f"two jobs are called {name}", next_step="give each --job a name of its own")
        specs[name] = _spec_of(name, job, replace(shared, name=f"{shared.name or 'compare'} {name}"), params)
    if len(specs) < 2:
        raise UsageError(
            "a comparison needs two jobs or more", next_step="add --job awk=m.awk,r.awk --job py=m.py,r.py"
        )
    if params and not any(spec.program for spec in specs.values()):
        raise UsageError("--param goes only with a Python program", next_step="leave it out, or use --env")
    return specs


def _spec_of(name: str, job: str, shared: JobSpec, params: dict[str, str]) -> JobSpec:
    commands = [command.strip() for command in _COMMAND.findall(f"{job},")]
    if len(commands) > 3 or not all(commands):
        raise UsageError(
            f"cannot tell the scripts of --job {name} apart",
            next_step=rf"{_FORMS}; a comma inside a command needs quotes or a backslash: cut -d\, -f2",
        )
    mapper, reducer, combiner = (*commands, None, None)[:3]
    # Programs and jars order their own keys.
    own_order = replace(shared, sort=None, key_fields=1, separator="\t")
    if jar := not reducer and _JAR.fullmatch(job.strip()):
        own_input = replace(own_order, skip_header=False, lines_per_map=None, records=None, env={})
        return replace(own_input, mapper=None, reducer=None, jar=jar[1], main_class=jar[2])
    if not reducer and _is_program(local_path(job.strip(), shared.cwd)):
        return replace(own_order, mapper=None, reducer=None, program=job.strip(), params=params)
    if not reducer:
        return replace(own_order, mapper=mapper, reducer=None, reducers=None)
    return replace(shared, mapper=mapper, reducer=reducer, combiner=combiner)


def _is_program(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return bool(_IMPORTS_DUMBO.search(file.read(MB)))
