"""Looks for Hadoop on a gateway, and prints what it finds as JSON. It changes nothing.

Its source is piped into the gateway's own Python, so it keeps to the standard library of Python 3.9.
Usage: python3 - HADOOP CONF_DIR STREAMING_JAR, where an empty argument means "find it".
"""

from __future__ import annotations

import glob
import json
import os
import pwd
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementInclude, ElementTree

_HOMES = (
    "/opt/hadoop*",
    "/opt/*/hadoop*",
    "/usr/local/hadoop*",
    "/usr/lib/hadoop",
    "/srv/hadoop*",
    "~/hadoop*",
)
_JAR_FOLDERS = ("share/hadoop/tools/lib", "../hadoop-mapreduce", "../hadoop/share/hadoop/tools/lib")
_SETTINGS = re.compile(r"JAVA_HOME|(HADOOP|YARN)_\w*(HOME|PREFIX|CONF_DIR|CLASSPATH)|HADOOP_USER_NAME")
_SITES = ("core", "hdfs", "yarn", "mapred")


def profile_environment() -> dict[str, str]:
    """What the user has at a prompt. Hadoop is often set up in a profile that `ssh HOST COMMAND` skips."""
    shell = pwd.getpwuid(os.getuid()).pw_shell
    try:
        done = subprocess.run(
            [shell, "-l", "-i", "-c", "printf '\\0'; env -0"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=15,
        )
    except (OSError, subprocess.TimeoutExpired):
        return dict(os.environ)
    pairs = (item.partition("=") for item in os.fsdecode(done.stdout).split("\0")[1:])
    return {**os.environ, **{name: value for name, _, value in pairs}}


def first_match(patterns: Iterable[str]) -> str | None:
    for pattern in patterns:
        for path in sorted(glob.glob(os.path.expanduser(pattern)), reverse=True):
            if os.access(path, os.R_OK) and not re.search(r"-(sources|tests|test-sources)\.jar$", path):
                return os.path.abspath(path)
    return None


def find_hadoop(env: dict[str, str]) -> str | None:
    homes = filter(None, (env.get("HADOOP_HOME"), *_HOMES))
    return shutil.which("hadoop", path=env.get("PATH")) or first_match(f"{home}/bin/hadoop" for home in homes)


def read_properties(conf_dir: str) -> dict[str, str]:
    properties = {}
    os.chdir(conf_dir)  # includes are relative to it
    for file in filter(os.path.exists, (f"{site}-site.xml" for site in _SITES)):
        try:
            root = ElementTree.parse(file).getroot()
            ElementInclude.include(root)
        except (OSError, SyntaxError) as error:
            sys.exit(f"{conf_dir}/{file} cannot be read: {error}")
        for item in root.iter("property"):
            name = item.findtext("name", "").strip()
            if not re.search("password|secret|credential", name, re.IGNORECASE):
                properties[name] = item.findtext("value", "").strip()
    return properties


def probe(hadoop: str | None, conf_dir: str | None, jar: str | None) -> dict[str, Any]:
    profile = profile_environment()
    hadoop = first_match([glob.escape(hadoop)]) if hadoop else find_hadoop(profile)
    if not hadoop:
        return {}
    extra = {k: v for k, v in profile.items() if _SETTINGS.fullmatch(k) and os.environ.get(k) != v}
    if conf_dir:
        extra["HADOOP_CONF_DIR"] = os.path.abspath(os.path.expanduser(conf_dir))

    def ask(command: str) -> str:
        try:
            done = subprocess.run(
                [hadoop, command], env={**os.environ, **extra}, capture_output=True, text=True
            )
        except OSError as error:
            sys.exit(f"{hadoop} cannot be run: {error.strerror}")
        if done.returncode:
            sys.exit(f"`{hadoop} {command}` failed:\n{done.stderr}")
        return done.stdout

    version = re.search(r"^Hadoop (\S+)", ask("version"), re.MULTILINE)
    classpath = ask("classpath").strip().rpartition("\n")[2].split(":")
    folders = [extra["HADOOP_CONF_DIR"]] if conf_dir else classpath
    conf_dir = next((folder for folder in folders if os.path.isfile(f"{folder}/core-site.xml")), None)
    home = os.path.dirname(os.path.dirname(os.path.realpath(hadoop)))
    places = [f"{root}/{folder}" for root in (home, f"{home}/lib/hadoop") for folder in _JAR_FOLDERS]
    places += [entry[:-2] for entry in classpath if entry.endswith("/*")]
    patterns = [glob.escape(jar)] if jar else [f"{glob.escape(at)}/hadoop-streaming*.jar" for at in places]
    return {
        "hadoop": hadoop,
        "version": version[1] if version else "",
        "user": profile.get("HADOOP_USER_NAME") or pwd.getpwuid(os.getuid()).pw_name,
        "env": [f"{name}={value}" for name, value in sorted(extra.items())],
        "streaming_jar": first_match(patterns),
        "conf_dir": conf_dir and os.path.abspath(conf_dir),
        "properties": read_properties(conf_dir) if conf_dir else {},
    }


if __name__ == "__main__":
    print("\n" + json.dumps(probe(*sys.argv[1:])))
