"""What all commands have in common."""

import os
import re
import shlex
import subprocess

import pytest
import typer

from mrctl.cli.main import build_app
from tests.docs.reference import commands_of
from tests.jobs.support import failed, ok, report


@pytest.mark.parametrize("args", [["--help"], ["run", "--help"], ["run", "--mapper", "cat"]])
def test_help_and_local_jobs_import_no_heavy_library(mrctl, args):
    result = mrctl(*args, env={"PYTHONPROFILEIMPORTTIME": "1"})

    ok(result)
    imported = set(re.findall(r"\| +(\w+)", result.stderr))
    assert "typer" in imported
    assert not imported & {"ansible", "cryptography", "jinja2", "packageurl", "paramiko", "yaml"}


def test_each_command_has_help_and_an_example_that_it_takes():
    for path, command in commands_of(typer.main.get_command(build_app())):
        if path == "mrctl streaming":  # it has Hadoop's grammar, and its own help
            continue
        shown = command.get_help(typer.Context(command, info_name=path))
        assert not re.search(r"<\w+|None|\{", shown), shown
        assert f"\nExample: {path} " in shown
        command.make_context(path, shlex.split(command.epilog.removeprefix(path).partition(" | ")[0]))


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("jbos", "Did you mean 'jobs'?"),
        ("data push", "missing argument 'TAG'\n  next:  see `mrctl data push --help`"),
        ("data rm --prefix '' --yes", "a name or a path is empty"),
        ("cluster up -i ''", "-i is empty"),
        ("run --mapper cat --cluster=", "--cluster is empty"),
    ],
)
def test_a_wrong_call(mrctl, call, said):
    assert said in failed(mrctl(*shlex.split(call)), 2)


@pytest.mark.parametrize("call", ["jobs list --json", "run --mapper cat --input /etc/passwd"])
def test_a_stdout_that_takes_nothing(mrctl, call):
    def ended(redirection="", **streams):
        line = f"exec env -u PYTHONUNBUFFERED {shlex.quote(str(mrctl.command))} {call} {redirection}"
        done = subprocess.run(["sh", "-c", line], stderr=subprocess.PIPE, text=True, **streams)
        return done.returncode, re.findall(r"(?m)^(?:error|Exception|Traceback).*", done.stderr)

    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as unread:
        assert ended(stdout=unread) == (0, [])
    assert ended(">/dev/full") == (1, ["error: stdout: No space left on device"])
    assert ended(">&-") == (1, ["error: stdout: Bad file descriptor"])


def test_an_escape_in_a_separator_is_one_byte(mrctl):
    job = ["--mapper", "cat", "--reducer", "cat", "--separator", r"\xfe", "--sort", "-k2,2"]

    assert ok(mrctl("run", *job, input=b"a\xfe2\nb\xfe1\n")) == b"b\xfe1\na\xfe2\n"


def test_a_jobs_name_stays_text_in_the_offers_for_zsh(mrctl):
    job = report(mrctl, "run", "--mapper", "cat", "--name", r"[/b] \$(a) `b` 'c'")["id"]

    offers = mrctl(env={"_MRCTL_COMPLETE": "complete_zsh", "_TYPER_COMPLETE_ARGS": "mrctl jobs show "})

    assert f"""(("{job}":"succeeded, /b a b c "))""" in ok(offers).decode()
