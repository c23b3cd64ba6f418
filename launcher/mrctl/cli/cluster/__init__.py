"""`mrctl cluster`."""

from mrctl.cli.cluster import changes, choosing, insight, up
from mrctl.cli.commands import Commands

app = Commands("cluster", "Build, inspect and remove Hadoop clusters.")
for part in (up, choosing, insight, changes):
    app.add_typer(part.app)
