"""`mrctl fs`: HDFS by path."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from mrctl.cli.commands import Commands
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag, with_options_of
from mrctl.cli.output import say, show_bytes, show_json, show_table
from mrctl.units import MB, plural, show_size
from mrctl_cluster.errors import UsageError

if TYPE_CHECKING:
    from mrctl.storage.store import Entry, Store
    from mrctl.storage.webhdfs import WebHdfs

app = Commands(
    "fs", "Work with files in HDFS. Relative paths start at your home there. Quote a pattern: 'logs/*'."
)

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Paths or patterns in HDFS.")]
PathsOrHome = Annotated[
    list[str] | None, typer.Argument(metavar="[PATH]...", help="Paths or patterns in HDFS; else your home.")
]
OverwriteFlag = Annotated[bool, typer.Option("--overwrite", "-f", help="Replace files that exist.")]


Opener = Callable[[], AbstractContextManager["WebHdfs"]]
HabitFlag = Annotated[bool, typer.Option("-h", "-l", "-p", hidden=True)]  # they ask for what is done anyway


@contextmanager
def _hdfs(cluster: ClusterOption = None, accept_new_host_keys: AcceptKeysFlag = False) -> Iterator["WebHdfs"]:
    from mrctl.cli.connect import open_session

    with open_session(cluster, accept_new_host_keys) as session:
        yield session.hdfs


_on_hdfs = with_options_of(_hdfs)


@app.add("mrctl fs ls -R logs")
@_on_hdfs
def ls(
    connect: Opener,
    paths: PathsOrHome = None,
    recursive: Annotated[bool, typer.Option("--recursive", "-R", "-r", help="List sub-folders too.")] = False,
    as_json: JsonFlag = False,
    habit: HabitFlag = False,
) -> None:
    """List files and folders."""
    from mrctl.storage.files import listing

    with connect() as hdfs:
        entries = list(listing(hdfs, paths or ["."], recursive=recursive))
    if as_json:
        show_json([_as_document(entry) for entry in entries])
    else:
        show_table([_as_row(entry) for entry in entries], right=[3])


@app.add("mrctl fs cat counts | head")
@_on_hdfs
def cat(connect: Opener, paths: Paths) -> None:
    """Print files. A folder gives its files in name order, without those that start with _ or a dot."""
    from mrctl.storage.files import contents

    with connect() as hdfs:
        show_bytes(contents(hdfs, paths))


@app.add("mrctl fs put books/ input/")
@_on_hdfs
def put(
    connect: Opener,
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="LOCAL... [TARGET]", help="Files, folders or - for stdin; then where in HDFS."
        ),
    ],
    overwrite: OverwriteFlag = False,
) -> None:
    """Upload files and folders. After an interruption, the same command goes on where it stopped."""
    from mrctl.storage.local import LocalStore, is_special
    from mrctl.storage.paths import find, hdfs_path, place

    sources, target = _split(paths)
    local = LocalStore()
    entries = (
        [] if sources == ["-"] else [found for text in sources for found in find(local, _local_path(text))]
    )
    with connect() as hdfs:
        path = hdfs_path(target, hdfs.home)
        if not entries or (len(entries) == 1 and is_special(entries[0])):
            stream = local.read(entries[0].path) if entries else iter(lambda: os.read(0, MB), b"")
            _put_stream(hdfs, stream, path, into=target.endswith("/"), overwrite=overwrite)
        else:
            _copy("upload", local, hdfs, place(hdfs, entries, path, into=target.endswith("/")), overwrite)


@app.add("mrctl fs get 'counts/part-*' results/")
@_on_hdfs
def get(
    connect: Opener,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH... [LOCAL]", help="Paths or patterns in HDFS; then where here."),
    ],
    overwrite: OverwriteFlag = False,
) -> None:
    """Download files and folders. After an interruption, the same command goes on where it stopped."""
    from mrctl.storage.files import find_all
    from mrctl.storage.local import LocalStore, is_special
    from mrctl.storage.paths import place

    sources, target = _split(paths)
    local, path = LocalStore(), _local_path(target)
    if target == "-" or ((existing := local.stat(path)) and is_special(existing)):
        raise UsageError(f"{target} is no file or folder", next_step="use `mrctl fs cat` for a stream")
    with connect() as hdfs:
        placed = place(local, find_all(hdfs, sources), path, into=target.endswith("/"))
        _copy("download", hdfs, local, placed, overwrite)


@app.add("mrctl fs rm -r 'tmp/run-*'")
@_on_hdfs
def rm(
    connect: Opener,
    paths: Paths,
    recursive: Annotated[bool, typer.Option("--recursive", "-r", "-R", help="Remove folders too.")] = False,
    missing_ok: Annotated[bool, typer.Option("--force", "-f", help="A missing path is no error.")] = False,
    skip_trash: Annotated[bool, typer.Option("--skip-trash", help="Delete for good, at once.")] = False,
) -> None:
    """Move files and folders to HDFS's trash. `mrctl fs mv` brings them back."""
    from mrctl.storage.files import remove

    with connect() as hdfs:
        for path, kept in remove(
            hdfs, paths, recursive=recursive, missing_ok=missing_ok, skip_trash=skip_trash
        ):
            say(f"Moved {path} to the trash: {kept}" if kept else f"Deleted {path}")


@app.add("mrctl fs mkdir logs/2025")
@_on_hdfs
def mkdir(
    connect: Opener,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Folders in HDFS.")],
    habit: HabitFlag = False,
) -> None:
    """Make private folders, with their parents. One that exists is no error."""
    from mrctl.storage.paths import hdfs_path

    with connect() as hdfs:
        for path in paths:
            hdfs.mkdir(hdfs_path(path, hdfs.home))


@app.add("mrctl fs mv counts archive/")
@_on_hdfs
def mv(
    connect: Opener,
    paths: Paths,
    target: Annotated[str, typer.Argument(metavar="TARGET", help="The new name, or a folder to move into.")],
    overwrite: OverwriteFlag = False,
) -> None:
    """Rename or move files and folders within HDFS."""
    from mrctl.storage.files import move

    with connect() as hdfs:
        move(hdfs, paths, target, overwrite=overwrite)


@app.add("mrctl fs du -s logs")
@_on_hdfs
def du(
    connect: Opener,
    paths: PathsOrHome = None,
    summarize: Annotated[bool, typer.Option("--summarize", "-s", help="One line for each path.")] = False,
    as_json: JsonFlag = False,
    habit: HabitFlag = False,
) -> None:
    """Show the size of what folders hold, and the disk it takes with its replicas."""
    from mrctl.storage.files import usage

    with connect() as hdfs:
        found = usage(hdfs, paths or ["."], summarize=summarize)
    if as_json:
        show_json([item._asdict() for item in found])
    else:
        rows = [
            (show_size(item.size), show_size(item.disk_size), f"{item.files:,}", item.path) for item in found
        ]
        show_table([("SIZE", "ON DISK", "FILES", "PATH"), *rows], right=[0, 1, 2])


def _split(paths: list[str]) -> tuple[list[str], str]:
    return (paths[:-1], paths[-1]) if len(paths) > 1 else (paths, ".")


def _local_path(text: str) -> str:
    if not text or (text.startswith("hdfs:") and not os.path.lexists(text)):
        raise UsageError(
            f"{text or 'an empty path'} is given where a path on this machine belongs",
            next_step="write `mrctl fs put LOCAL... TARGET` or `mrctl fs get PATH... LOCAL`",
        )
    return os.path.abspath(text)


def _copy(
    label: str, source: "Store", target: "Store", placed: list[tuple["Entry", str]], overwrite: bool
) -> None:
    from mrctl.cli.progress import Progress
    from mrctl.storage.tree_copy import TreeCopy

    copy = TreeCopy(source, target, placed, overwrite=overwrite)
    for entry in copy.skipped:
        say(f"Skipping {entry.path}: it is a dangling link, a pipe, a socket or a device.")
    try:
        with Progress() as progress:
            copy.run(lambda count: progress.add_bytes(label, count, copy.size))
    except KeyboardInterrupt:
        say("Interrupted. The same command goes on from here.")
        raise
    where = placed[0][1] if len(placed) == 1 else os.path.dirname(placed[0][1])
    say(f"Copied {plural(len(copy.files), 'file')} ({show_size(copy.size)}) to {target.show(where)}")


def _put_stream(hdfs: "WebHdfs", stream: Iterator[bytes], path: str, *, into: bool, overwrite: bool) -> None:
    from mrctl.cli.progress import Progress
    from mrctl.storage.transfer import write_whole

    existing = hdfs.stat(path)
    if into or (existing and existing.is_dir):
        raise UsageError("a stream has no name of its own", next_step="name the file to create in HDFS")
    if existing and not overwrite:
        raise UsageError(f"{hdfs.show(path)} already exists", next_step="pass --overwrite to replace it")

    def shown() -> Iterator[bytes]:
        for chunk in stream:
            yield chunk
            progress.add_bytes("upload", len(chunk), None)

    with Progress() as progress:
        size = write_whole(hdfs, path, shown(), replace=overwrite)
    say(f"Copied {show_size(size)} to {hdfs.show(path)}")


def _as_row(entry: "Entry") -> tuple[str, ...]:
    mode = stat.filemode(entry.mode | (stat.S_IFDIR if entry.is_dir else stat.S_IFREG))
    modified = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.mtime))
    return (
        mode,
        entry.owner,
        entry.group,
        "-" if entry.is_dir else show_size(entry.size),
        modified,
        entry.path,
    )


def _as_document(entry: "Entry") -> dict[str, object]:
    return {
        "path": entry.path,
        "type": "folder" if entry.is_dir else "file",
        "size": entry.size,
        "modified": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(entry.mtime)),
        "owner": entry.owner,
        "group": entry.group,
        "mode": f"{entry.mode:03o}",
    }
