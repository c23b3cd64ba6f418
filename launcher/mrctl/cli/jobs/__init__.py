"""`mrctl jobs`."""

from mrctl.cli.commands import Commands
from mrctl.cli.jobs import control, reports

app = Commands("jobs", "See, follow and kill your jobs, here and on the current cluster.")
app.add_typer(control.app)
app.add_typer(reports.app)
