"""The `dumbo` command. Its options are Dumbo's: `-name value`, with one dash."""

import os
import re
import signal
import sys
from typing import NoReturn

from dumbo.errors import Error
from dumbo.process import PYTHON
from dumbo.util import Options, parseargs
from mrctl.cli.output import prepare_streams, say, show, show_error, show_version
from mrctl_cluster.errors import MrctlError, UsageError, from_os_error

HELP = """\
Usage:
  dumbo start <program> -input <path>... -output <path> [-hadoop <cluster-or-folder>] [-name value]...
  dumbo cat <path> [-ascode yes]      Print a job's output as text, or as Python literals
  dumbo ls <path>                     List a folder
  dumbo exists <path>                 Exit with 0 if the path exists, and with 1 if not
  dumbo rm <path>                     Remove a file, or a folder with all it holds
  dumbo put <local> <path>            Copy files
  dumbo get <path> <local>
  dumbo encodepipe [-file <path>]     From lines to literals, for `python <program> map <step>`
  dumbo decodepipe [-file <path>]     From literals to text
  dumbo doctest <program>             Run the program's doctests

With -hadoop, which names an mrctl cluster or a Hadoop folder on this machine, jobs run there and paths are
in HDFS. Without it, all is on this machine.

Options of start:
  -overwrite yes       -param NAME=VALUE    -numreducetasks N    -file PATH      -name NAME
  -outputformat text   -cmdenv NAME=VALUE   -nummaptasks N       -pypath FOLDER  -queue NAME
  -detach yes          -hadoopconf K=V      -memlimit SIZE       -python CMD     -fake yes

Example: dumbo start wordcount.py -input books -output counts && dumbo cat counts"""
_PATHS = {"cat": 1, "ls": 1, "exists": 1, "rm": 1, "put": 2, "get": 2, "encodepipe": 0, "decodepipe": 0}
# Messages name the options of `mrctl run`.
_SPELLINGS = {
    "--overwrite": "-overwrite yes", "--output": "-output", "--input": "-input", "--file": "-file",
    "--memory": "-memlimit", "--reducers": "-numreducetasks", "--env": "-cmdenv", "--cluster": "-hadoop",
}  # fmt: skip


def main(python: str | None = None) -> NoReturn:
    """`python` runs programs, in place of the one that they ask for."""
    prepare_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(_dispatch(sys.argv[1:], python))
    except KeyboardInterrupt:
        sys.exit(130)
    except Error as error:
        failure = MrctlError(str(error), next_step="see `dumbo --help`")
    except OSError as error:
        failure = from_os_error(error)
    except MrctlError as error:
        failure = error
    failure.what, failure.next_step = map(_respelt, (failure.what, failure.next_step))
    show_error(failure)
    sys.exit(1 if failure.what.endswith("already exists") else failure.exit_code)  # as scripts expect


def _respelt(message: str) -> str:
    """Up to where it names a command of mrctl's."""
    own, *rest = message.partition("mrctl ")
    own = re.sub(r"(?<!option )--\w+", lambda option: _SPELLINGS.get(option[0], option[0]), own)
    return own + "".join(rest)


def _dispatch(args: list[str], python: str | None) -> int:
    if not args or args[0] == "help" or {"-h", "--help", "-help"} & set(args[:2]):
        (show if args else say)(HELP)
        return 0 if args else 2
    verb, *rest = args
    if verb in ("--version", "-version"):
        show_version()
        return 0
    if verb == "_submit":  # from a program's launcher
        from mrctl.cli.dumbo.start import submit

        return submit(int(rest[0]))
    if verb == "_oob":  # from `dumbo.load_side_result`
        from mrctl.cli.jobs.reports import oob

        oob(job=rest[0], name=rest[1])
        return 0
    if verb in _PATHS:
        from mrctl.cli.dumbo.files import run_command

        paths, opts = _split(verb, rest, _PATHS[verb])
        return run_command(verb, paths, opts)
    if verb not in ("start", "doctest"):
        _refuse_typo(verb)
        # Only Dumbo's first release was run as `python -m dumbo PROGRAM`, and it wrote text.
        verb, rest = (
            "start",
            [*args, *(["-outputformat", "text"] if python and "-outputformat" not in args else [])],
        )
    [program], opts = _split(verb, rest, 1)
    return _become(program, rest[1:], opts, python, doctest=verb == "doctest")


def _refuse_typo(word: str) -> None:
    """Any other word may be a program, or a module that only the program's Python can find."""
    if word.isidentifier() and not (os.path.exists(word) or os.path.exists(f"{word}.py")):
        from difflib import get_close_matches

        for meant in get_close_matches(word, ["start", "doctest", *_PATHS], 1, 0.75):
            raise UsageError(f"{word} is no command", next_step=f"did you mean {meant}?")


def _split(verb: str, args: list[str], count: int) -> tuple[list[str], Options]:
    words = next((n for n, arg in enumerate(args) if arg.startswith("-") and arg != "-"), len(args))
    if words < count or (words > count and verb not in ("cat", "ls", "rm")):
        raise UsageError(
            f"dumbo {verb} takes {count} {'path' if count == 1 else 'paths'} before its options, not {words}",
            next_step="see `dumbo --help`",
        )
    return args[:words], parseargs(args[words:])


def _become(program: str, args: list[str], opts: Options, python: str | None, *, doctest: bool) -> NoReturn:
    """The program is its own launcher, in its own Python. It calls back with each job that it starts."""
    from mrctl.job.program_runtime import argv_for, locate, variables

    where, asked_for = locate(program, os.getcwd())
    chosen = python or asked_for
    wanted = opts.first("python", chosen)
    settings = [*where, ("python", chosen), *(("pypath", folder) for folder in opts["pypath"])]
    argv = [*argv_for(wanted, program), *args]
    own = {**variables([*settings, *([("doctest", True)] if doctest else [])]), PYTHON: sys.executable}
    os.execve(argv[0], argv, {**os.environ, **own})
