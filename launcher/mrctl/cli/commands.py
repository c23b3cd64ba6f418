"""What all commands share: plain help with an example that is never wrapped, and no empty arguments."""

from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup
from typer.models import CommandFunctionType

from mrctl_cluster.errors import UsageError

WHERE = "Where and how"
_RANKS = {"Arguments": -2, "Options": -1, WHERE: 1}  # other sections stand between


class Row(NamedTuple):
    section: str
    term: str
    meaning: str


def rows(command: Any) -> Iterator[Row]:
    """A command's arguments and options."""
    for param in command.params:
        if param.param_type_name == "argument":
            yield Row("Arguments", param.metavar, param.help)
        elif not param.hidden:
            # Spellings such as -mapper are there for fingers that know Hadoop, and need no telling.
            names = ", ".join(
                name for name in sorted(param.opts, key=len) if len(name) == 2 or name[1] == "-"
            )
            term = f"{names} {param.metavar}" if _takes_value(param) else names
            yield Row(param.rich_help_panel or "Options", term, param.help)


def arguments(command: Any) -> list[str]:
    return [row.term for row in rows(command) if row.section == "Arguments"]


def _takes_value(param: Any) -> bool:
    return param.param_type_name == "option" and not param.is_flag


def _write_sections(formatter: Any, found: list[Row]) -> None:
    for section in dict.fromkeys(row.section for row in found):
        with formatter.section(section):
            formatter.write_dl([row[1:] for row in found if row.section == section], col_max=24)


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """An empty word is mostly a variable that was not set, and must not pass for `.` or for all tags."""
        valued = {name for param in self.params if _takes_value(param) for name in param.opts}
        for before, word in pairwise(["", *takewhile("--".__ne__, args)]):
            name = word[:-1] if word.endswith("=") and word[:-1] in valued else None
            if (name or not word) and not ctx.resilient_parsing:
                what = name or (before if before in valued else "a name or a path")
                raise UsageError(f"{what} is empty", next_step="check your shell's variables")
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *arguments(self)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_sections(formatter, sorted(rows(self), key=lambda row: _RANKS.get(row.section, 0)))

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"\nExample: {self.epilog}\n")


class _Group(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        shown = {name: command for name, command in self.commands.items() if not command.hidden}
        commands = [Row("Commands", name, command.get_short_help_str(200)) for name, command in shown.items()]
        _write_sections(formatter, [*commands, *rows(self)])


class Commands(typer.Typer):
    """Without a name, its commands join the group that it is added to."""

    def __init__(self, name: str | None = None, help: str | None = None) -> None:
        super().__init__(
            name=name,
            help=help,
            cls=_Group,
            no_args_is_help=True,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
        )

    def add(
        self, example: str, *, name: str | None = None, cls: type[Command] = Command, hidden: bool = False
    ) -> Callable[[CommandFunctionType], CommandFunctionType]:
        return self.command(name, cls=cls, epilog=example, hidden=hidden)
