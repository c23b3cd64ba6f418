"""Dumbo's options, as fields of a step's spec. One that has no counterpart is refused by name."""

from __future__ import annotations

from dataclasses import replace

from dumbo.util import Options
from mrctl.job.settings import parse_pairs
from mrctl.job.spec import JobSpec
from mrctl.units import parse_size
from mrctl_cluster.errors import UsageError

# These concern the job as a whole, and the `dumbo` command takes them out.
JOB_OPTIONS = (
    "output", "overwrite", "hadoop", "hadooplib", "delinputs", "fake", "detach", "preoutputs", "starter",
    "sorttmpdir", "profile",
)  # fmt: skip
STEP_OPTIONS = (
    "input", "param", "cmdenv", "file", "cachefile", "cachearchive", "name", "queue", "priority",
    "nummaptasks", "numreducetasks", "hadoopconf", "jobconf", "inputformat", "outputformat", "python",
    "pypath", "memlimit", "addpath", "joinkeys", "debug", "records", "checkoutput", "getpath",
)  # fmt: skip
INPUT_FORMATS = {"auto": "auto", "text": "text", "code": "code"}
OUTPUT_FORMATS = {"text": "text", "code": "typed", "sequencefile": "typed", "raw": "raw"}
# Two of Dumbo's switches work only as they are by default.
_UNSUPPORTED_VALUES = (("checkoutput", "no"), ("getpath", "yes"), ("getpath", "iter"))
_INSTEAD = {
    "libegg": "put the library beside the program, or name its folder with -pypath",
    "libjar": "Java classes need `mrctl streaming`",
    "parser": "parse the value in the mapper",
    "record": "make the record in the mapper; for records that span lines, there is -records",
    "getpath": "write one output, and split it by its keys afterwards",
    "checkoutput": "an output is never added to; replace it with -overwrite yes",
    "sortbufsize": "leave it out: the sort sizes its own buffer",
    **dict.fromkeys(("h", "help", "-help"), "see `dumbo --help`"),
    "pv": "leave it out: progress is always shown",
    "partitioner": "for a secondary sort, use primary and secondary mappers",
}


def check_known(opts: Options, known: tuple[str, ...]) -> None:
    for name, value in opts:
        if name in known and (name, value) not in _UNSUPPORTED_VALUES:
            continue
        from difflib import get_close_matches

        meant = [] if name in _INSTEAD else get_close_matches(name.lower().strip("-"), known, 1, 0.8)
        advice = "leave it out; give the program a value with -param, or have its starter take it with delopt"
        raise UsageError(
            f"the option -{name}{f' {value}' if name in known else ''} is not supported",
            next_step=f"did you mean -{meant[0]}?" if meant else _INSTEAD.get(name, advice),
        )


def switch(opts: Options, name: str) -> bool:
    value = opts.first(name, "no")
    if value not in ("yes", "no") and (name, value) != ("addpath", "iter"):
        raise UsageError(
            f"-{name} takes yes or no, and got {value or 'nothing'}", next_step=f"write -{name} yes"
        )
    return bool(value != "no")


def pairs(opts: Options, *names: str) -> dict[str, str]:
    """Of two values for one name, the first counts."""
    return {k: v for name in reversed(names) for k, v in parse_pairs(opts[name][::-1], f"-{name}").items()}


def format_of(opts: Options, name: str, known: dict[str, str], default: str) -> str:
    value = opts.first(name)
    if value is not None and value.lower() not in known:
        raise UsageError(
            f"the option -{name} {value} is not supported",
            next_step=f"choose {', '.join(known)}; Hadoop's own formats need `mrctl streaming`",
        )
    return default if value is None else known[value.lower()]


def count(opts: Options, name: str) -> int | None:
    value = opts.first(name)
    if value is not None and not (value.isdecimal() and len(value) < 10):
        raise UsageError(f"-{name} {value} is no whole number", next_step=f"write it like -{name} 4")
    return None if value is None else int(value)


def applied(spec: JobSpec, opts: Options) -> JobSpec:
    """The program's options win over the job's own, as in Dumbo."""
    settings = {**spec.settings, **pairs(opts, "hadoopconf", "jobconf")}
    # Dumbo's programs set these where mrctl has an option.
    for option, keys in (
        ("numreducetasks", ("mapreduce.job.reduces", "mapred.reduce.tasks")),
        ("nummaptasks", ("mapreduce.job.maps", "mapred.map.tasks")),
    ):
        given = [settings.pop(key) for key in keys if key in settings and key not in spec.settings]
        opts = Options([*opts, *((option, value) for value in given if option not in opts)])
    if "priority" in opts:
        settings["mapreduce.job.priority"] = opts.first("priority").upper()
    reducers = "auto" if opts.first("numreducetasks") == "auto" else count(opts, "numreducetasks")
    return replace(
        spec,
        files=(*spec.files, *opts["file"], *opts["cachefile"]),
        archives=(*spec.archives, *opts["cachearchive"]),
        env={**spec.env, **pairs(opts, "cmdenv")},
        params={**spec.params, **pairs(opts, "param")},
        settings=settings,
        reducers=spec.reducers if reducers is None else reducers,
        maps=count(opts, "nummaptasks") or spec.maps,
        memory=parse_size(opts.first("memlimit"), "-memlimit") if "memlimit" in opts else spec.memory,
        queue=opts.first("queue", spec.queue),
        name=opts.first("name", spec.name),
        records=opts.first("records", spec.records),
    )
