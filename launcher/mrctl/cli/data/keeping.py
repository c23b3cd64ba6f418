"""`mrctl data`: who may use a tag, and how long its data stays."""

from typing import Annotated

import typer

from mrctl.cli.commands import Commands
from mrctl.cli.data.options import Opener, PrefixFlag, TagName, TagNames, on_tags
from mrctl.cli.options import JsonFlag, YesFlag
from mrctl.cli.output import confirm, say, show_json, show_table
from mrctl.units import parse_seconds, plural
from mrctl_cluster.errors import UsageError

app = Commands()


@app.add("mrctl data share logs analyst1 analyst2")
@on_tags
def share(
    open_engine: Opener,
    name: TagName,
    guests: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHO]...", help="A login, @GROUP or everyone. With none, it shows who may."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="They may change the tag too.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take it back from them, or from all.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Let other users of the cluster read a tag, as tag://YOU/NAME."""
    from mrctl.storage.tags import sharing

    if write and (revoke or not guests):
        raise UsageError("--write takes whom to share with, and no --revoke", next_step="name a login")
    with open_engine() as engine:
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


@app.add("mrctl data rm --prefix logs:2019")
@on_tags
def rm(
    open_engine: Opener,
    names: TagNames,
    prefix: PrefixFlag = False,
    missing_ok: Annotated[bool, typer.Option("--force", "-f", help="A missing tag is no error.")] = False,
    yes: YesFlag = False,
) -> None:
    """Remove tags. The tags and paths that they link to stay, and so do their blobs until `gc`."""
    from mrctl.storage.tags.edits import removable

    with open_engine() as engine:
        tags = engine.tags
        chosen = removable(tags, names, prefix=prefix, missing_ok=missing_ok)
        if chosen and not yes and (prefix or any(name.endswith("*") for name in names)):
            say("\n".join(chosen))
            confirm(f"Remove {plural(len(chosen), 'tag')}?", act="removing tags by their prefix")
        removed = sum(map(tags.own.remove, chosen))
    say(f"removed {plural(removed, 'tag')}" + ("; `mrctl data gc` frees the space" if removed else ""))


@app.add("mrctl data gc --grace 0 --dry-run")
@on_tags
def gc(
    open_engine: Opener,
    grace: Annotated[
        str,
        typer.Option("--grace", metavar="TIME", help="Spare blobs that are younger than this. Default: 1d."),
    ] = "1d",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would go, and remove nothing.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove your blobs that no tag, running job or push uses."""
    from mrctl.cli.data.view import show_collected
    from mrctl.storage.tags.gc import collect

    grace_s = parse_seconds(grace, "--grace")
    with open_engine() as engine:
        if not dry_run:
            list(engine.ask("sweep"))  # a job whose driver was killed lets go of its blobs
        collected = collect(engine.tags.own, grace_s, dry_run=dry_run)
    show_collected(engine.store, collected, dry_run=dry_run, as_json=as_json)
