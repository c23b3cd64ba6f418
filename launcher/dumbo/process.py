"""What this process is to its program: a task, the launcher, or asked by mrctl for the program's outline."""

from __future__ import annotations

import os
import sys

from dumbo.errors import Error
from dumbo.util import Options, parseargs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.step import Step

PYTHON = "MRCTL_PYTHON"  # a variable that names mrctl's Python, where the program runs in another
HALVES = ("map", "red")


def own_python() -> str:
    """A node that lacks this path looks for the same name, and there `python` may be Python 2."""
    path = sys.executable + "3" if os.path.exists(sys.executable + "3") else sys.executable
    return "'" + path.replace("'", "'\\''") + "'"


class Process:
    def __init__(self) -> None:
        self.settings = Options()  # from mrctl, in an engine's task
        self.given = Options()  # the options, where they are not on the command line
        self.outline_path = ""
        self.python = own_python()  # the command for the tasks
        self.jobs = 0  # that the program has started so far
        self.served = False  # the program has been a task, or has called mrctl

    @property
    def half(self) -> str:
        return sys.argv[1] if sys.argv[1:] and sys.argv[1] in HALVES else ""

    @property
    def asked_step(self) -> int | None:
        return None if not self.half else int(sys.argv[2]) if self._is_numbered() else 0

    def _is_numbered(self) -> bool:
        return bool(sys.argv[2:]) and sys.argv[2].isdecimal()

    def options(self) -> Options:
        if self.settings or self.outline_path:
            return Options(self.given)
        args = sys.argv[1:]
        while self.half and args and not args[0].startswith("-"):
            del args[0]
        if args and not args[0].startswith("-"):
            raise Error(f"{args[0]} is neither map, red nor an option such as -input")
        return parseargs(args)

    def serve(self, steps: list[Step], first_number: int) -> None:
        """Be the task, and exit. Returns if it belongs to a later job of this program."""
        from dumbo.step import shape_of
        from dumbo.task import Task

        self.jobs += 1
        if self.settings and self.settings.first("job") != self.jobs:
            return
        if self.settings and self.settings.first("shape") != shape_of(steps):
            raise Error(
                "the program's steps differ from those that the job was started with. If it was edited, "
                "start it anew; if its steps depend on an option, pass that with -param"
            )
        number = (self.asked_step or 0) - (0 if self.settings else first_number)
        if number not in range(len(steps)):
            raise Error(f"the program has no step {self.asked_step}: it has {len(steps)}, counted from 0")
        self.served = True
        Task(steps[number], self.settings or self._for_pipe(steps[number], len(steps))).run(self.half)

    def _for_pipe(self, step: Step, steps: int) -> Options:
        """`map` and `red` read and write text. With a step's number they read and write code."""
        opts = Options([*step.opts, *self.options()])
        for pair in reversed([*opts["param"], *opts["cmdenv"]]):
            name, _, value = str(pair).partition("=")
            os.environ[name] = value
        reduces = "reducer" in step.roles and str(opts.first("numreducetasks")) != "0"
        if self._is_numbered():
            settings = Options(reads="code", writes="code")
        else:
            chosen = opts.first("outputformat", "text") if steps == 1 else "code"
            writes = chosen if chosen in ("text", "raw") else "code"
            settings = Options(reads=opts.first("inputformat", "auto"), writes=writes, nokeys=True)
            if steps > 1 and self.half == "map":
                print(f"note: this is step 0 of {steps}; go on with `map 1 | sort | red 1`", file=sys.stderr)
        settings.add("piped", True)
        for name in ("joinkeys", "addpath", "debug"):
            if opts.first(name) in ("yes", "iter") and not (name == "addpath" and self._has_paths()):
                settings.add(name, True)
        if reduces:
            settings.add("reduces", True)
        return settings

    def _has_paths(self) -> bool:
        """As the code does that `dumbo encodepipe -addpath` writes."""
        return self._is_numbered() and "map_input_file" not in os.environ


process = Process()
