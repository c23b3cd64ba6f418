"""From a stage of a command to the arguments that start it on this machine."""

from __future__ import annotations

import os
import shlex
import shutil

from mrctl.task.faults import Failure, TaskError
from mrctl.task.plan import Program, Stage

GREPS = ("grep", "egrep", "fgrep", "zgrep")

# Makes bash fail wherever a command fails, with two exceptions: grep found nothing, and a writer was cut
# off by a reader that ended well. grep's "nothing" becomes 201: still false in a condition, yet known.
# Marks are files, since a subshell such as that of $(...) has no other way to tell the shell above it.
_STRICT_BASH = " ".join(
    (
        "set -E -o pipefail; _marks=$mapreduce_job_local_dir/.mrctl;",
        '_grep() { command "$@" || { set -- $?; [ $1 = 1 ] || return $1;',
        ': >"$_marks-grep"; return 201; }; };',
        *(f'{name}() {{ _grep {name} "$@"; }};' for name in GREPS),
        '_fail() { [ -e "$_marks" ] || echo "${_at:-a condition}: status $1" >&2;',
        'echo $1 >"$_marks"; exit $1; };',
        "_judge() { case $1 in 141 | 201) shift ;; *) _fail $1 ;; esac; while [ $# -gt 0 ]; do case $1:$# in",
        '141:1) exit 141 ;; 0:* | 141:*) ;; 201:*) [ -e "$_marks-grep" ] || _fail 201 ;; *) _fail $1 ;;',
        "esac; shift; done; };",
        """trap '_at=$BASH_COMMAND _judge $? "${PIPESTATUS[@]}"' ERR;""",
        """trap '[ ! -e "$_marks" ] || exit $(<"$_marks")' EXIT; """,
    )
)
_BASH_END = '\n_last=("$?" "${PIPESTATUS[@]}"); [ "$_last" = 0 ] || _judge "${_last[@]}"'


def command_line(stage: Stage, role: str, path: str | None) -> list[str]:
    def find(program: Program) -> str:
        for name in program.names:
            # A relative path is a shipped file. Any other is never looked up in the folder we are in.
            found = name if "/" in name and not os.path.isabs(name) else shutil.which(name, path=path)
            if found:
                return found
        raise TaskError(Failure("start", os.path.basename(program.names[-1]), role, stage.label, 127))

    if not stage.shell:
        return [word if isinstance(word, str) else find(word) for word in stage.words]
    text = "".join(word if isinstance(word, str) else shlex.quote(find(word)) for word in stage.words)
    return [find(Program(("bash",))), "-c", _STRICT_BASH + text + _BASH_END, "bash"]


def is_success(argv: list[str], status: int) -> bool:
    program = next((word for word in argv if os.path.basename(word) != "env" and "=" not in word), "")
    return status == 0 or (status == 1 and os.path.basename(program) in GREPS)
