"""Hadoop's web APIs, for modules that run on the master. They answer at once, where a JVM takes seconds."""

import http.client
import json
import time
import urllib.request
from urllib.parse import quote, urlencode

CSRF_HEADERS = {"Proxy-Hadoop-Client": "mrctl"}
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def open_url(address, path, method="GET", timeout_s=30):
    request = urllib.request.Request(
        f"http://{address}{path}", method=method, headers={"Accept": "application/json", **CSRF_HEADERS}
    )
    return _DIRECT.open(request, timeout=timeout_s)


def call(address, path, method="GET"):
    with open_url(address, path, method) as reply:
        return json.loads(reply.read() or "{}")


def namenode_info(address):
    return call(address, "/jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo")["beans"][0]


def live_datanodes(info):
    """Names by transfer address, from `namenode_info`."""
    return {node["xferaddr"]: name.rpartition(":")[0] for name, node in json.loads(info["LiveNodes"]).items()}


def nodemanagers(address, states):
    return (call(address, f"/ws/v1/cluster/nodes?states={states}")["nodes"] or {}).get("node", [])


def webhdfs(namenode, method, path, **query):
    return call(namenode, f"/webhdfs/v1{quote(path)}?{urlencode({**query, 'user.name': 'hdfs'})}", method)


def wait_for(module, unit, find_problem):
    """Poll until `find_problem` finds none. Fail with the unit's journal if it crashes, or time runs out."""

    def restarts():
        return module.run_command(["systemctl", "show", "--property=NRestarts", unit])[1]

    deadline = time.monotonic() + module.params["timeout_s"]
    restarts_before = restarts()
    while True:
        try:
            problem = find_problem()
        except (OSError, http.client.HTTPException, ValueError, LookupError) as error:
            problem = (
                f"{unit} does not answer ({error})\nsee `journalctl -u {unit}` and /var/log/hadoop there"
            )
        if not problem:
            return
        if time.monotonic() > deadline or restarts() != restarts_before:
            journal = module.run_command(["journalctl", "--unit", unit, "--lines=200", "--output=cat"])[1]
            lines = [line for line in journal.splitlines() if not line.lstrip().startswith(("at ", "..."))]
            module.fail_json(msg=problem, stderr="\n".join(lines))
        time.sleep(0.5)
