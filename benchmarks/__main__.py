"""`python -m benchmarks`. Like the tests, it builds a lab of its own unless `MRCTL_LAB` names one."""

from fnmatch import fnmatch
from typing import Annotated

import typer

from benchmarks import command_rows, job_rows, operating_rows, python_rows, tag_rows
from benchmarks.bench import open_bench
from benchmarks.row import HEADER, measure

ROWS = [*job_rows.ROWS, *python_rows.ROWS, *tag_rows.ROWS, *operating_rows.ROWS, *command_rows.ROWS]


def main(
    rows: Annotated[
        str, typer.Option(help=f"Patterns, with commas, for: {' '.join(r.name for r in ROWS)}")
    ] = "*",
    rounds: Annotated[int, typer.Option(min=1, help="How often each side runs.")] = 3,
    scale: Annotated[
        int, typer.Option(min=1, help="Multiplies the large inputs and the numbers of files.")
    ] = 1,
    alone: Annotated[bool, typer.Option("--alone", help="Time only mrctl's side.")] = False,
) -> None:
    """Run each pair in turn, check that their results agree, and print a table."""
    chosen = [row for row in ROWS if any(fnmatch(row.name, pattern) for pattern in rows.split(","))]
    if not chosen:
        raise typer.BadParameter(f"no row matches {rows}")
    with open_bench(scale) as bench:
        print(HEADER)
        for row in chosen:
            print(measure(row, bench, rounds, alone=alone), flush=True)


typer.run(main)
