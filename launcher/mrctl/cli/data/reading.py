"""`mrctl data`: the commands that read tags."""

from typing import Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.commands import Commands
from mrctl.cli.data.options import Opener, PrefixFlag, TagNames, on_tags
from mrctl.cli.options import JsonFlag
from mrctl.cli.output import say, show_bytes, show_json, show_lines
from mrctl.units import plural
from mrctl_cluster.errors import UsageError

app = Commands()


@app.add("mrctl data ls -l logs:")
@on_tags
def ls(
    open_engine: Opener,
    prefixes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PREFIX]...",
            help="Only names that start so. USER/ gives what that user shares with you.",
            autocompletion=completion.tags,
        ),
    ] = None,
    long: Annotated[bool, typer.Option("--long", "-l", help="With blobs, size and last change.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List tags."""
    from mrctl.cli.data.view import show_listing

    with open_engine() as engine:
        names = sorted(
            {name for prefix in prefixes or [""] for name in engine.tags.names(prefix.removesuffix("*"))}
        )
        if long or as_json:
            show_listing(engine.tags, names, as_json=as_json)
        else:
            show_lines(names)


@app.add("mrctl data xcat logs:2025 | head", name="xcat", hidden=True)
@app.add("mrctl data cat logs:2025 | head")
@on_tags
def cat(
    open_engine: Opener,
    names: TagNames,
    raw: Annotated[bool, typer.Option("--raw", help="Print the blobs as they are stored.")] = False,
    output: Annotated[
        str | None,
        typer.Option("--output", metavar="FOLDER", help="Save the files in this new folder instead."),
    ] = None,
    ignore_missing: Annotated[
        bool, typer.Option("--ignore-missing", "-i", help="Pass over links to what is gone.")
    ] = False,
    prefix: PrefixFlag = False,
) -> None:
    """Print what tags hold, unpacked and in order. Also called xcat."""
    from mrctl.cli.watching import screen
    from mrctl.data.reading import contents, download
    from mrctl.storage.tags.catalog import holding

    if raw and output is not None:
        raise UsageError("--raw and --output contradict each other", next_step="keep one of them")
    with open_engine() as engine, screen() as shown, holding() as holds:
        found = engine.tags.hold(engine.tags.expand(names, prefix=prefix), holds)
        for holder, target in (found if ignore_missing else found.check()).broken:
            say(f"note: passing over {target}, which tag {holder} links to")
        if output is None:
            show_bytes(contents(engine.store, found.blobs, raw=raw))
            return
        total = sum(blob.size for blob in found.blobs)
        files = download(engine.store, found.blobs, output, lambda n: shown.add_bytes("download", n, total))
    say(f"saved {plural(files, 'file')} in {output}")


@app.add("mrctl data stat logs --tree")
@on_tags
def stat(
    open_engine: Opener,
    names: TagNames,
    blobs: Annotated[bool, typer.Option("--blobs", help="Only the paths of all blobs within reach.")] = False,
    tree: Annotated[bool, typer.Option("--tree", help="Only the entries, and those of nested tags.")] = False,
    prefix: PrefixFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show tags. It fails for one that does not exist."""
    from mrctl.cli.data.view import show_tags, show_tree

    if blobs and tree:
        raise UsageError("--blobs and --tree contradict each other", next_step="keep one of them")
    with open_engine() as engine:
        tags = engine.tags
        names = tags.expand(names, prefix=prefix)
        if blobs:
            paths = [tags.store.show(blob.path) for blob in tags.resolve(names).check().blobs]
            show_json(paths) if as_json else show_lines(paths)
        elif tree and not as_json:
            show_tree(tags, names)
        else:
            show_tags(tags, names, as_json=as_json)
