"""`mrctl check`."""

from typing import TYPE_CHECKING

import typer

from mrctl.cli.commands import Commands
from mrctl.cli.job_options import JobCommand, SpecMaker, with_job_options
from mrctl.cli.options import AcceptKeysFlag, ClusterOption, JsonFlag, LocalFlag
from mrctl.cli.output import say, show_json, show_lines

if TYPE_CHECKING:
    from mrctl.check.findings import Exhibit, Finding

app = Commands()


@app.add("mrctl check --mapper m.py --reducer r.py --input logs/", cls=JobCommand)
@with_job_options(without=("jar", "main_class", "profile"))
def check(
    make_spec: SpecMaker,
    cluster: ClusterOption = None,
    local: LocalFlag = False,
    accept_new_host_keys: AcceptKeysFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Try a job on a sample, on this machine, and find the mistakes that show only once it is split up.

    It takes the options of `run`, and writes no output. A correct job passes in silence.
    """
    from dataclasses import asdict, replace

    from mrctl.check.inspection import inspect
    from mrctl.cli.engines import open_engine
    from mrctl.cli.run import require_input
    from mrctl.cli.watching import screen

    spec = replace(make_spec(), output=None, overwrite=False, compress=None)
    require_input(spec)
    # A cluster is asked only for input that it holds.
    here = local or not any(name.startswith(("hdfs:", "tag://")) for name in spec.inputs)
    with screen(), open_engine(None if here and not local else cluster, here, accept_new_host_keys) as engine:
        report = inspect(spec, engine)
    for note in report.notes:
        say(f"note: {note}")
    for finding in report.latent:
        say(f"note: the job has one reducer; before you ask for more, mind that {finding.what}")
        say(f"  cause: {finding.cause}\n  cure:  {finding.cure}")
    if as_json:
        show_json(asdict(report))
    else:
        for number, finding in enumerate(report.findings):
            _show(finding, "\n" * bool(number))
    if report.findings:
        raise typer.Exit(1)


def _show(finding: "Finding", gap: str) -> None:
    lines = [f"{gap}{finding.kind}: {finding.what}"]
    for exhibit in finding.input:
        lines += _block(f"input ({exhibit.label})", exhibit)
    for exhibit in finding.results:
        lines += _block(exhibit.label, exhibit)
    show_lines([*lines, f"  cause: {finding.cause}", f"  cure:  {finding.cure}"])


def _block(label: str, exhibit: "Exhibit") -> list[str]:
    lines = [f"    | {line}" for line in exhibit.lines] or ["    (nothing)"]
    return [f"  {label}:", *lines, *([f"    and {exhibit.more:,} more"] if exhibit.more else [])]
