"""Does what a page of the manual tells its reader to do."""

import os
import re
import subprocess

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def follow(page, mrctl, *, stdout_only=False):
    """Save each block that starts with `# FILE`, and type each `$` line. Returns how many it typed.

    A page shows some of the lines that a terminal would, with `...` for what varies; or with `stdout_only`,
    exactly what went there.
    """
    path = f"{mrctl.command.parent}:{os.environ['PATH']}"
    env = {**os.environ, "MRCTL_HOME": str(mrctl.home), "PATH": path}
    cwd, typed = mrctl.cwd, 0
    for language, block in BLOCK.findall(page.read_text()):
        if (named := re.match(r"# (\w+\.\w+)\n", block)) and not (cwd / named[1]).exists():
            (cwd / named[1]).write_text(block)
        for command, shown in _COMMAND.findall(block) if language == "console" else ():
            typed += 1
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command], cwd=cwd, env=env, stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE, stderr=subprocess.PIPE if stdout_only else subprocess.STDOUT,
                text=True,
            )  # fmt: skip
            story = f"$ {command}\n{done.stdout}{done.stderr or ''}\nThe page shows:\n{shown}"
            assert done.returncode == command.endswith("# fails"), story
            assert done.stdout == shown if stdout_only else _is_among(shown, done.stdout), story
    return typed


def _is_among(shown, output):
    printed = iter(output.splitlines())
    patterns = (".*".join(map(re.escape, line.split("..."))) for line in shown.splitlines() if line != "...")
    return all(any(re.fullmatch(pattern, line) for line in printed) for pattern in patterns)
