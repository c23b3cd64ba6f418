"""Runs a jar's main class on the gateway.

A driver need not take -D, but every one reads the site's files. So the job gets a copy of those, with its
own settings added.
"""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from xml.etree import ElementTree

from mrctl.hadoop.access import Access
from mrctl.hadoop.work import UNPACKED
from mrctl.jar.classes import is_library
from mrctl.job.record import JobFolder
from mrctl.storage.local import LocalStore
from mrctl.streaming.cargo import Item
from mrctl.streaming.shipped import on_gateway
from mrctl.units import KB

# Each overrides Hadoop's defaults for its part, and they are loaded at different times.
_SITE_FILES = ("core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml")
_TAIL_BYTES = 256 * KB
_PR_SET_PDEATHSIG = 1


class Client:
    """Its folder holds the shipped files under their names, and is removed with them."""

    def __init__(self, access: Access, folder: JobFolder) -> None:
        self._access = access
        self._folder = folder
        self._root = f"{folder.path}/{UNPACKED}"

    @contextmanager
    def running(
        self, argv: Sequence[str], items: Sequence[Item], settings: Mapping[str, str], env: Mapping[str, str]
    ) -> Iterator[subprocess.Popen[bytes]]:
        """`argv` is the class and its arguments."""
        root, cwd = self._root, f"{self._root}/driver"
        os.mkdir(cwd)
        for item in items:
            if item.link and item.bundled:
                os.symlink(f"{self._folder.path}/{on_gateway(item)}", f"{cwd}/{item.link}")
        write_site(self._access.hadoop_conf_dir, f"{root}/conf", settings)
        # `hadoop jar` would unpack all of the real jar, and let its manifest overrule the class.
        with zipfile.ZipFile(f"{root}/empty.jar", "w") as empty:
            empty.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n")
        env = {
            **env,
            "HADOOP_CONF_DIR": f"{root}/conf",
            "HADOOP_CLASSPATH": os.pathsep.join([*self._class_path(items), env["HADOOP_CLASSPATH"]]),
            "HADOOP_CLIENT_OPTS": f"{env['HADOOP_CLIENT_OPTS']} -Djava.io.tmpdir=..",
        }
        command = [self._access.hadoop_command, "jar", f"{root}/empty.jar", *argv]
        prctl = ctypes.CDLL(None).prctl
        with open(f"{root}/stdout", "wb") as stdout, open(f"{root}/stderr", "wb") as stderr:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdout=stdout,
                stderr=stderr,
                # Left alone, it would go on submitting jobs that nobody could follow or kill.
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def said(self, stream: str) -> str:
        """The end of its `stdout` or `stderr`."""
        path = f"{self._root}/{stream}"
        start = max(os.path.getsize(path) - _TAIL_BYTES, 0)
        return b"".join(LocalStore().read(path, start)).decode(errors="replace")

    def _class_path(self, items: Sequence[Item]) -> list[str]:
        jars = [os.path.join(self._folder.path, on_gateway(i)) for i in items if i.option == "libjars"]
        inner = f"{self._root}/inner"
        with zipfile.ZipFile(jars[0]) as jar:
            jar.extractall(inner, [name for name in jar.namelist() if is_library(name)])
        return [jars[0], f"{inner}/classes", f"{inner}/lib/*", *(jar for jar in jars[1:] if "://" not in jar)]


def write_site(conf_dir: str, target: str, settings: Mapping[str, str]) -> None:
    os.mkdir(target)
    for name in set(os.listdir(conf_dir)) - set(_SITE_FILES):
        os.symlink(f"{conf_dir}/{name}", f"{target}/{name}")
    for name in _SITE_FILES:
        path = f"{conf_dir}/{name}"
        site = (
            ElementTree.parse(path).getroot()
            if os.path.exists(path)
            else ElementTree.Element("configuration")
        )
        for key, value in settings.items():
            added = ElementTree.SubElement(site, "property")
            ElementTree.SubElement(added, "name").text = key
            ElementTree.SubElement(added, "value").text = value
        ElementTree.ElementTree(site).write(f"{target}/{name}", encoding="utf-8")
