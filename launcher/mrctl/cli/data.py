"""`mrctl data`: data sets by tag."""

import os
import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli import completion
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag, LocalFlag, YesFlag
from mrctl.cli.output import printable, say, show_bytes, show_json, show_table
from mrctl.units import parse_seconds, parse_size, plural
from mrctl_cluster.errors import MrctlError, UsageError

if TYPE_CHECKING:
    from mrctl.job.engine import Engine

app = typer.Typer(
    no_args_is_help=True,
    help="Keep data sets by tag, on the current cluster or else on this machine. Jobs name one as tag://NAME.",
)

_TAG_HELP = "NAME, or USER/NAME for another user's."
TagName = Annotated[str, typer.Argument(metavar="TAG", help=_TAG_HELP, autocompletion=completion.tags)]
TagNames = Annotated[
    list[str], typer.Argument(metavar="TAG...", help=_TAG_HELP, autocompletion=completion.tags)
]
PrefixFlag = Annotated[bool, typer.Option("--prefix", "-p", help="Each TAG means all that start with it.")]
RecordsOption = Annotated[
    str | None,
    typer.Option(
        "--records",
        metavar="RULE",
        help="Never cut these: line, paragraph, start:REGEX, delimiter:TEXT or file. Default: as before.",
    ),
]
ReplaceFlag = Annotated[bool, typer.Option("--replace", help="Drop all that the tag lists so far.")]


def _engine(cluster: str | None, local: bool, accept_new_host_keys: bool) -> "AbstractContextManager[Engine]":
    from mrctl.cli.engines import open_engine

    return open_engine(cluster, local, accept_new_host_keys)


@app.command(
    "chunk",
    help="Add files to a tag, cut between records into blobs that map in parallel.",
    epilog="Example: mrctl data chunk reports reports.txt --records paragraph",
)
@app.command(
    "push",
    help="Add files to a tag, each whole as one blob.",
    epilog="Example: mrctl data push logs:2025 /var/log/nginx/access.log*",
)
def add(
    ctx: typer.Context,
    tag: TagName,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Files, folders, globs, - for stdin, hdfs:PATH or tag://NAME."
        ),
    ],
    records: RecordsOption = None,
    size: Annotated[
        str | None,
        typer.Option(
            "--size", metavar="SIZE", help="For chunk: a blob's size before compression. Default: 64MB."
        ),
    ] = None,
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
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    from mrctl.cli.data_view import show_pushed
    from mrctl.cli.watching import screen
    from mrctl.data.batch import Packing
    from mrctl.data.choosing import Choice
    from mrctl.data.push import push

    if size is not None and ctx.info_name == "push":
        raise UsageError("push keeps each file whole", next_step="for --size, use `mrctl data chunk`")
    chunk_bytes = None if ctx.info_name == "push" else parse_size("64MB" if size is None else size, "--size")
    choice = Choice(os.getcwd(), files, untar, include or (), exclude or ())
    packing = Packing(chunk_bytes, not no_compress, replicas)
    with _engine(cluster, local, accept_new_host_keys) as engine, screen() as shown:
        done = push(engine, tag, choice, packing, shown, records=records, replace=replace, update=update)
    show_pushed(engine, engine.tags.canonical(tag), done, chunk_bytes, as_json=as_json)


@app.command(epilog="Example: mrctl data ls -l logs:")
def ls(
    prefixes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PREFIX]...",
            help="Only names that start so. USER/ gives what that user shares with you.",
            autocompletion=completion.tags,
        ),
    ] = None,
    long: Annotated[bool, typer.Option("--long", "-l", help="With blobs, size and last change.")] = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List tags."""
    from mrctl.cli.data_view import show_listing

    with _engine(cluster, local, accept_new_host_keys) as engine:
        names = sorted({name for prefix in prefixes or [""] for name in engine.tags.names(prefix)})
        if long or as_json:
            show_listing(engine.tags, names, as_json=as_json)
        elif names:
            print(*names, sep="\n")


@app.command("xcat", hidden=True)
@app.command(epilog="Example: mrctl data cat logs:2025 | head")
def cat(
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
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Print what tags hold, unpacked and in order. Also called xcat."""
    from mrctl.cli.watching import screen
    from mrctl.data.reading import contents, download
    from mrctl.storage.tags.catalog import holding

    if raw and output is not None:
        raise UsageError("--raw and --output contradict each other", next_step="keep one of them")
    with _engine(cluster, local, accept_new_host_keys) as engine, screen() as shown, holding() as holds:
        found = engine.tags.hold(engine.tags.expand(names, prefix=prefix), holds)
        for holder, target in (found if ignore_missing else found.check()).broken:
            say(f"note: passing over {target}, which tag {holder} links to")
        if output is None:
            show_bytes(contents(engine.store, found.blobs, raw=raw))
            return
        total = sum(blob.size for blob in found.blobs)
        files = download(engine.store, found.blobs, output, lambda n: shown.add_bytes("download", n, total))
    say(f"saved {plural(files, 'file')} in {output}")


@app.command(epilog="Example: mrctl data stat logs --tree")
def stat(
    names: TagNames,
    blobs: Annotated[bool, typer.Option("--blobs", help="Only the paths of all blobs within reach.")] = False,
    tree: Annotated[bool, typer.Option("--tree", help="Only the entries, and those of nested tags.")] = False,
    prefix: PrefixFlag = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show tags. It fails for one that does not exist."""
    from mrctl.cli.data_view import show_tags, show_tree

    if blobs and tree:
        raise UsageError("--blobs and --tree contradict each other", next_step="keep one of them")
    with _engine(cluster, local, accept_new_host_keys) as engine:
        tags = engine.tags
        names = tags.expand(names, prefix=prefix)
        if blobs:
            paths = [tags.store.show(blob.path) for blob in tags.resolve(names).check().blobs]
            show_json(paths) if as_json else show_table([[path] for path in paths])
        elif tree and not as_json:
            show_tree(tags, names)
        else:
            show_tags(tags, names, as_json=as_json)


@app.command(epilog="Example: mrctl data tag logs tag://logs:2024 tag://logs:2025 hdfs:/data/old-logs")
def tag(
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
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Make a tag, and link other tags and paths from it. No data is copied."""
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
    with _engine(cluster, local, accept_new_host_keys) as engine:
        tags = engine.tags
        now = unlink(tags, name, named) if remove else link(tags, name, named, replace=replace, records=rule)
        say(f"tag://{tags.canonical(name)} lists {_entries(len(now.entries))}")


@app.command(epilog="Example: mrctl data cp logs logs:before-cleanup")
def cp(
    source: TagName,
    target: Annotated[str, typer.Argument(metavar="NEW", help="The tag that gets the same list.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", "-f", help="Replace the list that it has.")
    ] = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Give another tag the same list. Blobs are copied only from one user to another."""
    from mrctl.cli.watching import screen
    from mrctl.data.push import copy_tag

    with _engine(cluster, local, accept_new_host_keys) as engine, screen() as shown:
        now = copy_tag(engine, source, target, shown, overwrite=overwrite)
    say(f"tag://{engine.tags.canonical(target)} lists {_entries(len(now.entries))}")


@app.command(epilog="Example: mrctl data attrs logs source=nginx")
def attrs(
    name: TagName,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY[=VALUE]]...", help="KEY prints a value, and KEY=VALUE sets it."),
    ] = None,
    delete: Annotated[list[str] | None, typer.Option("--delete", metavar="KEY", help="Remove one.")] = None,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show or change a tag's attributes."""
    from mrctl.storage.tags.edits import set_attrs

    values = {key: value for key, equals, value in (word.partition("=") for word in words or ()) if equals}
    asked = [word for word in words or () if "=" not in word]
    with _engine(cluster, local, accept_new_host_keys) as engine:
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
        for line in [found[key] for key in asked] or [f"{key}\t{value}" for key, value in found.items()]:
            print(printable(line))


@app.command(epilog="Example: mrctl data share logs analyst1 analyst2")
def share(
    name: TagName,
    guests: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHO]...", help="A login, @GROUP or everyone. With none, it shows who may."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="They may change the tag too.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take it back from them, or from all.")] = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Let other users of the cluster read a tag, as tag://YOU/NAME."""
    from mrctl.storage.tags import sharing

    if write and (revoke or not guests):
        raise UsageError("--write takes whom to share with, and no --revoke", next_step="name a login")
    with _engine(cluster, local, accept_new_host_keys) as engine:
        tags = engine.tags
        name = tags.canonical(name)
        if revoke:
            sharing.revoke(tags, name, guests or ())
        elif guests:
            sharing.share(tags, name, guests, write=write)
            say(f"they find it as tag://{tags.user}/{name}")
            for nested in sharing.unshared_inside(tags, name, guests):
                say(f"note: it links to {nested}, which they can read only once that is shared too")
        rights = sharing.shared_with(tags, name)
    if as_json:
        show_json(rights)
    elif rights:
        show_table(list(rights.items()))
    else:
        say(f"tag {name} is private")


@app.command(epilog="Example: mrctl data rm --prefix logs:2019")
def rm(
    names: TagNames,
    prefix: PrefixFlag = False,
    missing_ok: Annotated[bool, typer.Option("--force", "-f", help="A missing tag is no error.")] = False,
    yes: YesFlag = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
) -> None:
    """Remove tags. The tags and paths that they link to stay, and so do their blobs until `gc`."""
    from mrctl.storage.tags.edits import removable

    with _engine(cluster, local, accept_new_host_keys) as engine:
        tags = engine.tags
        chosen = removable(tags, names, prefix=prefix, missing_ok=missing_ok)
        if chosen and not yes and (prefix or any(name.endswith("*") for name in names)):
            say("\n".join(chosen))
            if not sys.stdin.isatty():
                raise UsageError(
                    "removing these tags by their prefix needs your consent", next_step="add --yes"
                )
            typer.confirm(f"Remove {plural(len(chosen), 'tag')}?", abort=True, err=True)
        removed = sum(map(tags.own.remove, chosen))
    say(f"removed {plural(removed, 'tag')}" + ("; `mrctl data gc` frees the space" if removed else ""))


@app.command(epilog="Example: mrctl data gc --grace 0 --dry-run")
def gc(
    grace: Annotated[
        str, typer.Option("--grace", metavar="TIME", help="Spare blobs that are younger than this.")
    ] = "1d",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would go, and remove nothing.")
    ] = False,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove your blobs that no tag, running job or push uses."""
    from mrctl.cli.data_view import show_collected
    from mrctl.storage.tags.gc import collect

    grace_s = parse_seconds(grace, "--grace")
    with _engine(cluster, local, accept_new_host_keys) as engine:
        if not dry_run:
            list(engine.ask("sweep"))  # a job whose driver was killed lets go of its blobs
        collected = collect(engine.tags.own, grace_s, dry_run=dry_run)
    show_collected(engine.store, collected, dry_run=dry_run, as_json=as_json)


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"
