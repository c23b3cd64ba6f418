"""`mrctl data`: data sets by tag."""

import typer

from mrctl.cli import data_adding, data_keeping, data_reading

app = typer.Typer(
    no_args_is_help=True,
    help="Keep data sets by tag, on the current cluster or else on this machine. Jobs name one as tag://NAME.",
)
app.command(
    "push",
    help="Add files to a tag, each whole as one blob.",
    epilog="Example: mrctl data push logs:2025 /var/log/nginx/access.log*",
)(data_adding.add)
app.command(
    "chunk",
    help="Add files to a tag, cut between records into blobs that map in parallel.",
    epilog="Example: mrctl data chunk reports reports.txt --records paragraph",
)(data_adding.add)
app.command(epilog="Example: mrctl data ls -l logs:")(data_reading.ls)
app.command(epilog="Example: mrctl data cat logs:2025 | head")(data_reading.cat)
app.command("xcat", hidden=True)(data_reading.cat)
app.command(epilog="Example: mrctl data stat logs --tree")(data_reading.stat)
app.command(epilog="Example: mrctl data tag logs tag://logs:2024 tag://logs:2025 hdfs:/data/old-logs")(
    data_adding.tag
)
app.command(epilog="Example: mrctl data cp logs logs:before-cleanup")(data_adding.cp)
app.command(epilog="Example: mrctl data attrs logs source=nginx")(data_adding.attrs)
app.command(epilog="Example: mrctl data share logs analyst1 analyst2")(data_keeping.share)
app.command(epilog="Example: mrctl data rm --prefix logs:2019")(data_keeping.rm)
app.command(epilog="Example: mrctl data gc --grace 0 --dry-run")(data_keeping.gc)
