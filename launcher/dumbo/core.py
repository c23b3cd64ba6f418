"""`run`, `Job` and `main`. The same calls serve the launcher, which starts a job, and each of its tasks."""

from __future__ import annotations

import os
import sys

from dumbo.errors import Error as Error
from dumbo.process import process
from dumbo.step import Step, named
from dumbo.util import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from dumbo.hints import Any, Callable, Iterable, Iterator, OptionPairs, Pair


def run(mapper: Any, reducer: Any = None, combiner: Any = None, *more: Any, **keywords: Any) -> None:
    """Run a job of one step. If the job fails, the program exits.

    The keywords are those of `dumbo.step.Step`, and `input` (paths), `output` (a path) and `iter`.
    """
    keywords = named(more, keywords)
    inputs, output, number = (keywords.pop(name, None) for name in ("input", "output", "iter"))
    try:
        job = Job()
        job.additer(mapper, reducer, combiner, **keywords)
        if inputs:
            job.opts.remove("input")
            job.opts.update("input", [inputs] if isinstance(inputs, (str, os.PathLike)) else inputs)
        if output:
            job.opts.remove("output")
            job.opts.add("output", output)
    except Error as error:
        _refuse(error)
    if process.asked_step in (None, number or 0) or process.settings:
        _exit_if(job.start(number or 0))


class Job:
    """Steps that run in the order in which they are added."""

    root = -1

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.initializer: Callable[[Options], object] | None = None
        self.opts = process.options()

    def additer(
        self, mapper: Any, reducer: Any = None, combiner: Any = None, *more: Any, **keywords: Any
    ) -> int:
        """Takes `run`'s arguments, but `input` is the index of an earlier step, a list of them, or `root`."""
        keywords = named(more, keywords)
        given = keywords.pop("input", None)
        given = len(self.steps) - 1 if given is None else given
        reads = list(dict.fromkeys(given)) if isinstance(given, (list, tuple, set)) else [given]
        if reads != [self.root] and not (reads and all(read in range(len(self.steps)) for read in reads)):
            raise Error(f"the input of a step is job.root alone, or earlier steps, not {given!r}")
        step = Step(mapper, reducer, combiner, **keywords)
        step.reads = [] if reads == [self.root] else reads
        self.steps.append(step)
        return len(self.steps) - 1

    def getparam(self, key: str, default: Any = None) -> Any:
        """The same in the launcher and in every task."""
        for param in (*self.opts["param"], *self.opts["cmdenv"]):
            name, _, value = str(param).partition("=")
            if name == key:
                return value
        if key in os.environ:
            self.opts.add("cmdenv", f"{key}={os.environ[key]}")
        return os.environ.get(key, default)

    def run(self) -> None:
        _exit_if(self.start())

    def start(self, first_number: int = 0) -> int:
        """Returns the job's exit status. In a task it does not return, unless the task is another job's."""
        try:
            if not self.steps:
                raise Error("the job has no steps: add one with job.additer")
            if process.half:
                process.serve(self.steps, first_number)
                return 0
            from dumbo.launcher import launch

            return launch(self)
        except Error as error:
            _refuse(error)


class Program:
    """A program and its options, before it starts."""

    def __init__(self, prog: str, opts: OptionPairs | None = None) -> None:
        self.prog = prog
        self.opts = Options(opts)
        self.started = False
        self.status = 0
        self._runner: Callable[[Job], object] | None = None

    def addopt(self, key: str, value: Any) -> None:
        self.opts.add(key, value)

    def addparam(self, key: str, value: Any) -> None:
        self.opts.add("param", f"{key}={value}")

    def getopt(self, key: str) -> Any:
        return self.opts.first(key)

    def getopts(self, key: str) -> list[Any]:
        return self.opts[key]

    def delopt(self, key: str) -> Any:
        return next(iter(self.opts.pop(key)), None)

    def delopts(self, key: str) -> list[Any]:
        return self.opts.pop(key)

    def clone(self) -> Program:
        from copy import copy, deepcopy

        other = copy(self)
        other.opts = deepcopy(self.opts)
        return other

    def start(self) -> int:
        """Runs it, unless it has run."""
        if self.started:
            return 0
        self.started = True
        if self._runner and self.prog == sys.argv[0]:
            self.status = _run_runner(self._runner, self.opts)
        else:
            from dumbo.cmd import start

            self.status = start(self.prog, [("starter", "no"), *self.opts] if self._runner else self.opts)
        return self.status


def main(
    runner: Callable[[Job], object],
    starter: Callable[[Program], object] | None = None,
    variator: Callable[[Program], Iterable[Program]] | None = None,
) -> None:
    """`runner` adds the steps. Before that, in the launcher alone, `starter` may edit the options, of each
    of the programs that `variator` makes."""
    process.served = process.served or not (process.half or process.outline_path)
    try:
        program = Program(sys.argv[0], process.options())
        program._runner = runner
        if process.half or program.getopt("starter") == "no":
            starter = variator = None
        if variator and process.outline_path:
            raise Error("a program with a variator makes several jobs: run it with `dumbo start`")
        programs = variator(program) if variator else [program]
        _exit_if(max((_start(each, starter) for each in programs), default=0))
    except Error as error:
        _refuse(error)


def _start(program: Program, starter: Callable[[Program], object] | None) -> int:
    try:
        complaint = starter(program) if starter else None
    except Error as error:
        complaint = str(error)
    if complaint and isinstance(complaint, str):
        print(f"ERROR: {complaint}", file=sys.stderr)
        return 1
    program.start()
    return program.status


def _run_runner(runner: Callable[[Job], object], opts: Options) -> int:
    job, jobs_before = Job(), process.jobs
    job.opts = Options(opts)
    complaint = runner(job)
    if complaint and isinstance(complaint, str):
        print(complaint, file=sys.stderr)
        return 1
    try:
        return job.start()
    finally:
        process.jobs = jobs_before  # a task calls the runner only once


def _refuse(error: Error) -> NoReturn:
    sys.exit(f"ERROR: {error}")


def _exit_if(status: int) -> None:
    if status:
        sys.exit(status)


def itermap(data: Iterable[Pair], mapper: Any) -> Iterator[Pair]:
    """In memory and lazily, like the two that follow. No hook is called."""
    from dumbo.roles import Role

    return Role(mapper, "mapper").pairs((([key], [value]) for key, value in data), cleanup=False)


def iterreduce(data: Iterable[Pair], reducer: Any) -> Iterator[Pair]:
    """Groups neighbours, and does not sort."""
    from itertools import groupby

    from dumbo.roles import Role
    from dumbo.shuffle import Values

    groups = groupby(data, lambda pair: pair[0])
    batches = (([key], iter([Values(value for _, value in pairs)])) for key, pairs in groups)
    return Role(reducer, "reducer").pairs(batches, cleanup=False)


def itermapred(data: Iterable[Pair], mapper: Any, reducer: Any) -> Iterator[Pair]:
    from dumbo.backends.common import JoinKey
    from dumbo.ordering import code_of

    def order(pair: Pair) -> str:
        key, value = pair
        return code_of((key.dump() if isinstance(key, JoinKey) else key, value))

    yield from iterreduce(sorted(itermap(data, mapper), key=order), reducer)
