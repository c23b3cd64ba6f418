"""Hadoop's properties: as a file, and by the services that read them."""

import re
from collections.abc import Sequence
from xml.sax.saxutils import escape

NAMENODES = ("namenode", "secondarynamenode")
MANAGERS = ("resourcemanager", "nodemanager")
# The first pattern that matches the start of a name decides. Without one, all that load the file read it.
READERS = {
    r"dfs\.namenode\.(\w*rpc-address|lifeline)": (*NAMENODES, "datanode"),
    r"dfs\.namenode\.|dfs\.permissions|dfs\.image": NAMENODES,
    r"dfs\.hosts|dfs\.ls\.limit|fs\.trash\.|fs\.protected\.": ("namenode",),
    r"dfs\.datanode\.|dfs\.client\.|dfs\.disk\.balancer": ("datanode",),  # it is the client behind WebHDFS
    r"dfs\.replication|dfs\.blocksize|dfs\.webhdfs\.": ("namenode", "datanode"),
    r"dfs\.(balancer|mover)\.": (),
    r"net\.topology\.": ("namenode", "resourcemanager"),
    r"yarn\.scheduler\.capacity\.": (),  # reloaded while it runs
    r"yarn\.resourcemanager\.(hostname|(resource-tracker\.)?address|connect\.|ha\.|cluster)": MANAGERS,
    r"yarn\.(resourcemanager|scheduler|nm\.liveness|am\.|webapp\.enable-rest)": ("resourcemanager",),
    r"yarn\.nodemanager\.remote-app-log-dir": (*MANAGERS, "historyserver"),
    r"yarn\.nodemanager\.|mapreduce\.(shuffle|ifile)\.": ("nodemanager",),
    r"yarn\.log-aggregation\.retain|yarn\.app\.mapreduce\.am\.staging-dir": ("historyserver",),
    r"mapreduce\.(jobhistory|cluster|job\.counters)\.": ("historyserver",),
    r"mapred(uce)?\.|stream\.|mrctl\.|yarn\.(app\.|application\.|client\.)": (),  # each job reads them anew
}


def as_text(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(map(as_text, value))
    return str(value)


def as_list(value):
    """As an argument spec reads a list: an INI inventory often has one as text with commas."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, Sequence) else [value]
    return [str(item).strip() for item in items if item not in (None, "")]


def lines(items):
    return "".join(f"{item}\n" for item in items)


def site_xml(properties):
    """A value of null leaves the property to Hadoop's default."""
    entries = "".join(
        f"  <property>\n    <name>{escape(name)}</name>\n    <value>{escape(text)}</value>\n  </property>\n"
        for name, text in sorted(_texts(properties).items())
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        "<!-- Written by mrctl. Set properties in the inventory: changes made here are overwritten. -->\n"
        f"<configuration>\n{entries}</configuration>\n"
    )


def read_by(files, service, loaded, others):
    """The properties that a service acts on, as lines: `others`, and those in the files that it loads."""
    texts = _texts({name: value for file in loaded for name, value in files[file].items()})
    read = [name for name in texts if service in _readers(name, service)]
    for name in read:  # grows by the properties that a value refers to
        read += [
            other
            for other in re.findall(r"\$\{([^}]+)}", texts[name])
            if other in texts and other not in read
        ]
    found = {**_texts(others), **{name: texts[name] for name in read}}
    return lines(f"{name}={text}" for name, text in sorted(found.items()))


def _readers(name, default):
    return next((readers for pattern, readers in READERS.items() if re.match(pattern, name)), (default,))


def _texts(properties):
    return {str(name): as_text(value) for name, value in properties.items() if value is not None}


class FilterModule:
    def filters(self):
        return {
            "hadoop_as_list": as_list,
            "hadoop_lines": lines,
            "hadoop_site_xml": site_xml,
            "hadoop_read_by": read_by,
        }
