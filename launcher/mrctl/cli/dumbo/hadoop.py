"""`-hadoop`: an mrctl cluster, or a Hadoop folder on this machine."""

import glob
import os
from zlib import crc32

from dumbo.util import Options
from mrctl.cli.output import say
from mrctl_cluster import registry
from mrctl_cluster.errors import UsageError


def cluster_for(opts: Options) -> str | None:
    """The name of its record, which a folder gets on first use. None is this machine, without Hadoop."""
    text = opts.first("hadoop")
    if text is None or text in registry.names():
        return None if text is None else str(text)
    folder = os.path.expanduser(text)
    command = os.path.realpath(f"{folder}/bin/hadoop")
    if not (text and os.path.isfile(command)):
        known = ", ".join(registry.names())
        raise UsageError(
            f"-hadoop {text} is neither a cluster nor a folder that holds bin/hadoop",
            next_step=f"name {f'one of {known}, or ' if known else ''}Hadoop's folder on this machine; "
            "without -hadoop, the job runs here",
        )
    for record in registry.readable():
        if record.gateway.local and os.path.realpath(record.hadoop_command) == command:
            return record.name
    return _attach(command, [*opts["hadooplib"], f"{folder}/share/hadoop/tools/lib"])


def _attach(command: str, jar_dirs: list[str]) -> str:
    from mrctl_cluster import attach
    from mrctl_cluster.record import SshTarget
    from mrctl_cluster.ssh import gateway_to

    name = f"hadoop-{crc32(os.fsencode(command)):08x}"
    jars = [jar for folder in jar_dirs for jar in glob.glob(f"{glob.escape(folder)}/hadoop-streaming*.jar")]
    hints = attach.Hints(command, streaming_jar=os.path.abspath(jars[0]) if jars else "")
    gateway = gateway_to(SshTarget("localhost", local=True))
    try:
        attached = attach.attach(gateway, name, hints)
    except UsageError as error:
        error.next_step = error.next_step.replace(
            "path on that host with --streaming-jar", "folder with -hadooplib"
        )
        raise
    finally:
        gateway.close()
    for warning in attached.warnings:
        say(f"warning: {warning}")
    say(f"note: this Hadoop is now known as the cluster {name}: mrctl jobs list --cluster {name}")
    return name


def place_of(path: str, cluster: str | None) -> str:
    """As `mrctl run` takes it."""
    is_bare = path not in ("", "-") and not path.startswith(("hdfs:", "file://", "tag://"))
    return f"hdfs:{path}" if cluster and is_bare else path
