"""What the tests of `cluster up` share."""

import io
import tarfile
from pathlib import Path

from mrctl_cluster import distribution

CHECKOUT = Path(__file__).parents[2]
WORD_COUNT = ("run", "--mapper", "tr ' ' '\\n'", "--reducer", "uniq -c | tr -s ' '")
WORDS, COUNTS = b"b a b\n", b" 1 a\n 2 b\n"


def passed(done):
    assert done.returncode == 0, done.stderr
    return done


def await_stage(process, stage):
    said = b""
    for line in process.stderr:
        said += line
        if stage.encode() in line:
            return
    raise AssertionError(f"it ended before '{stage}':\n{said.decode()}")


def write_tar(path, files, mode="w"):
    with tarfile.open(path, mode, **({"compresslevel": 1} if mode == "w:gz" else {})) as archive:
        for name, content in files:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


def write_like_apache(path):
    """The pinned jars in the folders where Apache's tarball has them, with stand-ins for its scripts."""

    def files():
        with tarfile.open((distribution.cached() or distribution.build()).path) as ours:
            for entry in filter(tarfile.TarInfo.isfile, ours):
                content, name = ours.extractfile(entry).read(), entry.name.partition("/")[2]
                for place in _places(name):
                    yield f"hadoop-3.5.0/{place}", content
        for name in ("bin/hadoop", "sbin/start-dfs.sh", "libexec/hadoop-config.sh", "LICENSE.txt"):
            yield f"hadoop-3.5.0/{name}", b"#!/bin/sh\nexit 1\n"
        yield "hadoop-3.5.0/etc/hadoop/core-site.xml", b"<configuration/>\n"

    return write_tar(path, files(), "w:gz")


def _places(name):
    folder, _, jar = name.rpartition("/")
    if folder != distribution.JARS:
        return [name]
    homes = {
        "hadoop-common": ["common"],
        "hadoop-hdfs": ["hdfs"],
        "hadoop-mapreduce": ["mapreduce"],
        "hadoop-yarn-server-timelineservice": ["yarn/timelineservice"],
        "hadoop-yarn": ["yarn"],
        "guice": ["yarn/lib"],
        "commons-": ["common/lib", "hdfs/lib"],
        "": ["common/lib"],
    }
    return [f"share/hadoop/{home}/{jar}" for home in next(homes[key] for key in homes if jar.startswith(key))]
