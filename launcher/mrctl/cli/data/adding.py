"""`mrctl data`: the commands that make tags and add to them."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.commands import Commands
from mrctl.cli.data.options import Opener, TagName, on_tags
from mrctl.cli.options import JsonFlag, with_options_of
from mrctl.cli.output import say, show_json, show_lines
from mrctl.units import parse_size
from mrctl_cluster.errors import MrctlError, UsageError

RecordsOption = Annotated[
    str | None,
    typer.Option(
        "--records",
        metavar="RULE",
        help="Never cut these: line, paragraph, start:REGEX, delimiter:TEXT or file. Default: as before.",
    ),
]
ReplaceFlag = Annotated[bool, typer.Option("--replace", help="Drop all that the tag lists so far.")]
app = Commands()


@on_tags
def _add(
    open_engine: Opener,
    chunk_bytes: int | None,
    tag: TagName,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Files, folders, globs, - for stdin, hdfs:PATH or tag://NAME."
        ),
    ],
    records: RecordsOption = None,
    replace: ReplaceFlag = False,
    update: Annotated[
        bool, typer.Option("--update", "-u", help="Drop earlier files of the same names.")
    ] = False,
    untar: Annotated[
        bool, typer.Option("--untar", "-x", help="Each FILE is a tar file: take what it holds.")
    ] = False,
    include: Annotated[
        list[str] | None, typer.Option("--include", metavar="GLOB", help="Take only such names.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option("--exclude", metavar="GLOB", help="Leave out such names.")
    ] = None,
    no_compress: Annotated[bool, typer.Option("--no-compress", help="Do not gzip the blobs.")] = False,
    replicas: Annotated[
        int | None, typer.Option("--replicas", metavar="N", min=1, max=512, help="Copies that HDFS keeps.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    from mrctl.cli.data.view import show_pushed
    from mrctl.cli.watching import screen
    from mrctl.data.batch import Packing
    from mrctl.data.choosing import Choice
    from mrctl.data.push import push

    choice = Choice(os.getcwd(), files, untar, include or (), exclude or ())
    packing = Packing(chunk_bytes, not no_compress, replicas)
    with open_engine() as engine, screen() as shown:
        done = push(engine, tag, choice, packing, shown, records=records, replace=replace, update=update)
    show_pushed(engine, engine.tags.canonical(tag), done, chunk_bytes, as_json=as_json)


_adding = with_options_of(_add, without=["chunk_bytes"])


@app.add("mrctl data push logs:2025 /var/log/nginx/access.log*", name="push")
@_adding
def push_whole(add: Callable[..., None]) -> None:
    """Add files to a tag, each whole as one blob."""
    add(chunk_bytes=None)


@app.add("mrctl data chunk reports reports.txt --records paragraph")
@_adding
def chunk(
    add: Callable[..., None],
    size: Annotated[
        str, typer.Option("--size", metavar="SIZE", help="A blob's size before compression. Default: 64MB.")
    ] = "64MB",
) -> None:
    """Add files to a tag, cut between records into blobs that map in parallel."""
    add(chunk_bytes=parse_size(size, "--size"))


@app.add("mrctl data tag logs tag://logs:2024 tag://logs:2025 hdfs:/data/old-logs")
@on_tags
def tag(
    open_engine: Opener,
    name: TagName,
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...",
            help="tag://NAME, or a path where the tags are; - reads them from stdin, one a line.",
            autocompletion=completion.places,
        ),
    ] = None,
    records: RecordsOption = None,
    replace: ReplaceFlag = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Drop these links, blobs or pushed files from the tag.")
    ] = False,
) -> None:
    """Make a tag, and link other tags and paths from it. No data is copied."""
    from mrctl.cli.data.view import note_other_rules
    from mrctl.storage.tags.edits import link, unlink
    from mrctl.task.records import checked_rule
    from mrctl.task.source import BOM

    rule = None if records is None else checked_rule(records)
    named = []
    for text in targets or ():
        piped = sys.stdin.buffer.read().removeprefix(BOM).splitlines() if text == "-" else None
        named += [text] if piped is None else [os.fsdecode(line) for line in piped if line]
    if remove and (replace or records or not targets):
        raise UsageError("--remove takes what to drop, and no other option", next_step="name what to drop")
    with open_engine() as engine:
        tags = engine.tags
        now = unlink(tags, name, named) if remove else link(tags, name, named, replace=replace, records=rule)
        say(f"tag://{tags.canonical(name)} lists {_entries(len(now.entries))}")
        if records:
            note_other_rules(now, tags.resolve([name]).blobs)


@app.add("mrctl data cp logs logs:before-cleanup")
@on_tags
def cp(
    open_engine: Opener,
    source: TagName,
    target: Annotated[str, typer.Argument(metavar="NEW", help="The tag that gets the same list.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", "-f", help="Replace the list that it has.")
    ] = False,
) -> None:
    """Give another tag the same list. Blobs are copied only from one user to another."""
    from mrctl.cli.watching import screen
    from mrctl.data.push import copy_tag

    with open_engine() as engine, screen() as shown:
        now = copy_tag(engine, source, target, shown, overwrite=overwrite)
    say(f"tag://{engine.tags.canonical(target)} lists {_entries(len(now.entries))}")


@app.add("mrctl data attrs logs source=nginx")
@on_tags
def attrs(
    open_engine: Opener,
    name: TagName,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY[=VALUE]]...", help="KEY prints a value, and KEY=VALUE sets it."),
    ] = None,
    delete: Annotated[list[str] | None, typer.Option("--delete", metavar="KEY", help="Remove one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show or change a tag's attributes."""
    from mrctl.storage.tags.edits import set_attrs

    values = {key: value for key, equals, value in (word.partition("=") for word in words or ()) if equals}
    asked = [word for word in words or () if "=" not in word]
    with open_engine() as engine:
        tags = engine.tags
        found = (set_attrs(tags, name, values, delete or ()) if values or delete else tags.get(name)).attrs
    for key in asked:
        if key not in found:
            raise MrctlError(
                f"tag {name} has no attribute {key}", next_step=f"see which it has: mrctl data attrs {name}"
            )
    if as_json:
        show_json({key: found[key] for key in asked or found})
    elif asked or not (values or delete):
        show_lines([found[key] for key in asked] or [f"{key}\t{value}" for key, value in found.items()])


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"
