"""Reads the arguments of `hadoop jar hadoop-streaming.jar`, and mrctl's own among them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrctl.job.settings import parse_pairs
from mrctl.streaming.spec import ROLES, StreamingSpec
from mrctl_cluster.errors import UsageError

_MANY = ("input", "file", "cacheFile", "cacheArchive")  # these take every word up to the next option
_LISTS = ("files", "archives", "libjars")
_SHIPPED = (*_LISTS, "file", "cacheFile", "cacheArchive", "conf", "additionalconfspec", "tokenCacheFile")
_PASSED = (
    "numReduceTasks", "inputformat", "outputformat", "partitioner", "inputreader", "io", "mapdebug",
    "reducedebug", "fs", "dfs", "jt",
)  # fmt: skip
_ONCE = ("output", *ROLES, *_PASSED, "cluster")
_SWITCHES = (
    "lazyOutput", "verbose", "debug", "background", "help", "h", "info",
    "detach", "json", "overwrite", "accept-new-host-keys",
)  # fmt: skip
_OPTIONS = {*_MANY, *_SHIPPED, *_ONCE, *_SWITCHES, "D", "jobconf", "cmdenv"}
# Blogs and word processors turn a hyphen into one of the other dashes.
_OPTION = re.compile(r"\s*[-\u2010-\u2015\u2212]{1,2}([^=]*)(?:=(.*))?", re.DOTALL)
_LAUNCHER = re.compile(r"(.*/)?(hadoop|yarn|mapred)|jar|streaming|org\.apache\.hadoop\.streaming\.\w+")
_CACHE_SETTINGS = {
    "tmpfiles": "files",
    "tmparchives": "archives",
    "tmpjars": "libjars",
    "mapred.cache.files": "cacheFile",
    "mapreduce.job.cache.files": "cacheFile",
    "mapred.cache.archives": "cacheArchive",
    "mapreduce.job.cache.archives": "cacheArchive",
}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_SEE_HELP = "see `mrctl streaming -help`"


class Call(NamedTuple):
    spec: StreamingSpec
    cluster: str | None
    detach: bool
    as_json: bool
    accept_new_host_keys: bool
    notes: list[str]


def parse_arguments(words: Sequence[str], cwd: str) -> Call | None:
    """None if the user asks for help."""
    given: dict[str, list[str]] = {}
    for name, value in _options(_without_launcher(words)):
        if name in ("help", "h", "info"):
            return None
        given.setdefault(name, []).append(value)
    for name in ("input", "output"):
        if name not in given:
            raise UsageError(f"the job has no -{name}", next_step=f"add -{name} PATH, a path in HDFS")
    notes = [
        f"-{name} is given more than once; as in Hadoop, the first counts"
        for name in _ONCE
        if len(set(given.get(name, ()))) > 1
    ]
    first = {name: values[0] for name, values in given.items()}
    settings = _settings(given, notes)
    shipped = {name: given[name] for name in _SHIPPED if name in given}
    for key, option in _CACHE_SETTINGS.items():
        if value := settings.pop(key, ""):
            shipped.setdefault(option, []).append(value)
    options = {name: first[name] for name in (*_PASSED, "lazyOutput", "verbose") if name in first}
    if _is_map_only(first, settings):
        first.pop("reducer", None)
        options["numReduceTasks"] = "0"
    spec = StreamingSpec(
        cwd=cwd,
        inputs=given["input"],
        output=first["output"],
        overwrite="overwrite" in given,
        mapper=first.get("mapper"),
        combiner=first.get("combiner"),
        reducer=first.get("reducer"),
        env=parse_pairs(_assignments(given, "cmdenv", notes), "-cmdenv"),
        settings=settings,
        shipped=shipped,
        options=options,
    )
    notes += (
        f"Hadoop cuts -cmdenv {name} at its first space; a -D value keeps its spaces"
        for name, value in spec.env.items()
        if any("=" not in word for word in value.split(" ")[1:] if word)
    )
    detach = "detach" in given or "background" in given
    return Call(spec, first.get("cluster"), detach, "json" in given, "accept-new-host-keys" in given, notes)


def _without_launcher(words: Sequence[str]) -> list[str]:
    """Drops a pasted `hadoop jar X.jar`, and the blanks that a broken line continuation leaves."""
    rest = [word for word in words if word.strip() not in ("", "\\") or not word]
    kept: list[str] = []  # mrctl's own options may come before it
    jars = []
    while rest:
        name = _option_in(rest[0])[0]
        if name in _SWITCHES or name == "cluster":
            count = 2 if name == "cluster" and "=" not in rest[0] else 1
            kept, rest = kept + rest[:count], rest[count:]
        elif not name and rest[0].endswith(".jar"):
            jars.append(rest.pop(0))
        elif _LAUNCHER.fullmatch(rest[0]):
            del rest[0]
        else:
            break
    if jars and not any("streaming" in os.path.basename(jar).lower() for jar in jars):
        raise UsageError(
            f"{jars[0]} is not Hadoop's streaming jar",
            next_step="run other jars with `hadoop jar` on the cluster; -libjars adds classes to this job",
        )
    if rest[:1] in (["dumptb"], ["loadtb"]):
        raise UsageError(
            f"{rest[0]} is a tool, not a job", next_step=f"run `mapred streaming {rest[0]}` on the cluster"
        )
    return kept + rest


def _option_in(word: str) -> tuple[str, str | None]:
    """Its name, and the value that is attached to it. The name is empty if the word is no known option."""
    found = _OPTION.fullmatch(word)
    if found and found[1] in _OPTIONS:
        return found[1], found[2]
    if found and found[1].startswith("D"):
        return "D", word[found.start(1) + 1 :]
    return "", None


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    last, position = "", 0
    while position < len(words):
        word = words[position]
        position += 1
        name, value = _option_in(word)
        if not name:
            if last not in _MANY or _OPTION.match(word):
                raise _unexpected(word, last)
            name, value = last, word
        if name in _SWITCHES:
            if value is not None:
                raise UsageError(f"-{name} takes no value", next_step=f"write -{name} alone")
        else:
            if value is None and position < len(words) and not _option_in(words[position])[0]:
                value, position = words[position], position + 1
            if not (value and value.strip()):
                raise UsageError(
                    f"-{name} has no value", next_step="add one, or check your shell's variables"
                )
        last = name
        yield name, re.sub(r'\A"([^"]+)"\Z', r"\1", value or "")  # as Hadoop's parser does


def _unexpected(word: str, last: str) -> UsageError:
    from difflib import get_close_matches

    if found := _OPTION.fullmatch(word):
        names = {"reducers": "numReduceTasks", "env": "cmdenv", **{name.lower(): name for name in _OPTIONS}}
        near = get_close_matches(found[1].lower(), names, 1, 0.75)
        hint = f"did you mean -{names[near[0]]}?" if near else _SEE_HELP
        if last in ROLES and not near:
            hint = f"if it belongs to the {last}, put the whole command in plain quotes; {hint}"
        return UsageError(f"there is no option {word}", next_step=hint)
    if last in ROLES:
        hint = f"put the whole command in plain quotes: -{last} 'PROGRAM {word}'"
    elif last in _LISTS:
        hint = f"join the values of -{last} with commas, without spaces"
    else:
        hint = f"-{last} takes one value: quote one that has spaces" if last in _ONCE else _SEE_HELP
    return UsageError(f"the word {word!r} belongs to no option", next_step=hint)


def _assignments(given: dict[str, list[str]], option: str, notes: list[str]) -> Iterator[str]:
    for text in given.get(option, ()):
        if found := _NOT_IN_XML.search(text):
            raise UsageError(
                f"-{option} {text.partition('=')[0]} holds the control character {ord(found[0]):#04x}, "
                "which Hadoop cannot pass to a job",
                next_step="have the script itself split at or print that character",
            )
        if "=" in text:
            yield text
        else:
            notes.append(f"-{option} {text} has no `=`, and is ignored")


def _settings(given: dict[str, list[str]], notes: list[str]) -> dict[str, str]:
    """A property may have an old name and a new one, and the last to be set wins: so order matters."""
    settings: dict[str, str] = {}
    for option in ("D", "jobconf"):
        for text in _assignments(given, option, notes):
            for key, value in parse_pairs([text], f"-{option}").items():
                settings.pop(key, None)
                settings[key] = value
    return settings


def _is_map_only(first: dict[str, str], settings: dict[str, str]) -> bool:
    counts = [
        value for key, value in settings.items() if key in ("mapreduce.job.reduces", "mapred.reduce.tasks")
    ]
    if "numReduceTasks" in first:
        counts.append(first["numReduceTasks"])
        if not re.fullmatch(r"\+?[0-9]{1,9}", counts[-1]):
            raise UsageError(
                f"-numReduceTasks {counts[-1]} is not a count", next_step="give a whole number, 0 or more"
            )
    return first.get("reducer") == "NONE" or counts[-1:] == ["0"]
