"""`mrctl streaming`."""

import os
from typing import TYPE_CHECKING, Any

import typer

from mrctl.cli.commands import Command, Commands
from mrctl.cli.output import say, show

if TYPE_CHECKING:
    from mrctl.job.engine import Engine
    from mrctl.job.record import Record
    from mrctl.streaming.spec import StreamingSpec

app = Commands()
HELP = """\
Usage: mrctl streaming [hadoop jar X.jar] OPTION...

Run a job with the options of `hadoop jar hadoop-streaming.jar`, and get its
exact bytes. Options take one dash or two, in any order.

In HDFS:
  -input PATH...        Files, folders, globs or tag://NAME. May repeat.
  -output PATH          A new folder, or tag://NAME.
The job:
  -mapper COMMAND       A command or a Java class. A local script is shipped.
  -combiner COMMAND     The same, for each mapper's sorted output.
  -reducer COMMAND      The same, or aggregate, or NONE.
  -numReduceTasks N     0 is a map-only job.
  -D KEY=VALUE          A Hadoop property, by its old or new name (-jobconf).
  -cmdenv NAME=VALUE    A variable for the commands.
  -io FORMAT            text, keyonlytext, rawbytes or typedbytes.
  -inputformat, -outputformat, -partitioner CLASS
  -inputreader SPEC, -mapdebug COMMAND, -reducedebug COMMAND, -lazyOutput
From this machine, or from hdfs:///PATH:
  -files A,B#NAME       Files or folders for the tasks (-file, -cacheFile).
  -archives A#NAME      Archives to unpack for them (-cacheArchive).
  -libjars A,B          Jars for the class path.
  -conf FILE            Properties in XML, from this machine.
mrctl's own:
  --overwrite           Replace an earlier job's output.
  --detach              Print the job's id once it runs (-background).
  --cluster NAME        Use this cluster, not the current one.
  --json                Report as JSON.
  --accept-new-host-keys
                        Trust SSH hosts seen for the first time without asking.

Example: mrctl streaming -input books -output counts -mapper m.py -reducer r.py"""


class _StreamingCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Hadoop's grammar is not Typer's, so the words pass untouched."""
        ctx.args = args
        return args


@app.add("", cls=_StreamingCommand)
def streaming(ctx: typer.Context) -> None:
    """Run a job with the options of `hadoop jar hadoop-streaming.jar`, and get its exact bytes."""
    from mrctl.streaming.arguments import parse_arguments

    call = parse_arguments(ctx.args, os.getcwd()) if ctx.args else None
    if call is None:
        (show if ctx.args else say)(HELP)
        raise typer.Exit(0 if ctx.args else 2)
    from mrctl.cli.engines import open_engine

    with open_engine(call.cluster, False, call.accept_new_host_keys) as engine:
        run_streaming(call.spec, engine, notes=call.notes, detach=call.detach, as_json=call.as_json)


def rerun_streaming(
    record: "Record", output: str | None, overwrite: bool, engine: "Engine", *, detach: bool, as_json: bool
) -> None:
    from mrctl.job.rerun import check_same_folder
    from mrctl.streaming.spec import StreamingSpec

    check_same_folder(record)
    fields = {**record.spec, "overwrite": overwrite or (output is None and record.spec["overwrite"])}
    if output is not None:
        fields["output"] = output
    run_streaming(StreamingSpec(**fields), engine, notes=[], detach=detach, as_json=as_json)


def run_streaming(
    spec: "StreamingSpec", engine: "Engine", *, notes: list[str], detach: bool, as_json: bool
) -> None:
    from mrctl.cli.engines import engine_name
    from mrctl.cli.watching import screen, see_through
    from mrctl.hadoop.engine import HadoopEngine
    from mrctl.job.scratch import Scratch
    from mrctl.streaming.launch import await_submission, launch
    from mrctl_cluster.errors import UsageError

    if not isinstance(engine, HadoopEngine):
        raise UsageError(
            "`mrctl streaming` needs a cluster, and none is in use",
            next_step="get one with `mrctl cluster up`, `attach` or `use`; `mrctl run` works without one",
        )
    with screen() as shown:
        shown.say(f"running on {engine_name(engine)}")
        for note in notes:
            shown.say(f"note: {note}")
        with Scratch() as scratch:
            record = launch(spec, engine, scratch, shown)
        detach = detach and await_submission(engine, record.id, shown)
        see_through(engine, record, shown, detach=detach, as_json=as_json)
