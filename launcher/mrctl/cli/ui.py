"""`mrctl ui`."""

import signal
from typing import Annotated

import typer

from mrctl.cli.commands import Commands
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, LocalFlag
from mrctl.cli.output import say, show
from mrctl_cluster.errors import UnreachableError

app = Commands()


@app.add("mrctl ui --port 8989")
def ui(
    port: Annotated[
        int,
        typer.Option("--port", metavar="N", min=0, max=65535, help="Default: any free one."),
    ] = 0,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """See your jobs, the cluster and your data in a browser. Prints the address to open."""
    from mrctl.cli.engines import open_engine
    from mrctl.hadoop.engine import HadoopEngine
    from mrctl.local.engine import LocalEngine
    from mrctl.web.app import create_app
    from mrctl.web.guard import Guard
    from mrctl.web.server import Server
    from mrctl.web.sites import ClusterSite, Site

    with open_engine(cluster, local, accept_new_host_keys) as engine:
        sites = [Site(LocalEngine())]
        if isinstance(engine, HadoopEngine):
            sites.insert(0, ClusterSite(engine))
        server = Server(Guard(create_app(sites)), port)
        try:
            sites[0].connect()  # so that SSH's questions come while the user still looks at the terminal
        except UnreachableError as error:
            say(f"{error.what}; the page goes on trying\n  next:  {error.next_step}")
        say(
            f"Showing {' and '.join(site.name for site in sites)} until Ctrl-C. The address is for you alone:"
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        show(server.url)
        server.run()
