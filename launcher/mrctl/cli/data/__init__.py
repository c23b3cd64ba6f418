"""`mrctl data`: data sets by tag."""

from mrctl.cli.commands import Commands
from mrctl.cli.data import adding, keeping, reading

app = Commands(
    "data",
    "Keep data sets by tag, on the current cluster or else on this machine. Jobs name one as tag://NAME.",
)
for part in (adding, reading, keeping):
    app.add_typer(part.app)
